#include "app/output/changes.h"

#include "app/cli/interrupt.h"
#include "app/cli/report.h"
#include "app/output/staging.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct change {
    struct change *earlier;
    const char *old; /* where the file that had the name is now; empty if there was none */
    char path[];     /* followed by the text of `old` */
} change;

static change *latest;

static bool undo(const char *path, const char *old)
{
    if (old[0])
        return rename(old, path) == 0 || report_error("cannot restore %s from %s: %s", path, old, strerror(errno));
    remove(path);
    return true;
}

/* Takes note of a change that has been made, or else undoes it. */
static bool record(const char *path, const char *old)
{
    change *made = malloc(sizeof *made + strlen(path) + strlen(old) + 2);
    if (!made)
        return undo(path, old) && report_error("out of memory");
    char *after_path = stpcpy(made->path, path) + 1;
    made->old = memcpy(after_path, old, strlen(old) + 1);
    made->earlier = latest;
    latest = made;
    return true;
}

bool changes_remove(const char *path)
{
    interrupt_let_finish();
    struct stat file;
    if (lstat(path, &file) != 0)
        return errno == ENOENT || report_write_error(path, errno);
    if (S_ISDIR(file.st_mode))
        return report_write_error(path, EISDIR);
    pathname old = path_beside(path, STAGING_TEMPLATE);
    const int descriptor = mkstemp(old.text);
    if (descriptor < 0)
        return report_write_error(path, errno);
    close(descriptor);
    if (rename(path, old.text) == 0)
        return record(path, old.text);
    report_write_error(path, errno);
    unlink(old.text);
    return false;
}

bool changes_put(const char *staged, const char *path)
{
    interrupt_let_finish();
    /* An exchange leaves no moment without the file, but NFS, for one, has none. */
    struct stat file;
    if (lstat(path, &file) == 0 && !S_ISDIR(file.st_mode) &&
        renameat2(AT_FDCWD, staged, AT_FDCWD, path, RENAME_EXCHANGE) == 0)
        return record(path, staged);
    return changes_remove(path) && (rename(staged, path) == 0 ? record(path, "") : report_write_error(path, errno));
}

bool changes_make_folder(const char *path)
{
    interrupt_let_finish();
    if (mkdir(path, 0777) == 0)
        return record(path, "");
    return (errno == EEXIST && access(path_join(path, ".").text, X_OK) == 0) || report_write_error(path, errno);
}

void changes_settle(bool keep)
{
    bool restored = true;
    for (change *made; (made = latest); free(made)) {
        latest = made->earlier;
        if (!keep)
            restored &= undo(made->path, made->old);
        else if (made->old[0])
            unlink(made->old);
    }
    if (restored) /* or an earlier file may be among them */
        staging_clear();
}
