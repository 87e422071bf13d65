python = import('python').find_installation()

# Built for the stable ABI, so that one wheel serves Python 3.11 and all later.
shared_module('_binding',
  '../binding/create.c', '../binding/handle.c', '../binding/input.c', '../binding/module.c', '../binding/output.c',
  '../binding/borrowed.c', '../binding/chosen.c', '../binding/paths.c', '../binding/steady.c',
  c_args: ['-DPy_LIMITED_API=0x030b0000', '-DPY_SSIZE_T_CLEAN'],
  dependencies: [siftcu_dep, python.dependency(include_type: 'system')],
  link_args: '-Wl,--exclude-libs,ALL',
  gnu_symbol_visibility: 'hidden',
  name_prefix: '',
  name_suffix: 'abi3.so',
  install: true,
  install_dir: python.get_install_dir(pure: false, subdir: 'siftcu'),
  install_tag: 'python-runtime',
)

# The copies make the build folder's python/ importable.
foreach name : ['__init__.py', '_arrays.py', '_binding.pyi', '_chosen.py', '_following.py', '_lens.py',
                '_objects.py', '_paths.py', '_results.py', '_scenes.py', '_steady.py', 'py.typed']
  configure_file(input: name, output: name, copy: true)
  python.install_sources(name, pure: false, subdir: 'siftcu', install_tag: 'python-runtime')
endforeach
