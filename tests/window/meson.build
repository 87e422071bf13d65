playback_tests = executable('playback-tests',
  'main.c', 'test_demo.c', 'test_frame_log.c', 'test_pacer.c',
  '../../app/commands/play/pacer.c', '../../app/pipeline/frame_log.c', '../../app/pipeline/spill_file.c',
  include_directories: root_include,
  dependencies: [demo_dep, check_dep],
)
test('demo, pacing and the frame log', playback_tests, suite: 'window', timeout: 120)
