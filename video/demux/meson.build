video_sources += files(
  'container.c', 'demuxer.c', 'ending.c', 'entry.c', 'local_file.c', 'nal.c', 'network.c', 'photographs.c',
  'seek_index.c', 'stream_choice.c', 'timeline.c',
)
