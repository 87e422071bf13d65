blender_script = custom_target('blender-script',
  input: ['blender.py', 'blender_footage.py'],
  output: ['script.c', 'script.h'],
  command: [find_program('python3'), files('../../../../assets/embed.py'), '@OUTPUT@', '@INPUT@'],
)
export_sources = [
  files('after_effects.c', 'blender.c', 'blender_script.c', 'export.c', 'footage.c', 'keys.c', 'nuke.c'), blender_script,
]
