executable('library-speed', 'library_speed.c', 'timing.c', dependencies: support_dep, build_rpath: '$ORIGIN')
executable('paper-experiment', 'paper_experiment.c', 'pgm.c', dependencies: support_dep, build_rpath: '$ORIGIN')
executable('scaling', 'scaling.c', 'timing.c', dependencies: support_dep, build_rpath: '$ORIGIN')
executable('call-cost', 'call_cost.c', 'pgm.c', 'timing.c', dependencies: support_dep, build_rpath: '$ORIGIN')

if have_video
  executable('video-speed', 'video_speed.c', dependencies: siftcu_video_dep, build_rpath: '$ORIGIN')
endif

if get_option('program')
  executable('drawing-speed', 'drawing_speed.c', dependencies: app_deps, build_rpath: '$ORIGIN')
  executable('writer-speed', 'writer_speed.c', reporting_sources, output_sources, track_writer_sources,
    dependencies: app_deps,
    build_rpath: '$ORIGIN',
  )
endif
