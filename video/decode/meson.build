video_sources += files('decoder.c', 'decoding.c', 'lanes.c', 'nvdec.c', 'nvdec_status.c', 'trim.c')
