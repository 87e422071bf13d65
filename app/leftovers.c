#include "app/leftovers.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

enum { MAX_PATHS = 8, MAX_SWEEPS = 100 };

static char paths[MAX_PATHS][PATH_MAX];
static atomic_int count;

void leftovers_add(const char *path)
{
    if (count < MAX_PATHS && snprintf(paths[count], PATH_MAX, "%s", path) < PATH_MAX)
        count++;
}

/* opendir() would allocate. */
static void empty_folder(const char *path)
{
    const int folder = open(path, O_RDONLY | O_DIRECTORY);
    _Alignas(struct dirent64) char entries[4096];
    for (ssize_t bytes; (bytes = getdents64(folder, entries, sizeof entries)) > 0;)
        for (const char *next = entries; next < entries + bytes;) {
            const struct dirent64 *entry = (const struct dirent64 *)next;
            unlinkat(folder, entry->d_name, 0);
            next += entry->d_reclen;
        }
    close(folder);
}

void leftovers_remove(void)
{
    for (int i = 0; i < count; i++) {
        unlink(paths[i]);
        /* Another thread may still be adding files. */
        for (int sweep = 0; sweep < MAX_SWEEPS && rmdir(paths[i]) != 0 && errno == ENOTEMPTY; sweep++)
            empty_folder(paths[i]);
    }
}
