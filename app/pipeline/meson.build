app_sources += files(
  'drawing.c', 'job.c', 'masks.c', 'pictures.c', 'pipeline.c', 'tally.c', 'target.c',
)
