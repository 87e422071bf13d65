/* A run's outputs, which are kept together or not at all. Start from {.opts = opts}, and always close the set. */
#ifndef APP_OUTPUT_SET_H
#define APP_OUTPUT_SET_H

#include "app/output/folder.h"

#define OUTPUT_SET_MAX_FILES 5

typedef struct output_set {
    const options *opts;
    output files[OUTPUT_SET_MAX_FILES];
    int count;
    output_folder folder;
    bool has_folder;
    bool failed; /* an output could not be opened, which has been reported */
} output_set;

/* These give NULL if the name is NULL or the set has failed. Two names for one file are a failure.
 * Open the folder first, so that files may go inside it. */
output_folder *output_set_open_folder(output_set *set, const char *name);
output *output_set_open(output_set *set, const char *name);

/* Whether one of the outputs is standard output, or was. */
bool output_set_has_standard(const output_set *set);

/* As output_close(). */
int output_set_close(output_set *set, int status);

#endif
