/* A frame's rows in the CSV files of `track`. Each function gives false if its output has failed. */
#ifndef APP_TRACK_CSV_H
#define APP_TRACK_CSV_H

#include "app/output/output.h"
#include "app/track/record.h"

bool csv_begin_tracks(output *out);
bool csv_write_tracks(output *out, const track_record *record);

bool csv_begin_motion(output *out);
bool csv_write_motion(output *out, const track_record *record, int64_t from_frame);

bool csv_begin_corners(output *out);
bool csv_write_corners(output *out, const track_record *record);

#endif
