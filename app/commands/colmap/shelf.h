/* A nameless file that holds what would otherwise fill the memory. Failures are reported. */
#ifndef APP_COMMANDS_COLMAP_SHELF_H
#define APP_COMMANDS_COLMAP_SHELF_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

typedef struct shelf {
    FILE *file;
    off_t end; /* where the next thing goes */
} shelf;

/* Close the shelf whether or not this succeeds. */
bool shelf_open(shelf *store, const char *path);
void shelf_close(shelf *store);

bool shelf_put(shelf *store, const void *data, size_t bytes);
bool shelf_get(const shelf *store, off_t place, void *data, size_t bytes);

#endif
