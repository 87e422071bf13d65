video_option = get_option('video')
assert(not (video_option.disabled() and get_option('program')), 'The program needs the video library')
video_needs = {'required': get_option('program') ? true : video_option, 'include_type': 'system'}

# The versions are those of FFmpeg 5.1.
ffmpeg_deps = []
foreach library, least : {'libavformat': '59.27', 'libavcodec': '59.37', 'libswresample': '4.7', 'libswscale': '6.7',
                          'libavutil': '57.28'}
  ffmpeg_deps += dependency(library, version: '>=' + least, kwargs: video_needs)
endforeach
still_deps = [
  dependency('libtiff-4', version: '>=4.5', kwargs: video_needs),
  dependency('libheif', version: '>=1.13', kwargs: video_needs),
  dependency('libdeflate', version: '>=1.9', kwargs: video_needs),
  dependency('libexif', version: '>=0.6.22', kwargs: video_needs),
]

have_video = true
foreach needed : ffmpeg_deps + still_deps
  have_video = have_video and needed.found()
endforeach
if not have_video
  subdir_done()
endif

video_sources = files(
  'block.c', 'copy.c', 'damage.c', 'extras.c', 'fallback.c', 'ffmpeg_log.c', 'flight.c', 'probe.c',
  'queue.c', 'source.c', 'store.c', 'streams.c', 'video.c',
)
subdir('readers')
subdir('demux')
subdir('decode')
subdir('pixels')
subdir('encode')

video_deps = [ffmpeg_deps, still_deps, cuda_dep, threads_dep, maths_dep, cc.find_library('dl')]
video_parts = static_library('video', video_sources,
  c_args: cc.get_supported_arguments('-fno-semantic-interposition'),
  include_directories: root_include,
  dependencies: video_deps,
)

# libsiftcu hides its checks of arguments, so they are linked in again.
argument_checks = static_library('checks', '../core/arguments.c', '../core/error.c',
  include_directories: root_include,
  gnu_symbol_visibility: 'hidden',
)
video_helpers = [demo_library, argument_checks]

# FFmpeg keeps the log callback, so its code is never unloaded. Calls within stay within, whatever names the host has.
video_link_args = ['-Wl,-z,nodelete', '-Wl,-Bsymbolic-functions']
video_exports = configure_file(input: 'exports.map', output: 'exports.map', configuration: {'VERSION': meson.project_version()})

libsiftcu_video = library('siftcu-video',
  link_whole: video_parts,
  link_with: [video_helpers, libsiftcu],
  link_args: [video_link_args, '-Wl,--version-script=' + meson.current_build_dir() / 'exports.map'],
  link_depends: video_exports,
  dependencies: video_deps,
  version: meson.project_version(),
  install: true,
  install_rpath: '$ORIGIN',
)

install_headers('../include/siftcu_video.h')
import('pkgconfig').generate(libsiftcu_video,
  description: 'Video for siftcu: files, streams and cameras, decoded into its memory',
  libraries: libsiftcu,
)

siftcu_video_dep = declare_dependency(link_with: libsiftcu_video, dependencies: [siftcu_dep, video_deps])
