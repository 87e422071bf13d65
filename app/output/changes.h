/* What a run does to the user's folders, kept so that a failure at any later point can undo it all. From the first
 * change on, no signal ends the program. Failures are reported. For the main thread only. */
#ifndef APP_OUTPUT_CHANGES_H
#define APP_OUTPUT_CHANGES_H

#include <stdbool.h>

/* Gives a staged file its name, in place of any file that has it, and no more readers than that one had. */
bool changes_put(const char *staged, const char *path);

/* Succeeds if there is no such file. Like changes_put(), it refuses one that is read-only. */
bool changes_remove(const char *path);

/* Succeeds if it exists. A new one is no more readable than `model`, if that is a folder; it may be NULL. */
bool changes_make_folder(const char *path, const char *model);

/* Has the folder removed in the end, if the changes that follow leave it empty. */
bool changes_prune_folder(const char *path);

/* Waits until no other run is changing the folder, and keeps them out until the changes are settled. Once a run. */
void changes_lock_folder(const char *path);

/* Makes the changes final or undoes them, and clears what is still staged. main() calls it last. */
void changes_settle(bool keep);

#endif
