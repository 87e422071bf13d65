core_sources = files(
  'arguments.c', 'context.c', 'error.c', 'extractor.c', 'fitter.c', 'following/point_stage.c',
  'following/surface_stage.c', 'geometry/baseline.c', 'geometry/calibration.c',
  'geometry/lens_sample.c', 'geometry/matrix.c', 'geometry/watermark.c', 'growth.c', 'heap.c', 'image.c', 'matcher.c',
  'pool.c', 'results.c', 'sift/descriptor.c', 'sift/plan.c', 'solving/places.c',
  'tracker.c', 'tracking/layout.c', 'tracking/stage.c',
)

libsiftcu = library('siftcu', core_sources, gpu_host_sources, gpu_kernels,
  c_args: '-DSIFTCU_VERSION="@0@"'.format(meson.project_version()),
  include_directories: root_include,
  dependencies: [cpu_dep, cuda_dep, maths_dep],
  link_args: '-Wl,--exclude-libs,ALL',
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  install: true,
)

install_headers('../include/siftcu.h')
import('pkgconfig').generate(libsiftcu, description: 'SIFT features, matches and tracks, on a CUDA GPU or on the CPU')

siftcu_dep = declare_dependency(link_with: libsiftcu, include_directories: root_include)
