video_sources += files(
  'codec.c', 'copier.c', 'cues.c', 'encoder.c', 'hdr.c', 'jpeg_writer.c', 'muxer.c', 'scaler.c', 'tags.c',
  'translator.c',
)
