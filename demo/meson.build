demo_library = static_library('demo',
  'balloon.c', 'canvas.c', 'coast.c', 'flight.c', 'noise.c', 'parcels.c', 'props.c', 'scene.c', 'solids.c',
  'texture.c', 'windows.c',
  c_args: ['-fno-math-errno', '-fno-trapping-math'], # lets the painting loops run without branches
  include_directories: root_include,
  dependencies: maths_dep,
  build_by_default: false,
)
demo_dep = declare_dependency(link_with: demo_library, dependencies: [siftcu_dep, maths_dep])
