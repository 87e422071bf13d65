cpu_library = static_library('cpu',
  'backend.c', 'blur.c', 'chain.c', 'describe.c', 'detect.c', 'grey.c', 'memory.c', 'orient.c', 'pool.c', 'pyramid.c',
  'sample.c', 'search.c', 'shortlist.c', 'slot.c',
  # These let the compiler vectorise square roots and branches, and fuse multiplies with adds. None reorders a sum.
  c_args: ['-fno-math-errno', '-fno-trapping-math', '-ffp-contract=fast', '-fopenmp-simd'],
  include_directories: root_include,
  dependencies: [maths_dep, threads_dep],
  gnu_symbol_visibility: 'hidden',
)

cpu_dep = declare_dependency(link_with: cpu_library, dependencies: threads_dep)
