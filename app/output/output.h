/* A file that takes its name only once it is complete. An output reports its own failures. */
#ifndef APP_OUTPUT_OUTPUT_H
#define APP_OUTPUT_OUTPUT_H

#include "app/cli/options.h"
#include "app/output/paths.h"

#include <stdio.h>

typedef struct output {
    const options *opts;
    const char *name; /* as the user gave it */
    FILE *file;
    char *buffer;
    bool is_new, is_standard;
    bool is_staged;        /* false for descriptors, pipes and devices, which are written directly */
    pathname staged, path; /* where it is written, and where it then goes */
    struct stat existing;  /* unless it is new */
    int error;             /* the errno of the first failed write */
} output;

/* "-" is standard output. It refuses what guard.h says. On failure there is nothing to close. */
bool output_open(output *out, const options *opts, const char *name);

/* A new file that has its name at once, and that stays however the run ends. It refuses a name that is taken. */
bool output_create(output *out, const options *opts, const char *name);

/* Closes such a file, and notes its name. Unless it is complete and every write succeeded, it is removed. */
bool output_keep(output *out, bool complete);

bool output_is_same(const output *a, const output *b);

/* Writes the bytes from `begin` up to `end`. Like the next three, it gives false if any write so far has failed. */
bool output_write(output *out, const void *begin, const void *end);
bool output_print(output *out, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool output_rewind(output *out);

/* Passes on what is buffered, if another program may be waiting to read it. */
bool output_deliver(output *out);

/* For those who write to `file` themselves, at once after a failure. Gives true, and says nothing, if the reader has
 * left, which output_finish() tells. */
bool output_excuse_failure(output *out, const siftcu_error *err);

/* Ends the writing. Returns the run's exit status: `status`, a failure, or SIGPIPE's if the reader has gone. */
int output_finish(output *out, int status);

/* The same for what was printed on stdout so far. */
int output_flush_printed(int status);

/* Finishes, and by the status the file is discarded (failed), named F.partial.EXT (a signal), or given its own name.
 * Returns the status, or a failure of its own. */
int output_close(output *out, int status);

#endif
