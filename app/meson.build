app_sources = files('main.c')
subdir('cli')
subdir('output')
subdir('pipeline')
subdir('commands')

app_deps = [siftcu_dep, siftcu_video_dep, render_dep, maths_dep,
            dependency('sqlite3', version: '>=3.26'), dependency('yaml-0.1', version: '>=0.2')]
