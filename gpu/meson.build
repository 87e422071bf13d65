gpu_host_sources = []
gpu_kernels = []
if not have_cuda
  subdir_done()
endif

gpu_host_sources += files(
  'backend.c', 'frame.c', 'graph.c', 'queue.c', 'runtime.c', 'search.c', 'slot.c', 'stage_queue.c', 'timer.c',
  'warp.c',
)

# Without guarded statics or exceptions, the objects link with no C++ runtime.
nvcc_args = [
  '-std=c++17', '-O3', '--use_fast_math', '-lineinfo',
  '-Xcompiler', '-fPIC,-fvisibility=hidden,-fno-threadsafe-statics,-fno-exceptions,-Wall,-Wextra',
  '-I' + meson.project_source_root(), '-I' + meson.project_source_root() / 'include',
  '-gencode', 'arch=compute_@0@,code=compute_@0@'.format(get_option('gpu_ptx')),
]
foreach architecture : get_option('gpu_architectures')
  nvcc_args += ['-gencode', 'arch=compute_@0@,code=sm_@0@'.format(architecture)]
endforeach
if get_option('werror')
  nvcc_args += ['--Werror', 'all-warnings']
endif

# Meson's own CUDA support does not notice when a header changes.
foreach name : [
  'match', 'resample', 'sift/describe', 'sift/detect', 'sift/grey', 'sift/halve', 'sift/orient', 'sift/select',
  'sift/stretch', 'sift/tables', 'steps', 'turn',
]
  gpu_kernels += custom_target(
    input: name + '.cu',
    output: '@PLAINNAME@.o',
    depfile: '@PLAINNAME@.d',
    command: [nvcc, nvcc_args, '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'],
  )
endforeach
