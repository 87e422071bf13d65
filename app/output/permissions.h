/* Who may read and write a file that takes the place of another, or is a copy of one. */
#ifndef APP_OUTPUT_PERMISSIONS_H
#define APP_OUTPUT_PERMISSIONS_H

#include <stdbool.h>

/* Fails, and says so, if there is a file at this path that is read-only. That holds for root too. */
bool permissions_check_writable(const char *path);

/* Gives `path` the owner, group, access list and mode of `model`, if there is one. Its owner keeps full use of it. */
void permissions_copy(const char *path, const char *model);

/* The same, but it gains no bit of mode that it lacks now. */
void permissions_restrict(const char *path, const char *model);

#endif
