/* What a run does to the user's folders, kept so that a failure at any later point can undo it all. From the first
 * change on, no signal ends the program. Failures are reported. For the main thread only. */
#ifndef APP_OUTPUT_CHANGES_H
#define APP_OUTPUT_CHANGES_H

#include <stdbool.h>

/* Gives a staged file its name, in place of any file that has it. */
bool changes_put(const char *staged, const char *path);

/* These succeed if it is so already. */
bool changes_remove(const char *path);
bool changes_make_folder(const char *path);

/* Makes the changes final or undoes them, and clears what is still staged. main() calls it last. */
void changes_settle(bool keep);

#endif
