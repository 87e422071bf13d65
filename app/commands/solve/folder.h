/* The folder that -o names. New files wait in a hidden folder inside it until all are complete. It reports its own
 * failures. */
#ifndef APP_COMMANDS_SOLVE_FOLDER_H
#define APP_COMMANDS_SOLVE_FOLDER_H

#include "app/output/output.h"

typedef struct solve_folder {
    const options *opts;
    pathname staged;
} solve_folder;

/* Refuses to replace earlier results without --overwrite, and inputs at all. On failure there is nothing to close. */
bool solve_folder_open(solve_folder *folder, const options *opts);

/* The name in `staged` of the file that is to have this path within the folder. */
pathname solve_folder_staged_name(const char *path);

/* Begins that file. End it with output_finish(), which also reports a failure to begin. */
output solve_folder_begin_file(const solve_folder *folder, const char *path);

/* As results_close(). No earlier result stays beside the new ones. */
int solve_folder_close(const solve_folder *folder, int status);

#endif
