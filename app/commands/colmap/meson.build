app_sources += files(
  'baseline.c', 'calibration.c', 'cameras.c', 'colmap.c', 'database.c', 'exif.c', 'keyframes.c', 'pairs.c',
  'photographs.c', 'relief.c', 'revisits.c', 'shelf.c', 'still.c', 'verifier.c', 'view_features.c', 'views.c',
  'watermark.c', 'workspace.c',
)
