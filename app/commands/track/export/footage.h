/* The input, as another program would load it. */
#ifndef APP_COMMANDS_TRACK_EXPORT_FOOTAGE_H
#define APP_COMMANDS_TRACK_EXPORT_FOOTAGE_H

#include "app/cli/options.h"
#include "app/output/paths.h"

typedef struct footage {
    /* Absolute: the file, or a sequence's first. Empty if there is no file, or if the numbers in a sequence's names do
     * not go up with its frames, which other programs rely on. */
    pathname path;
    int first_number; /* in the name of that sequence's first file; otherwise 1 */
} footage;

/* Fails, and says so, only without memory. */
bool footage_find(footage *found, const options *opts);

#endif
