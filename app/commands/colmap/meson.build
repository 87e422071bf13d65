app_sources += files(
  'cameras.c', 'colmap.c', 'database.c', 'exif.c', 'keyframes.c', 'pairs.c',
  'photographs.c', 'shots.c', 'verifier.c', 'view_features.c', 'views.c', 'workspace.c',
)
