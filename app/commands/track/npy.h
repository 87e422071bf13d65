/* Points as structured arrays in NumPy's .npy format. Each function gives false if its output has failed. */
#ifndef APP_COMMANDS_TRACK_NPY_H
#define APP_COMMANDS_TRACK_NPY_H

#include "app/commands/track/record.h"
#include "app/output/output.h"

/* Its size is fixed, so write it first with no rows, and again at the end. The output must be seekable. */
bool npy_write_tracks_header(output *out, int64_t rows);
bool npy_write_tracks(output *out, const track_record *record);

/* A whole file: the frame's rows as in a file of tracks, each with its descriptor. */
bool npy_write_features(output *out, const track_record *record);

#endif
