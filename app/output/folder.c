#include "app/output/folder.h"

#include "app/cli/report.h"
#include "app/output/changes.h"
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

bool output_folder_open(output_folder *folder, const char *name)
{
    *folder = (output_folder){.current = {.name = name}};
    return (staging_create_folder(&folder->staged, name) && realpath(name, folder->path.text)) ||
           report_write_error(name, errno);
}

static bool names_a_frame(const char *name)
{
    return fnmatch(FILE_PATTERN, name, FNM_EXTMATCH) == 0;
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

static bool remove_if_stale(const char *staged, const char *path)
{
    return access(staged, F_OK) == 0 || changes_remove(path);
}

static int is_frame(const struct dirent *entry)
{
    return names_a_frame(entry->d_name);
}

/* Acts on the staged and the final path of each frame in `listed`. It lists them first, since actions change folders.
 */
static bool for_each_frame(const char *listed, bool (*act)(const char *, const char *), const char *staged,
                           const char *to)
{
    struct dirent **entries = NULL;
    const int count = scandir(listed, &entries, is_frame, NULL);
    bool done = count >= 0 || report_write_error(to, errno);
    for (int i = 0; i < count; i++) {
        done = done && act(path_join(staged, entries[i]->d_name).text, path_join(to, entries[i]->d_name).text);
        free(entries[i]);
    }
    free(entries);
    return done;
}

static bool put_all(const char *staged, const char *to)
{
    return changes_make_folder(to) && for_each_frame(to, remove_if_stale, staged, to) &&
           for_each_frame(staged, changes_put, staged, to);
}

int output_folder_close(output_folder *folder, int status)
{
    status = output_finish(&folder->current, status);
    if (status == STATUS_FAILED)
        return status;
    const pathname partial = path_partial(folder->path.text, false);
    const char *staged = folder->staged.text;
    const bool kept = status > STATUS_SIGNAL ? put_all(staged, partial.text) && report_partial_results(partial.text)
                                             : put_all(staged, folder->path.text);
    return kept ? status : STATUS_FAILED;
}
