#include "app/output/permissions.h"

#include "app/cli/report.h"

#include <errno.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#define ACCESS_LIST "system.posix_acl_access"

bool permissions_check_writable(const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return true;
    if (access(path, W_OK) != 0)
        return report_write_error(path, errno);
    if (!(file.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)))
        return report_write_error(path, EACCES);
    return true;
}

static bool copy_access_list(const char *path, const char *model)
{
    char list[XATTR_SIZE_MAX];
    const ssize_t bytes = getxattr(model, ACCESS_LIST, list, sizeof list);
    if (bytes > 0)
        return setxattr(path, ACCESS_LIST, list, bytes, 0) == 0;
    removexattr(path, ACCESS_LIST); /* which it may have from its folder */
    return true;
}

static void inherit(const char *path, const char *model, bool may_gain)
{
    struct stat file, wanted;
    if (stat(model, &wanted) != 0 || stat(path, &file) != 0)
        return;
    mode_t mode = wanted.st_mode & (may_gain ? ACCESSPERMS : file.st_mode & ACCESSPERMS);
    /* The group's bits would then be for other people, who get no more than everyone does. */
    if (chown(path, -1, wanted.st_gid) != 0 || !copy_access_list(path, model))
        mode &= ~S_IRWXG | (mode & S_IRWXO) << 3;
    chmod(path, mode | (file.st_mode & (S_IRWXU | S_ISGID))); /* some file systems have no modes */
    (void)!chown(path, wanted.st_uid, -1);                    /* only root can */
}

void permissions_copy(const char *path, const char *model)
{
    inherit(path, model, true);
}

void permissions_restrict(const char *path, const char *model)
{
    inherit(path, model, false);
}
