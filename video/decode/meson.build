video_sources += files('decoder.c', 'decoding.c', 'nvdec.c', 'parallel.c', 'trim.c')
