project('siftcu', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 0.61',
  default_options: ['c_std=c17', 'buildtype=release', 'warning_level=2'],
)

cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE', '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla', language: 'c')

root_include = include_directories('.', 'include')
maths_dep = cc.find_library('m')
threads_dep = dependency('threads')

subdir('gpu/toolkit')
add_project_arguments('-DHAVE_CUDA=@0@'.format(have_cuda.to_int()), language: 'c')

subdir('cpu')
subdir('gpu')
subdir('core')
subdir('demo')
subdir('video')

if get_option('program')
  subdir('assets')
  subdir('render')
  subdir('app')
  # Declared here so that it lands at the top of the build folder.
  program = executable('siftcu', app_sources,
    get_option('b_sanitize') == 'none' ? [] : 'tests/sanitizers.c',
    dependencies: app_deps,
    include_directories: root_include,
    install: true,
    install_rpath: '$ORIGIN/..' / get_option('libdir'),
  )
  subdir('packaging')
endif

if get_option('python')
  subdir('python/siftcu')
endif

if get_option('tests')
  subdir('tests')
  subdir('benchmarks')
endif

summary('Video library', have_video ? 'yes' : 'no: nothing reads video')
summary('CUDA back end', cuda_summary)
