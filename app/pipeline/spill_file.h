/* A nameless file that holds what would otherwise fill the memory. Failures are reported. */
#ifndef APP_PIPELINE_SPILL_FILE_H
#define APP_PIPELINE_SPILL_FILE_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

typedef struct spill_file {
    FILE *file;
    const char *folder; /* of a temporary one */
    bool optional;      /* a failure to make or write it is not reported, but left in errno */
    off_t end;          /* where the next thing goes */
} spill_file;

/* Close the spill file whether or not these succeed. The second makes it in TMPDIR, or else in /tmp. */
bool spill_file_open(spill_file *spill, const char *path);
bool spill_file_open_temporary(spill_file *spill, bool optional);
void spill_file_close(spill_file *spill);

bool spill_file_append(spill_file *spill, const void *data, size_t bytes);
bool spill_file_write(const spill_file *spill, off_t offset, const void *data, size_t bytes);
bool spill_file_read(const spill_file *spill, off_t offset, void *data, size_t bytes);

#endif
