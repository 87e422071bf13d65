/* For LD_PRELOAD: a network disk that tells it is full only when an output is closed. */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int fclose(FILE *file)
{
    char link[32], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", fileno(file));
    const int is_output = readlink(link, path, sizeof path - 1) > 0 && strstr(path, "/.siftcu-");
    const int result = ((int (*)(FILE *))dlsym(RTLD_NEXT, "fclose"))(file);
    if (!is_output)
        return result;
    errno = ENOSPC;
    return EOF;
}
