#include "app/output/results_folder.h"

#include "app/cli/report.h"
#include "app/output/changes.h"
#include "app/output/guard.h"

#include <errno.h>
#include <stdlib.h>

bool results_may_replace(const options *opts, char *const *names, int count, bool replacing)
{
    struct stat *files = calloc(count + 1, sizeof *files);
    if (!files)
        return report_error("out of memory");
    for (int i = 0; i < count; i++)
        if (stat(names[i], &files[i]) != 0)
            files[i].st_mode = 0;
    bool may = guard_inputs(opts, (const char *const *)names, files, count);
    for (int i = 0; may && i < count; i++) {
        if (files[i].st_mode && !S_ISREG(files[i].st_mode))
            may = report_error("%s is not a file", names[i]);
        else if (files[i].st_mode && !replacing)
            may = report_error("%s exists; --overwrite replaces earlier results", names[i]);
    }
    free(files);
    return may;
}

static bool publish_as_partial(const options *opts, results_publisher *publish, const void *results)
{
    pathname real;
    if (!realpath(opts->output, real.text))
        return report_write_error(opts->output, errno);
    const pathname partial = path_partial(real.text, false);
    if (!changes_make_folder(partial.text, real.text) || !publish(results, partial.text, true))
        return false;
    report_partial_results(partial.text);
    return true;
}

int results_close(const options *opts, results_publisher *publish, const void *results, int status)
{
    if (status == STATUS_FAILED)
        return status;
    if (status > STATUS_SIGNAL)
        return publish_as_partial(opts, publish, results) ? status : STATUS_FAILED;
    return publish(results, opts->output, opts->overwrite) ? status : STATUS_FAILED;
}
