#include "app/output/changes.h"

#include "app/cli/interrupt.h"
#include "app/cli/report.h"
#include "app/output/permissions.h"
#include "app/output/staging.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

typedef struct change {
    struct change *earlier;
    bool prunes;     /* nothing has been done yet to this folder */
    const char *old; /* where the file that had the name is now; empty if there was none */
    char path[];     /* followed by the text of `old` */
} change;

static change *latest;
static int locked_folder = -1;

static bool undo(const char *path, const char *old)
{
    if (!old[0])
        remove(path);
    else if (rename(old, path) != 0)
        return report_error("cannot restore %s from %s: %s", path, old, strerror(errno));
    return true;
}

static change *add_change(const char *path, const char *old)
{
    change *made = malloc(sizeof *made + strlen(path) + strlen(old) + 2);
    if (!made) {
        report_error("out of memory");
        return NULL;
    }
    char *after_path = stpcpy(made->path, path) + 1;
    made->old = memcpy(after_path, old, strlen(old) + 1);
    made->prunes = false;
    made->earlier = latest;
    latest = made;
    return made;
}

/* Takes note of a change that has been made, or else undoes it. */
static bool record(const char *path, const char *old)
{
    if (add_change(path, old))
        return true;
    undo(path, old);
    return false;
}

bool changes_prune_folder(const char *path)
{
    change *made = add_change(path, "");
    if (made)
        made->prunes = true;
    return made;
}

bool changes_remove(const char *path)
{
    interrupt_let_finish();
    struct stat file;
    if (lstat(path, &file) != 0) {
        if (errno == ENOENT)
            return true;
        return report_write_error(path, errno);
    }
    if (S_ISDIR(file.st_mode))
        return report_write_error(path, EISDIR);
    if (!permissions_check_writable(path))
        return false;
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
    struct stat file;
    if (lstat(path, &file) == 0 && !S_ISDIR(file.st_mode)) {
        if (!permissions_check_writable(path))
            return false;
        permissions_restrict(staged, path);
        /* An exchange leaves no moment without the file, but NFS, for one, has none. */
        if (renameat2(AT_FDCWD, staged, AT_FDCWD, path, RENAME_EXCHANGE) == 0)
            return record(path, staged);
    }
    if (!changes_remove(path))
        return false;
    if (rename(staged, path) != 0)
        return report_write_error(path, errno);
    return record(path, "");
}

bool changes_make_folder(const char *path, const char *model)
{
    if (mkdir(path, 0777) != 0) {
        if (errno == EEXIST && access(path_join(path, ".").text, X_OK) == 0)
            return true;
        return report_write_error(path, errno);
    }
    interrupt_let_finish();
    if (model)
        permissions_restrict(path, path_join(model, ".").text);
    return record(path, "");
}

void changes_lock_folder(const char *path)
{
    locked_folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    flock(locked_folder, LOCK_EX); /* some file systems have no locks */
}

void changes_settle(bool keep)
{
    bool restored = true;
    for (change *made; (made = latest); free(made)) {
        latest = made->earlier;
        if (!keep && !made->prunes)
            restored &= undo(made->path, made->old);
        else if (keep && made->prunes)
            rmdir(made->path);
        else if (made->old[0])
            unlink(made->old);
    }
    if (restored) /* or an earlier file may be among them */
        staging_clear();
    if (locked_folder >= 0)
        close(locked_folder);
    locked_folder = -1;
}
