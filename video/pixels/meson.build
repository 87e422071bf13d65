video_sources += files(
  'buffer.c', 'deep.c', 'gather.c', 'mask.c', 'native.c', 'orientation.c', 'packer.c', 'pixel_format.c',
  'reformat.c', 'srgb.c', 'tone_map.c',
)
if have_cuda
  video_sources += custom_target('gather.cu',
    input: 'gather.cu',
    output: 'gather.cu.o',
    depfile: 'gather.cu.d',
    command: [nvcc, nvcc_args, '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'],
  )
endif
