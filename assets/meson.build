font = run_command('fc-list', '--format=%{file}\n', 'DejaVu Sans:style=Book', check: true).stdout().split('\n')[0]
assert(font.endswith('/DejaVuSans.ttf'), 'The viewer needs the font DejaVu Sans (Debian: fonts-dejavu-core)')

shaders = files(
  'common.glsl',
  'keypoint.frag', 'keypoint.vert',
  'match.frag', 'match.vert',
  'picture.frag', 'picture.vert',
  'text.frag', 'text.vert',
)

assets = custom_target('assets',
  input: [shaders, font],
  output: ['assets.c', 'assets.h'],
  command: [find_program('python3'), files('embed.py'), '@OUTPUT@', '@INPUT@'],
)
