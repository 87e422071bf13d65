#include "app/output_set.h"

#include "app/report.h"

#include <string.h>

output_folder *output_set_open_folder(output_set *set, const char *name)
{
    if (!name || set->failed)
        return NULL;
    set->has_folder = output_folder_open(&set->folder, name);
    set->failed = !set->has_folder;
    return set->failed ? NULL : &set->folder;
}

static bool check_distinct(const output_set *set, const output *out)
{
    for (const output *other = set->files; other < out; other++)
        if (output_is_same(other, out) && strcmp(out->name, "/dev/null") != 0)
            return report_error("two outputs would both go to %s", out->is_standard ? "standard output" : out->name);
    return true;
}

output *output_set_open(output_set *set, const char *name)
{
    if (!name || set->failed)
        return NULL;
    output *out = &set->files[set->count];
    const bool opened = output_open(out, set->opts, name);
    set->count += opened;
    set->failed = !opened || !check_distinct(set, out);
    return set->failed ? NULL : out;
}

bool output_set_has_standard(const output_set *set)
{
    for (int i = 0; i < set->count; i++)
        if (set->files[i].is_standard)
            return true;
    return false;
}

int output_set_finish(output_set *set, int status)
{
    if (set->failed)
        status = STATUS_FAILED;
    for (int i = 0; i < set->count; i++)
        status = output_finish(&set->files[i], status);
    return set->has_folder ? output_finish(&set->folder.current, status) : status;
}

int output_set_close(output_set *set, int status)
{
    status = output_set_finish(set, status);
    for (int i = 0; i < set->count; i++)
        status = output_close(&set->files[i], status);
    /* Last, so that a new folder is empty again after a failure. */
    return set->has_folder ? output_folder_close(&set->folder, status) : status;
}
