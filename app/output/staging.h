/* The hidden files and folders that results wait in until they are complete. Only the main thread makes them. */
#ifndef APP_OUTPUT_STAGING_H
#define APP_OUTPUT_STAGING_H

#include "app/output/paths.h"

#define STAGING_TEMPLATE ".siftcu-XXXXXX"

/* Makes a file beside `path`. Gives its descriptor, or -1 and errno. */
int staging_create_file(pathname *staged, const char *path);

/* Makes a folder for files inside `folder`, and that too if need be. On failure errno says why. */
bool staging_create_folder(pathname *staged, const char *folder);

/* Removes all that they still hold, and a new `folder` if that leaves it empty. A signal handler may call it. */
void staging_clear(void);

#endif
