app_sources += files('input.c', 'keys.c', 'meters.c', 'mouse.c', 'pacer.c', 'play.c', 'player.c', 'viewer.c')
