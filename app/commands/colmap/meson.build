app_sources += files(
  'cameras.c', 'colmap.c', 'database.c', 'exif.c', 'keyframes.c', 'pairs.c',
  'photographs.c', 'shelf.c', 'shots.c', 'view_features.c', 'views.c', 'workspace.c',
)
