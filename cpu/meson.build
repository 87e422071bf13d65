# These let the compiler vectorise square roots and branches, and fuse multiplies with adds. None reorders a sum.
cpu_args = ['-fno-math-errno', '-fno-trapping-math', '-ffp-contract=fast', '-fopenmp-simd']
cpu_settings = {'include_directories': root_include, 'dependencies': [maths_dep, threads_dep], 'gnu_symbol_visibility': 'hidden'}

cpu_stages = static_library('cpu',
  'backend.c', 'blur.c', 'describe.c', 'detect.c', 'enlarge.c', 'grey.c', 'memory.c', 'orient.c', 'plane.c',
  'pyramid.c', 'sample.c', 'search.c', 'shortlist.c', 'slot.c', 'stage_queue.c', 'stretch.c', 'warp.c',
  c_args: cpu_args,
  kwargs: cpu_settings,
)

# The shared steps leave the order of a warp's sums to the back end, which here means to the vectoriser.
step_args = [cpu_args, '-fassociative-math', '-fno-signed-zeros', '-fno-strict-aliasing']
if host_machine.cpu_family() == 'aarch64' and cc.get_id() == 'gcc' and cc.version().startswith('12.')
  step_args += '-fno-builtin-fmax' # or it crashes while vectorising a loop that takes a maximum of doubles
endif
cpu_steps = static_library('cpu_steps', 'steps.c', c_args: step_args, kwargs: cpu_settings)

# Samples are solved side by side only if all the loops of a solver are unrolled. The second flag is for the linter.
unrolling = cc.get_id() == 'gcc' ? ['--param=max-completely-peeled-insns=4000', '-Wno-unused-command-line-argument'] : []
cpu_fit = static_library('cpu_fit', 'fit.c', c_args: [step_args, unrolling], kwargs: cpu_settings)

cpu_dep = declare_dependency(link_with: [cpu_stages, cpu_steps, cpu_fit], dependencies: threads_dep)
