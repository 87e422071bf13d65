subdir('export')
track_writer_sources = export_sources + files('csv.c', 'files.c', 'length_filter.c', 'npy.c', 'record.c', 'writer.c')
app_sources += track_writer_sources + files('recorder.c', 'track.c')
