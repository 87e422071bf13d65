video_sources += files(
  'catalogue.c', 'census.c', 'container.c', 'ending.c', 'entry.c', 'jpeg_run.c', 'local_file.c', 'losses.c', 'nal.c',
  'network.c', 'packets.c', 'stream_choice.c', 'timeline.c', 'truncation.c',
)
