video_sources += files(
  'camera_device.c', 'camera_reader.c', 'demo_reader.c', 'file_reader.c', 'heif_still.c', 'input.c', 'sequence.c',
  'sequence_reader.c', 'still.c', 'stream_reader.c', 'tiff_still.c',
)
