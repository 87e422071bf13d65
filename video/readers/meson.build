video_sources += files(
  'camera_device.c', 'camera_reader.c', 'demo_reader.c', 'file_reader.c', 'folder.c', 'folder_reader.c',
  'image_header.c', 'input.c', 'stream_reader.c', 'tiff.c',
)
