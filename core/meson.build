core_sources = files(
  'arguments.c', 'context.c', 'error.c', 'extractor.c', 'fitter.c', 'following/point_stage.c',
  'following/surface_stage.c', 'gallery.c', 'geometry/baseline.c',
  'geometry/lens_sample.c', 'geometry/matrix.c', 'geometry/watermark.c', 'growth.c', 'heap.c', 'image.c', 'matcher.c',
  'pool.c', 'results.c', 'scene_points.c', 'sift/descriptor.c', 'sift/plan.c', 'solving/places.c',
  'tracker.c', 'tracking/layout.c', 'tracking/stage.c', 'verifier.c', 'warper.c',
)

# It runs on the host for both back ends, and is compiled as the CPU's stages are.
solving = static_library('solving',
  'geometry/lens.c', 'solving/bundle.c', 'solving/camera_model.c', 'solving/calibration.c',
  'solving/intake.c', 'solving/linearisation.c', 'solving/loops.c', 'solving/map.c',
  'solving/mapping.c', 'solving/odometer.c', 'solving/optics.c', 'solving/reduction.c', 'solving/refinement.c',
  'solving/reopening.c', 'solving/resection.c', 'solving/revisit.c', 'solving/segment.c', 'solving/shot.c', 'solving/similarity.c',
  'solving/skyline.c', 'solving/solver.c', 'solving/sparse_model.c', 'solving/spot.c', 'solving/step.c',
  'solving/triangulation.c', 'solving/two_views.c', 'solving/view.c',
  'stabilising/canvas.c', 'stabilising/crop.c', 'stabilising/equations.c', 'stabilising/lock.c', 'stabilising/pace.c',
  'stabilising/path.c', 'stabilising/shake.c', 'stabilising/springs.c', 'stabilising/stabiliser.c',
  'stabilising/trails.c',
  c_args: cpu_args,
  kwargs: cpu_settings,
)

libsiftcu = library('siftcu', core_sources, gpu_host_sources, gpu_kernels,
  c_args: '-DSIFTCU_VERSION="@0@"'.format(meson.project_version()),
  include_directories: root_include,
  dependencies: [cpu_dep, cuda_dep, maths_dep],
  objects: solving.extract_all_objects(recursive: false),
  link_args: '-Wl,--exclude-libs,ALL',
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  install: true,
)

install_headers('../include/siftcu.h')
import('pkgconfig').generate(libsiftcu, description: 'SIFT features, matches and tracks, on a CUDA GPU or on the CPU')

siftcu_dep = declare_dependency(link_with: libsiftcu, include_directories: root_include)
