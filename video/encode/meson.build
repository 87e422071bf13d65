video_sources += files('encoder.c', 'jpeg_writer.c')
