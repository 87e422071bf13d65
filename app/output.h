/* A file that takes its name only once it is complete. An output reports its own failures. */
#ifndef APP_OUTPUT_H
#define APP_OUTPUT_H

#include "app/options.h"

#include <stdio.h>

typedef struct output {
    const options *opts;
    FILE *file;
    char *path, *temporary_path; /* NULL for standard output, pipes and devices, which are written directly */
    int error;                   /* the errno of the first failed write */
} output;

/* Opens opts->output, unless that is one of the inputs. On failure there is nothing to close. */
bool output_open(output *out, const options *opts);

/* Writes the text from `begin` up to `end`. Gives false if any write so far has failed. */
bool output_write(output *out, const char *begin, const char *end);
bool output_write_line(output *out, const char *line);

/* By the run's exit status, the file is discarded (failed), named F.partial.EXT (a signal), or given its own name.
 * Returns the status, or a failure of its own. */
int output_close(output *out, int status);

#endif
