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

nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
have_cuda = nvcc.found()
add_project_arguments('-DHAVE_CUDA=@0@'.format(have_cuda.to_int()), language: 'c')

# The static runtime lets the program start on a machine with no NVIDIA driver.
cuda_dep = dependency('', required: false)
if have_cuda
  cuda_root = run_command('realpath', nvcc.full_path(), check: true).stdout().strip().split('/bin/nvcc')[0]
  cuda_dep = declare_dependency(
    include_directories: include_directories(cuda_root / 'include', is_system: true),
    dependencies: [
      cc.find_library('cudart_static', dirs: [cuda_root / 'lib64', cuda_root / 'lib']),
      cc.find_library('dl'),
      cc.find_library('rt'),
      threads_dep,
    ],
  )
endif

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
summary('CUDA back end', have_cuda ? 'yes' : 'no: without the CUDA Toolkit, siftcu runs on the CPU alone')
