check_dep = dependency('check', version: '>=0.15')

subdir('support')
subdir('abi')
subdir('library')
if have_video
  subdir('video')
endif
subdir('faults')
if get_option('program')
  subdir('demo')
  subdir('fuzz')
  subdir('window')
  subdir('writers')
endif
