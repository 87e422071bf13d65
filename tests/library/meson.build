harness = static_library('harness', 'harness.c', 'calls.c', 'footage.c', 'takes.c', dependencies: [support_dep, check_dep])

# What the library hides is linked in again.
solving_parts = static_library('solving-parts',
  objects: solving.extract_objects('solving/bundle.c', 'solving/linearisation.c', 'solving/reduction.c',
                                   'solving/skyline.c', 'solving/step.c', 'solving/triangulation.c', 'geometry/lens.c'),
)
library_tests = executable('library-tests',
  'main.c', 'choices.c', 'clip.c', 'solves.c',
  'test_bundle.c', 'test_lenses.c', 'test_odometer.c', 'test_paths.c', 'test_solver.c', 'handheld.c', 'test_stabiliser.c', 'test_warper.c',
  'test_arguments.c', 'test_backends.c', 'test_budget.c', 'test_extractor.c', 'test_features.c', 'test_fitting.c',
  'test_choosing.c', 'test_chosen.c', 'test_surfaces.c', 'test_ransac.c', 'test_solvers.c', 'test_view_pairs.c', 'test_gallery.c',
  'test_geometry.c', 'test_images.c', 'test_keeping.c', 'test_levels.c', 'test_limits.c', 'test_masks.c', 'test_matcher.c', 'test_maths.c',
  'test_properties.c', 'test_scenes.c', 'test_stretch.c', 'test_targets.c', 'test_tracker.c', 'test_tracks.c', 'test_vlfeat.c',
  '../../core/error.c', '../../core/heap.c', '../../core/pool.c', '../../core/sift/descriptor.c', '../../core/sift/plan.c',
  dependencies: [support_dep, cuda_dep, threads_dep, check_dep],
  c_args: '-fopenmp-simd',
  link_with: [harness, solving_parts],
  build_rpath: '$ORIGIN', # a copy finds the library beside it
)

foreach case : ['cpu', 'cuda']
  test('library on ' + case, library_tests,
    env: {'CK_RUN_CASE': case},
    suite: 'library',
    timeout: 600,
  )
endforeach
