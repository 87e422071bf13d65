/* A folder with a file for each frame. The files wait in a hidden folder inside it until the run is complete, and then
 * replace those of any earlier run. Other files in the folder are left alone. It reports its own failures. */
#ifndef APP_OUTPUT_FOLDER_H
#define APP_OUTPUT_FOLDER_H

#include "app/output/output.h"

typedef struct output_folder {
    output current; /* the latest file, with the first error of any */
    pathname path, staged;
} output_folder;

/* Creates the folder if need be. On failure there is nothing to close. */
bool output_folder_open(output_folder *folder, const options *opts, const char *name);

/* Whether a file at this path would be taken for a frame's. */
bool output_folder_claims(const output_folder *folder, const char *path);

/* Ends the last file and begins the frame's. A failure shows when it is written to. */
output *output_folder_begin(output_folder *folder, int64_t frame);

/* As output_close(). After a signal the files go to the folder NAME.partial. */
int output_folder_close(output_folder *folder, int status);

#endif
