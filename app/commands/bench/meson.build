app_sources += files('bench.c', 'clip.c', 'figures.c', 'overlay.c', 'poses.c', 'timing.c')
