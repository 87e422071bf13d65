python = import('python').find_installation()
if python.language_version().version_compare('<3.11')
  error('the Python package needs Python 3.11 or later, not ' + python.language_version())
endif

# Built for the stable ABI, so that one wheel serves Python 3.11 and all later.
extension = {
  'c_args': ['-DPy_LIMITED_API=0x030b0000', '-DPY_SSIZE_T_CLEAN'],
  'include_directories': root_include,
  'override_options': ['b_lundef=false'], # Python's own symbols come from the interpreter
  'name_prefix': '',
  'name_suffix': 'abi3.so',
  'install': true,
  'install_dir': python.get_install_dir(pure: false, subdir: 'siftcu'),
  'install_tag': 'python-runtime',
}
python_dep = python.dependency(include_type: 'system')

binding = shared_library('_binding',
  '../binding/create.c', '../binding/handle.c', '../binding/input.c', '../binding/module.c', '../binding/output.c',
  '../binding/borrowed.c', '../binding/chosen.c', '../binding/gallery.c', '../binding/paths.c', '../binding/steady.c',
  dependencies: [siftcu_dep, python_dep],
  link_args: ['-Wl,--version-script=' + meson.current_source_dir() / '../binding/exports.map', '-Wl,-Bsymbolic-functions'],
  link_depends: '../binding/exports.map',
  kwargs: extension,
)

# It holds the video library's code, and finds libsiftcu's through the module beside it.
if have_video
  shared_library('_video_binding', '../binding/video.c',
    dependencies: [video_deps, python_dep],
    link_with: [video_parts, video_helpers, binding],
    link_args: [video_link_args, '-Wl,--exclude-libs,ALL'],
    gnu_symbol_visibility: 'hidden',
    install_rpath: '$ORIGIN',
    kwargs: extension,
  )
endif

# The copies make the build folder's python/ importable.
foreach name : ['__init__.py', '_arrays.py', '_binding.pyi', '_chosen.py', '_following.py', '_gallery.py', '_lens.py',
                '_objects.py', '_paths.py', '_reading.py', '_results.py', '_scenes.py', '_steady.py', '_video.py',
                '_video_binding.pyi', 'py.typed']
  configure_file(input: name, output: name, copy: true)
  python.install_sources(name, pure: false, subdir: 'siftcu', install_tag: 'python-runtime')
endforeach
