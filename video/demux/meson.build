video_sources += files(
  'container.c', 'demuxer.c', 'ending.c', 'entry.c', 'jpeg_run.c', 'local_file.c', 'nal.c', 'network.c', 'seek_index.c',
  'stream_choice.c', 'timeline.c',
)
