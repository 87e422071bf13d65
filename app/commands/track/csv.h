/* A frame's rows in the CSV files of `track`. Each function gives false if its output has failed. */
#ifndef APP_COMMANDS_TRACK_CSV_H
#define APP_COMMANDS_TRACK_CSV_H

#include "app/commands/track/record.h"
#include "app/output/output.h"

#define CSV_TRACKS_HEADER "frame,time,track,x,y,scale,angle,response,background,error\n"
#define CSV_MOTION_HEADER "frame,time,status,from,matches,inliers,error,h11,h12,h13,h21,h22,h23,h31,h32,h33\n"
#define CSV_CORNERS_HEADER "frame,time,found,inliers,error,x1,y1,x2,y2,x3,y3,x4,y4,surface\n"

bool csv_write_tracks(output *out, const track_record *record);
bool csv_write_motion(output *out, const track_record *record, int64_t from_frame);
bool csv_write_corners(output *out, const track_record *record);

#endif
