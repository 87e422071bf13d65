app_sources += files(
  'cameras.c', 'colmap.c', 'database.c', 'distance.c', 'exif.c', 'keyframes.c', 'pairs.c',
  'photographs.c', 'verifier.c', 'view_features.c', 'views.c', 'workspace.c',
)
