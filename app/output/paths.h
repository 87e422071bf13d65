/* Names of files, as values. */
#ifndef APP_OUTPUT_PATHS_H
#define APP_OUTPUT_PATHS_H

#include <limits.h>
#include <stdbool.h>
#include <sys/stat.h>

typedef struct pathname {
    char text[PATH_MAX + 1]; /* one that was cut short is too long for the system, and so names nothing else */
} pathname;

pathname path_join(const char *folder, const char *name);

/* `name`, in the folder that holds `path`. */
pathname path_beside(const char *path, const char *name);

/* Where an interrupted run writes: F.partial.EXT or F.partial, less the end of F if the name would be too long. */
pathname path_partial(const char *path, bool has_extension);

/* As stat(), but "-" is the given standard stream. */
bool path_look_up(const char *path, int standard_stream, struct stat *file);

/* The number of the descriptor that a name such as /dev/fd/3 or /dev/stderr leads to, or -1. */
int path_descriptor(const char *path);

/* Whether both exist, and are one file or folder. */
bool path_is_same(const char *a, const char *b);

static inline bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

#endif
