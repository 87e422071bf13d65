gpu_host_sources = []
gpu_kernels = []
if not have_cuda
  subdir_done()
endif

gpu_host_sources += files(
  'backend.c', 'frame.c', 'graph.c', 'queue.c', 'runtime.c', 'search.c', 'slot.c', 'stage_queue.c', 'timer.c',
  'warp.c',
)

# The optimiser of CUDA 12.6 never finishes describe_points_kernel.
own_args = toolkit['version'].version_compare('<12.8') ? {'sift/describe': ['-Xcicc', '-O1']} : {}

# Meson's own CUDA support does not notice when a header changes.
foreach name : [
  'match', 'resample', 'sift/describe', 'sift/detect', 'sift/grey', 'sift/halve', 'sift/orient', 'sift/select',
  'sift/stretch', 'sift/tables', 'steps', 'turn',
]
  gpu_kernels += custom_target(
    input: name + '.cu',
    output: '@PLAINNAME@.o',
    depfile: '@PLAINNAME@.d',
    command: [nvcc, nvcc_args, own_args.get(name, []), '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'],
  )
endforeach
