subdir('support')
subdir('library')
if get_option('program')
  subdir('demo')
  subdir('fuzz')
  subdir('window')
endif
subdir('benchmarks')
