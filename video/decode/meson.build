video_sources += files('decoder.c', 'nvdec.c', 'parallel.c', 'plan.c')
