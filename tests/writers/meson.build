writer_tests = executable('writer-tests',
  'main.c', 'test_export_keys.c', 'test_length_filter.c',
  '../../app/commands/track/export/keys.c', '../../app/commands/track/length_filter.c',
  '../../app/commands/track/record.c',
  dependencies: [support_dep, check_dep],
  build_rpath: '$ORIGIN',
)
test('the writers', writer_tests, suite: 'writers')
