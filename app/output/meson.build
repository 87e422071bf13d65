output_sources = files(
  'changes.c', 'folder.c', 'guard.c', 'output.c', 'paths.c', 'pipe_writing.c', 'set.c', 'staging.c',
)
app_sources += output_sources
