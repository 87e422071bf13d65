#include "app/output/set.h"

#include "app/cli/option_values.h"
#include "app/cli/report.h"

#include <string.h>

output_folder *output_set_open_folder(output_set *set, const char *name)
{
    if (!name || set->failed)
        return NULL;
    set->has_folder = output_folder_open(&set->folder, set->opts, name);
    set->failed = !set->has_folder;
    return set->failed ? NULL : &set->folder;
}

static bool check_distinct(const output_set *set, const output *out)
{
    bool clashes = set->has_folder && output_folder_claims(&set->folder, out->path.text);
    for (const output *other = set->files; other < out; other++)
        clashes |= output_is_same(other, out) && strcmp(out->name, "/dev/null") != 0;
    if (clashes)
        return report_error("two outputs would both go to %s", out->is_standard ? "standard output" : out->name);
    return true;
}

static bool check_seekable(const output *out)
{
    if (option_has_extension(out->name, ".npy|.mp4|.mov") && ftell(out->file) < 0)
        return report_error("cannot write %s: its header is written last, which %s does not allow", out->name,
                            S_ISREG(out->existing.st_mode) ? "appending" : "a pipe");
    return true;
}

output *output_set_open(output_set *set, const char *name)
{
    if (!name || set->failed)
        return NULL;
    output *out = &set->files[set->count];
    const bool opened = output_open(out, set->opts, name);
    set->count += opened;
    set->failed = !opened || !check_distinct(set, out) || !check_seekable(out);
    return set->failed ? NULL : out;
}

bool output_set_has_standard(const output_set *set)
{
    for (int i = 0; i < set->count; i++)
        if (set->files[i].is_standard)
            return true;
    return false;
}

int output_set_close(output_set *set, int status)
{
    if (set->failed)
        status = STATUS_FAILED;
    /* All are finished first, since a reader that has left makes them all partial. */
    for (int i = 0; i < set->count; i++)
        status = output_finish(&set->files[i], status);
    if (set->has_folder)
        status = output_folder_close(&set->folder, status);
    for (int i = 0; i < set->count; i++)
        status = output_close(&set->files[i], status);
    return status;
}
