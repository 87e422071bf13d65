ffmpeg_deps = []
foreach library : ['libavformat', 'libavcodec', 'libswresample', 'libswscale', 'libavutil']
  ffmpeg_deps += dependency(library, include_type: 'system')
endforeach

# It is loaded when a camera is opened, so only its version is needed here.
avdevice_dep = dependency('libavdevice', include_type: 'system').partial_dependency(compile_args: true, includes: true)

video_sources = files('extras.c', 'ffmpeg_log.c', 'probe.c', 'queue.c', 'source.c', 'streams.c')
subdir('readers')
subdir('demux')
subdir('decode')
subdir('pixels')
subdir('encode')

still_deps = [dependency('libtiff-4', version: '>=4.5'), dependency('libheif', version: '>=1.13'),
              dependency('libdeflate'), dependency('libexif')]
video_deps = [siftcu_dep, demo_dep, ffmpeg_deps, still_deps, cuda_dep, threads_dep, maths_dep, cc.find_library('dl')]
video_library = static_library('video', video_sources, dependencies: [video_deps, avdevice_dep])
video_dep = declare_dependency(link_with: video_library, dependencies: video_deps)
