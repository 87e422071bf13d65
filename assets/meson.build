font = run_command('fc-list', '--format=%{file}\n', 'DejaVu Sans:style=Book', check: true).stdout().split('\n')[0]
assert(font.endswith('/DejaVuSans.ttf'), 'The viewer needs the font DejaVu Sans (Debian: fonts-dejavu-core)')

shaders = files(
  'cloud.frag', 'cloud.vert', 'common.glsl', 'dot.vert', 'level.frag', 'line.frag', 'line.glsl', 'link.vert',
  'marks.glsl', 'mask.frag', 'mesh.frag', 'mesh.vert', 'nv12.frag', 'picture.frag', 'picture.vert', 'ring.frag',
  'ring.vert', 'shape.frag', 'shape.vert', 'trail.frag', 'trail.vert', 'trail_growth.frag', 'vector.vert',
  'viewport.vert', 'warped.vert',
)

assets = custom_target('assets',
  input: [shaders, font],
  output: ['assets.c', 'assets.h'],
  command: [find_program('python3'), files('embed.py'), '@OUTPUT@', '@INPUT@'],
)
