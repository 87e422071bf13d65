/* Reads all of a small file or a pipe. */
#ifndef APP_PIPELINE_WHOLE_FILE_H
#define APP_PIPELINE_WHOLE_FILE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct whole_file {
    char *text; /* with a zero after its last byte */
    size_t size;
} whole_file;

/* The limit is a power of two. A failure is reported, unless it comes of a signal. Free the text in either case. */
bool whole_file_read(whole_file *file, const char *name, int max_mebibytes);

#endif
