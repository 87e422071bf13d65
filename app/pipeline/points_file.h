/* The file of --points: a table with the columns frame, x, y and perhaps track. */
#ifndef APP_PIPELINE_POINTS_FILE_H
#define APP_PIPELINE_POINTS_FILE_H

#include "app/pipeline/choices.h"

/* Gives at least one row, in the file's order, or reports why not. Free *points whether or not this succeeds. */
bool points_file_read(const char *name, point_choice **points, int *count);

/* Reports a fault in a line of the file. Returns false. */
bool points_file_report(const char *name, int line, const char *format, ...) __attribute__((format(printf, 3, 4)));

#endif
