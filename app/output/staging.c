#include "app/output/staging.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MAX_PATHS = 8,    /* more than any command has outputs */
    MAX_SWEEPS = 100, /* so that a signal handler ends even if files keep coming */
};

static pathname paths[MAX_PATHS], new_folder;
static atomic_int count;

static void remember(const pathname *staged)
{
    if (count < MAX_PATHS) {
        paths[count] = *staged;
        count++;
    }
}

int staging_create_file(pathname *staged, const char *path)
{
    *staged = path_beside(path, STAGING_TEMPLATE);
    const int descriptor = mkostemp(staged->text, O_CLOEXEC);
    if (descriptor >= 0)
        remember(staged);
    return descriptor;
}

bool staging_create_folder(pathname *staged, const char *folder)
{
    if (mkdir(folder, 0777) == 0)
        new_folder = path_join(folder, "");
    else if (errno != EEXIST)
        return false;
    *staged = path_join(folder, STAGING_TEMPLATE);
    if (!mkdtemp(staged->text))
        return false;
    remember(staged);
    return true;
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

void staging_clear(void)
{
    for (int i = 0; i < count; i++) {
        unlink(paths[i].text);
        /* Another thread may still be adding files. */
        for (int sweep = 0; sweep < MAX_SWEEPS && rmdir(paths[i].text) != 0 && errno == ENOTEMPTY; sweep++)
            empty_folder(paths[i].text);
    }
    count = 0;
    rmdir(new_folder.text);
}
