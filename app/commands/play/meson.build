app_sources += files(
  'editing/editor.c', 'editing/pass.c', 'editing/saving.c', 'editing/subjects.c', 'edits.c', 'following.c',
  'input.c', 'keys.c', 'loading.c', 'meters.c', 'mouse.c', 'pacer.c', 'play.c', 'player.c', 'viewer.c',
)
