render_sources = files(
  'chosen.c', 'error.c', 'frame_store.c', 'geometry.c', 'history.c', 'hud/font.c', 'hud/hud.c', 'hud/readout.c',
  'hud/sketch.c', 'layout.c', 'overlay.c', 'panes.c', 'picture.c', 'program.c', 'pyramid.c', 'readback.c',
  'renderer.c', 'snapshot.c', 'space/cloud.c', 'space/cone.c', 'space/framing.c', 'space/infill.c', 'space/markers.c',
  'space/orbit.c', 'space/route.c', 'space/space_views.c', 'space/thumbnail.c', 'space/world.c', 'trails.c',
  'window/events.c', 'window/window.c',
)
if have_cuda
  render_sources += files('interop.c')
endif

render_deps = [cuda_dep, maths_dep, threads_dep]
# FreeType 2.10 gives its version as 23.
foreach name, least : {'sdl2': '2.0.22', 'epoxy': '1.5', 'freetype2': '23', 'libpng': '1.6'}
  render_deps += dependency(name, version: '>=' + least, include_type: 'system')
endforeach

render_library = static_library('render', render_sources, assets,
  include_directories: root_include,
  dependencies: render_deps,
)
render_dep = declare_dependency(link_with: render_library, dependencies: render_deps)
