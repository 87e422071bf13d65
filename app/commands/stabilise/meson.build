app_sources += files('stabilise.c', 'warped_picture.c', 'writer.c')
