subdir('support')
subdir('library')
if get_option('program')
  subdir('window')
endif
subdir('benchmarks')
