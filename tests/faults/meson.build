# The library and the program, linked again from the same objects, but with allocations that can be made to fail.
redirect = [find_program('redirect.sh'), '@OUTPUT@', '@INPUT@']
library_objects = [libsiftcu.extract_objects(core_sources, gpu_host_sources), gpu_kernels, cpu_stages, cpu_steps,
                   cpu_fit, solving.extract_all_objects(recursive: false)]

injector = static_library('injector',
  'ledger.c', 'wrap_libc.c',
  have_cuda ? ['unusable_gpu.c', 'wrap_cuda.c'] : [],
  have_video ? 'wrap_ffmpeg.c' : [],
  include_directories: root_include,
  dependencies: [cuda_dep, have_video ? ffmpeg_deps : []],
)

fault_tests = executable('fault-tests', 'test_library.c',
  custom_target(output: 'library.o', input: [injector, library_objects], command: redirect),
  link_with: [injector, harness],
  dependencies: [support_dep, cuda_dep, threads_dep, check_dep],
)
foreach case : ['cpu', 'cuda']
  test('failing allocations on ' + case, fault_tests, env: {'CK_RUN_CASE': case}, suite: 'library', timeout: 600)
endforeach

if have_video
  video_fault_tests = executable('video-fault-tests', 'test_video.c',
    custom_target(output: 'video.o', input: [injector, video_parts, demo_library, library_objects], command: redirect),
    link_with: [injector, harness, film],
    dependencies: [support_dep, video_deps, check_dep],
  )
  foreach case : ['cpu', 'cuda']
    test('failing allocations of video on ' + case, video_fault_tests,
      env: {'CK_RUN_CASE': case},
      suite: 'library',
      timeout: 600,
    )
  endforeach
endif

if get_option('program')
  program_objects = [program.extract_all_objects(recursive: false), video_parts, demo_library, render_library]
  executable('faulty-siftcu', 'faulty_program.c',
    custom_target(output: 'program.o', input: [injector, program_objects, library_objects], command: redirect),
    link_with: injector,
    dependencies: app_deps,
  )
endif
