video_sources += files(
  'camera_capture.c', 'camera_device.c', 'camera_reader.c', 'file_reader.c', 'heif_still.c', 'input.c', 'sequence.c',
  'still.c', 'stills_reader.c', 'stream_reader.c', 'tiff_still.c',
)
