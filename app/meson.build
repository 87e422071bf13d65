app_sources = files(
  'bench.c', 'bench/clip.c', 'bench/figures.c', 'bench/timing.c', 'command_line.c', 'devices.c', 'extract.c', 'help.c',
  'interrupt.c', 'job.c', 'main.c', 'match.c', 'option_values.c', 'output.c', 'pictures.c', 'pipeline.c', 'play.c',
  'play/pacer.c', 'play/viewer.c', 'report.c', 'track.c',
  'mask_levels.c', 'masks.c', 'output_folder.c', 'output_set.c', 'pairing.c', 'progress.c', 'tally.c', 'target.c',
  'track/csv.c', 'track/files.c', 'track/npy.c', 'track/writer.c',
)
app_deps = [siftcu_dep, video_dep, render_dep, maths_dep]
