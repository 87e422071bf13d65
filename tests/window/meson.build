playback_tests = executable('playback-tests',
  'main.c', 'test_demo.c', 'test_pacer.c', '../../app/commands/play/pacer.c',
  include_directories: root_include,
  dependencies: [demo_dep, check_dep],
)
test('demo and pacing', playback_tests, suite: 'window', timeout: 120)
