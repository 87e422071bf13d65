writer_sources = files(
  'interrupt.c', 'option_values.c', 'output/changes.c', 'output/folder.c', 'output/guard.c', 'output/output.c',
  'output/paths.c', 'output/set.c', 'output/staging.c', 'pipe_writing.c', 'printable.c', 'report.c', 'track/csv.c',
  'track/files.c', 'track/npy.c', 'track/writer.c',
)
app_sources = writer_sources + files(
  'bench.c', 'bench/clip.c', 'bench/figures.c', 'bench/overlay.c', 'bench/timing.c', 'camera.c', 'colmap.c',
  'colmap/baseline.c', 'colmap/calibration.c', 'colmap/cameras.c', 'colmap/database.c', 'colmap/exif.c',
  'colmap/keyframes.c', 'colmap/pairs.c', 'colmap/photographs.c', 'colmap/relief.c', 'colmap/revisits.c',
  'colmap/shelf.c', 'colmap/still.c', 'colmap/verifier.c', 'colmap/view_features.c', 'colmap/views.c',
  'colmap/workspace.c', 'command_line.c', 'devices.c', 'drawing.c', 'extract.c', 'help.c', 'job.c', 'main.c',
  'mask_levels.c', 'masks.c', 'match.c', 'match_picture.c', 'option_table.c', 'pairing.c', 'pictures.c', 'pipeline.c',
  'play.c', 'play/input.c', 'play/keys.c', 'play/meters.c', 'play/mouse.c', 'play/pacer.c', 'play/player.c',
  'play/viewer.c', 'progress.c', 'spelling.c', 'tally.c', 'target.c', 'track.c', 'track/recorder.c',
)
app_deps = [siftcu_dep, video_dep, render_dep, maths_dep, dependency('sqlite3'), dependency('libexif')]
