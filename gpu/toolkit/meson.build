# Chooses the CUDA Toolkit, and sets have_cuda, cuda_dep and cuda_summary; with a toolkit, also nvcc and nvcc_args.
have_cuda = false
cuda_dep = dependency('', required: false)

if get_option('cuda').disabled()
  reason = 'the option cuda is disabled'
elif meson.is_cross_build()
  reason = 'this is a cross build'
else
  # pip names its own interpreter "python", and that one knows where PyPI's toolkit is.
  search = run_command(find_program('python3', 'python'), files('find.py'),
                       get_option('nvcc') == '' ? [] : get_option('nvcc'), check: false)
  have_cuda = search.returncode() == 0
  reason = (search.stdout() + search.stderr()).strip()
endif

if not have_cuda
  if get_option('cuda').enabled() or (get_option('cuda').auto() and get_option('nvcc') != '')
    error('cannot build the CUDA back end: ' + reason)
  endif
  cuda_summary = 'no, so siftcu runs on the CPU alone: ' + reason
  subdir_done()
endif

toolkit = {}
foreach line : search.stdout().strip().split('\n')
  name = line.split('=')[0]
  toolkit += {name: line.replace(name + '=', '')}
endforeach

# The static runtime lets the program start on a machine with no NVIDIA driver.
cuda_dep = declare_dependency(
  include_directories: include_directories(toolkit['include'], is_system: true),
  dependencies: [
    cc.find_library('cudart_static', dirs: toolkit['library']),
    cc.find_library('dl'),
    cc.find_library('rt'),
    threads_dep,
  ],
)

architectures = get_option('gpu_architectures')
if architectures == ['auto']
  architectures = toolkit['architectures'].split(',')
endif

# Without guarded statics or exceptions, the objects link with no C++ runtime.
nvcc = find_program(toolkit['nvcc'])
nvcc_args = [
  toolkit['host'] == '' ? [] : toolkit['host'],
  '-std=c++17', '-O3', '--use_fast_math', '-lineinfo',
  '-Xcompiler', '-fPIC,-fvisibility=hidden,-fno-threadsafe-statics,-fno-exceptions,-Wall,-Wextra',
  '-I' + meson.project_source_root(), '-I' + meson.project_source_root() / 'include',
  '-gencode', 'arch=compute_@0@,code=compute_@0@'.format(get_option('gpu_ptx')),
]
foreach architecture : architectures
  nvcc_args += ['-gencode', 'arch=compute_@0@,code=sm_@0@'.format(architecture)]
endforeach
if get_option('werror')
  nvcc_args += ['--Werror', 'all-warnings']
endif

cuda_summary = 'CUDA @0@ (@1@), for compute capabilities [@2@] and PTX @3@'.format(
  toolkit['version'], toolkit['nvcc'], ', '.join(architectures), get_option('gpu_ptx'))
