demo_tests = executable('demo-tests', 'test_motion.c',
  link_with: harness,
  dependencies: [support_dep, demo_dep, check_dep],
  build_rpath: '$ORIGIN',
)

foreach case : ['cpu', 'cuda']
  test('demo motion on ' + case, demo_tests, env: {'CK_RUN_CASE': case}, suite: 'library', timeout: 120)
endforeach
