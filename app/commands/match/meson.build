app_sources += files('match.c', 'match_picture.c', 'pairing.c')
