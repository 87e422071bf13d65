app_sources += files(
  'backward.c', 'camera_file.c', 'choice_checks.c', 'choices.c', 'csv_reader.c', 'drawing.c', 'follower.c',
  'frame_copy.c', 'frame_log.c', 'job.c', 'masks.c', 'path_params.c', 'pictures.c', 'pipeline.c', 'points_file.c',
  'poser.c', 'reverse_reader.c', 'review.c', 'sightings.c', 'spill_file.c', 'starts.c', 'steady_params.c',
  'steady_preview.c', 'tally.c', 'target.c', 'whole_file.c',
)
