subdir('export')
track_writer_sources = export_sources + files('csv.c', 'files.c', 'length_filter.c', 'npy.c', 'record.c', 'writer.c')
app_sources += track_writer_sources + files('live_path.c', 'recorder.c', 'track.c', 'tum.c')
