subdir('demo')

ffmpeg_deps = []
foreach library : ['libavformat', 'libavcodec', 'libswscale', 'libavutil']
  ffmpeg_deps += dependency(library, include_type: 'system')
endforeach

video_deps = [siftcu_dep, demo_dep, ffmpeg_deps, cuda_dep, threads_dep]
video_library = static_library('video',
  'buffer.c', 'container.c', 'demo_reader.c', 'ffmpeg_log.c', 'file_reader.c', 'orientation.c', 'packer.c',
  'pixel_format.c', 'reformat.c', 'source.c',
  dependencies: video_deps,
)
video_dep = declare_dependency(link_with: video_library, dependencies: video_deps)
