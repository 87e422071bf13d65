/* A nameless file that holds what would otherwise fill the memory. Failures are reported. */
#ifndef APP_COMMANDS_COLMAP_SPILL_FILE_H
#define APP_COMMANDS_COLMAP_SPILL_FILE_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

typedef struct spill_file {
    FILE *file;
    off_t end; /* where the next thing goes */
} spill_file;

/* Close the spill file whether or not this succeeds. */
bool spill_file_open(spill_file *spill, const char *path);
void spill_file_close(spill_file *spill);

bool spill_file_append(spill_file *spill, const void *data, size_t bytes);
bool spill_file_read(const spill_file *spill, off_t offset, void *data, size_t bytes);

#endif
