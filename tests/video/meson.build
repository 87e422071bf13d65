film = static_library('film', 'film.c', dependencies: [support_dep, check_dep])
video_tests = executable('video-tests', 'test_video.c',
  link_with: [harness, film],
  dependencies: [support_dep, siftcu_video_dep, check_dep],
  build_rpath: '$ORIGIN',
)

foreach case : ['cpu', 'cuda']
  test('video on ' + case, video_tests, env: {'CK_RUN_CASE': case}, suite: 'library', timeout: 120)
endforeach
