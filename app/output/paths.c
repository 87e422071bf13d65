#include "app/output/paths.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define PARTIAL ".partial"

/* The text up to `end`, and two more. */
static pathname splice(const char *text, const char *end, const char *middle, const char *last)
{
    pathname whole;
    if (snprintf(whole.text, sizeof whole.text, "%.*s%s%s", (int)(end - text), text, middle, last) < 0)
        whole.text[0] = '\0';
    return whole;
}

pathname path_join(const char *folder, const char *name)
{
    const char *end = strchr(folder, '\0');
    return splice(folder, end, end[-1] == '/' ? "" : "/", name);
}

pathname path_beside(const char *path, const char *name)
{
    return splice(path, basename(path), "", name);
}

pathname path_partial(const char *path, bool has_extension)
{
    const char *name = basename(path), *dot = strrchr(name, '.');
    const int most = NAME_MAX - (int)strlen(PARTIAL);
    const char *extension = has_extension && dot && (int)strlen(dot) < most ? dot : strchr(name, '\0');
    return splice(path, name + MIN(extension - name, most - (int)strlen(extension)), PARTIAL, extension);
}

bool path_look_up(const char *path, int standard_stream, struct stat *file)
{
    return (strcmp(path, "-") == 0 ? fstat(standard_stream, file) : stat(path, file)) == 0;
}

int path_descriptor(const char *path)
{
    pathname link = path_beside(path, basename(path));
    for (int links = 0; links < MAXSYMLINKS; links++) {
        pathname target = {""};
        if (readlink(link.text, target.text, PATH_MAX) < 0)
            break;
        if (path_is_same(path_beside(link.text, ".").text, "/proc/self/fd"))
            return (int)strtol(basename(link.text), NULL, 10);
        link = target.text[0] == '/' ? target : path_beside(link.text, target.text);
    }
    return -1;
}

bool path_is_same(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && is_same_file(&first, &second);
}
