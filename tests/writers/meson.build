length_filter_tests = executable('length-filter-tests',
  'test_length_filter.c', '../../app/commands/track/length_filter.c', '../../app/commands/track/record.c',
  dependencies: [support_dep, check_dep],
  build_rpath: '$ORIGIN',
)
test('the filter of short tracks', length_filter_tests, suite: 'writers')
