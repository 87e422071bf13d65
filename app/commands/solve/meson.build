app_sources += custom_target('blender-scene-script',
  input: 'blender_scene.py',
  output: ['scene_script.c', 'scene_script.h'],
  command: [find_program('python3'), files('../../../assets/embed.py'), '@OUTPUT@', '@INPUT@'],
)
app_sources += files(
  'blender.c', 'colmap_model.c', 'colours.c', 'folder.c', 'images.c', 'plain_files.c', 'solve.c', 'summary.c',
  'timeline.c', 'transforms.c', 'usd.c',
)
