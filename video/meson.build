subdir('demo')

ffmpeg_deps = []
foreach library : ['libavformat', 'libavcodec', 'libswscale', 'libavutil']
  ffmpeg_deps += dependency(library, include_type: 'system')
endforeach

# It is loaded when a camera is opened, so only its version is needed here.
avdevice_dep = dependency('libavdevice', include_type: 'system').partial_dependency(compile_args: true, includes: true)

video_sources = files(
  'buffer.c', 'camera_device.c', 'camera_reader.c', 'catalogue.c', 'census.c', 'colours.c', 'container.c', 'decoder.c',
  'decoding.c', 'demo_reader.c', 'encoder.c', 'ending.c', 'entry.c', 'ffmpeg_log.c', 'file_reader.c', 'folder.c',
  'folder_reader.c', 'gather.c', 'image_header.c', 'input.c', 'jpeg_run.c', 'jpeg_writer.c', 'lanes.c', 'levels.c',
  'local_file.c', 'losses.c', 'nal.c', 'network.c', 'nvdec.c', 'nvdec_status.c', 'orientation.c', 'packer.c',
  'packets.c', 'pixel_format.c', 'playhead.c', 'queue.c', 'reformat.c', 'source.c', 'srgb.c', 'stream_choice.c',
  'stream_reader.c', 'tiff.c', 'timeline.c', 'trim.c', 'truncation.c',
)
if have_cuda
  video_sources += custom_target('gather.cu',
    input: 'gather.cu',
    output: 'gather.cu.o',
    depfile: 'gather.cu.d',
    command: [nvcc, nvcc_args, '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'],
  )
endif

video_deps = [siftcu_dep, demo_dep, ffmpeg_deps, cuda_dep, threads_dep, maths_dep, cc.find_library('dl')]
video_library = static_library('video', video_sources, dependencies: [video_deps, avdevice_dep])
video_dep = declare_dependency(link_with: video_library, dependencies: video_deps)
