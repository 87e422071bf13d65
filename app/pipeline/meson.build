app_sources += files(
  'backward.c', 'choice_checks.c', 'choices.c', 'csv_reader.c', 'drawing.c', 'follower.c', 'job.c', 'masks.c',
  'pictures.c', 'pipeline.c', 'points_file.c', 'reverse_reader.c', 'sighting_log.c', 'spill_file.c', 'starts.c',
  'tally.c', 'target.c',
)
