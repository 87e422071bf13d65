#include "app/output/folder.h"

#include "app/cli/report.h"
#include "app/output/changes.h"
#include "app/output/guard.h"
#include "app/output/staging.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FILE_NAME "features-%06" PRId64 ".npy"
#define FILE_PATTERN "features-[0-9][0-9][0-9][0-9][0-9]+([0-9]).npy"

/* Acts on one frame's file, which has this name in `folder` or is to have it. */
typedef bool frame_action(const output_folder *from, const char *folder, const char *name);

static bool names_a_frame(const char *name)
{
    return fnmatch(FILE_PATTERN, name, FNM_EXTMATCH) == 0;
}

static int is_frame(const struct dirent *entry)
{
    return names_a_frame(entry->d_name);
}

/* For each frame in `listed`. It lists them first, since actions change folders. */
static bool for_each_frame(const char *listed, frame_action *act, const output_folder *from, const char *folder)
{
    struct dirent **entries = NULL;
    const int count = scandir(listed, &entries, is_frame, NULL);
    if (count < 0)
        return report_write_error(folder, errno);
    bool done = true;
    for (int i = 0; i < count; i++) {
        done = done && act(from, folder, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return done;
}

static bool check_frame(const output_folder *from, const char *folder, const char *name)
{
    return guard_contents(from->current.opts, path_join(folder, name).text);
}

static bool remove_if_stale(const output_folder *from, const char *folder, const char *name)
{
    if (access(path_join(from->staged.text, name).text, F_OK) == 0)
        return true;
    return changes_remove(path_join(folder, name).text);
}

static bool put_frame(const output_folder *from, const char *folder, const char *name)
{
    return changes_put(path_join(from->staged.text, name).text, path_join(folder, name).text);
}

bool output_folder_open(output_folder *folder, const options *opts, const char *name)
{
    *folder = (output_folder){.current = {.opts = opts, .name = name}};
    if (!staging_create_folder(&folder->staged, name) || !realpath(name, folder->path.text))
        return report_write_error(name, errno);
    return for_each_frame(name, check_frame, folder, name);
}

bool output_folder_claims(const output_folder *folder, const char *path)
{
    return names_a_frame(basename(path)) && path_is_same(path_beside(path, ".").text, folder->path.text);
}

output *output_folder_begin(output_folder *folder, int64_t frame)
{
    output *out = &folder->current;
    output_finish(out, STATUS_FAILED); /* the error is reported on closing */
    char name[NAME_MAX];
    snprintf(name, sizeof name, FILE_NAME, frame);
    if (!out->error)
        out->file = fopen(path_join(folder->staged.text, name).text, "w");
    if (!out->error && !out->file)
        out->error = errno;
    return out;
}

static bool put_all(const output_folder *from, const char *folder)
{
    changes_lock_folder(folder);
    return for_each_frame(folder, remove_if_stale, from, folder) &&
           for_each_frame(from->staged.text, put_frame, from, folder);
}

static bool put_as_partial(const output_folder *from)
{
    const pathname partial = path_partial(from->path.text, false);
    if (!changes_make_folder(partial.text, from->path.text) ||
        !for_each_frame(partial.text, check_frame, from, partial.text) || !put_all(from, partial.text))
        return false;
    report_partial_results(partial.text);
    return true;
}

int output_folder_close(output_folder *folder, int status)
{
    status = output_finish(&folder->current, status);
    if (status == STATUS_FAILED)
        return status;
    if (status > STATUS_SIGNAL)
        return put_as_partial(folder) ? status : STATUS_FAILED;
    return put_all(folder, folder->path.text) ? status : STATUS_FAILED;
}
