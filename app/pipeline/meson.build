app_sources += files(
  'drawing.c', 'job.c', 'mask_levels.c', 'masks.c', 'pictures.c', 'pipeline.c', 'tally.c', 'target.c',
)
