/* For LD_PRELOAD: files with the name in BUSY cannot be renamed or replaced, as if they were mounted. With EXCHANGE=no
 * the file system cannot exchange two names, like NFS. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int is_set_to(const char *variable, const char *value)
{
    const char *setting = getenv(variable);
    return setting && strcmp(setting, value) == 0;
}

int renameat2(int from_folder, const char *from, int to_folder, const char *to, unsigned flags)
{
    if (is_set_to("BUSY", basename(from)) || is_set_to("BUSY", basename(to)))
        errno = EBUSY;
    else if (flags && is_set_to("EXCHANGE", "no"))
        errno = EINVAL;
    else
        return (int)syscall(SYS_renameat2, from_folder, from, to_folder, to, flags);
    return -1;
}

int rename(const char *from, const char *to)
{
    return renameat2(AT_FDCWD, from, AT_FDCWD, to, 0);
}
