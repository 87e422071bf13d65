#include "app/output_folder.h"

#include "app/interrupt.h"
#include "app/leftovers.h"
#include "app/report.h"

#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FILE_NAME "features-%06" PRId64 ".npy"
#define FILE_PATTERN "features-[0-9][0-9][0-9][0-9][0-9]+([0-9]).npy"

/* Moves the frames' files into the folder `to`, or deletes them if that is NULL. On failure errno says why. */
static bool clear_out(DIR *listing, DIR *to)
{
    const int from = dirfd(listing);
    int result = 0;
    rewinddir(listing);
    for (const struct dirent *entry; result == 0 && (entry = readdir(listing));)
        if (fnmatch(FILE_PATTERN, entry->d_name, FNM_EXTMATCH) == 0)
            result = to ? renameat(from, entry->d_name, dirfd(to), entry->d_name) : unlinkat(from, entry->d_name, 0);
    return result == 0;
}

static void release(output_folder *folder, bool keeps_folder)
{
    if (folder->listing)
        closedir(folder->listing);
    if (folder->waiting)
        closedir(folder->waiting);
    if (folder->waiting_path)
        rmdir(folder->waiting_path);
    if (folder->is_new && !keeps_folder)
        rmdir(folder->current.name);
    free(folder->waiting_path);
    free(folder->path);
}

bool output_folder_open(output_folder *folder, const char *name)
{
    *folder = (output_folder){.current = {.name = name}, .is_new = mkdir(name, 0777) == 0};
    if (folder->is_new || errno == EEXIST)
        folder->path = realpath(name, NULL);
    folder->listing = folder->path ? opendir(folder->path) : NULL;
    if (folder->listing && asprintf(&folder->waiting_path, "%s/.siftcu-XXXXXX", folder->path) < 0)
        folder->waiting_path = NULL;
    if (folder->waiting_path && mkdtemp(folder->waiting_path) && (folder->waiting = opendir(folder->waiting_path))) {
        leftovers_add(folder->waiting_path);
        return true;
    }
    report_error("cannot write %s: %s", name, strerror(errno));
    release(folder, false);
    return false;
}

output *output_folder_begin(output_folder *folder, int64_t frame)
{
    output *out = &folder->current;
    output_finish(out, STATUS_FAILED); /* the error is reported on closing */
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/" FILE_NAME, folder->waiting_path, frame);
    if (!out->error)
        out->file = fopen(path, "w");
    if (!out->error && !out->file)
        out->error = errno;
    return out;
}

/* `to` lists `path`. If it is NULL, errno says why. */
static bool move_into(const output_folder *folder, DIR *to, const char *path)
{
    return (to && clear_out(to, NULL) && clear_out(folder->waiting, to)) ||
           report_error("cannot write %s: %s; the results are in %s", path, strerror(errno), folder->waiting_path);
}

static bool move_as_partial(const output_folder *folder)
{
    char *partial = output_partial_name(folder->path, false);
    DIR *to = partial && (mkdir(partial, 0777) == 0 || errno == EEXIST) ? opendir(partial) : NULL;
    const bool moved = partial ? move_into(folder, to, partial) : report_error("out of memory");
    if (to)
        closedir(to);
    if (moved)
        report_note("interrupted; the results so far are in %s", partial);
    free(partial);
    return moved;
}

int output_folder_close(output_folder *folder, int status)
{
    status = output_finish(&folder->current, status);
    interrupt_let_finish();
    if (status == STATUS_FAILED)
        clear_out(folder->waiting, NULL);
    else if (!(status > STATUS_SIGNAL ? move_as_partial(folder) : move_into(folder, folder->listing, folder->path)))
        status = STATUS_FAILED;
    release(folder, status == STATUS_DONE || status == STATUS_DAMAGED);
    return status;
}
