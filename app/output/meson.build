output_sources = files(
  'changes.c', 'colmap_camera.c', 'folder.c', 'formats.c', 'guard.c', 'output.c', 'paths.c', 'permissions.c', 'pipe_writing.c',
  'results_folder.c', 'set.c', 'sql_writer.c', 'staging.c', 'write_queue.c',
)
app_sources += output_sources
