/* Saves the user's choices, and what was seen of them, in the working folder. */
#ifndef APP_COMMANDS_PLAY_EDITING_SAVING_H
#define APP_COMMANDS_PLAY_EDITING_SAVING_H

#include "app/commands/play/editing/editor.h"

typedef struct saved_name {
    char stem[32]; /* such as siftcu-0001, with which each file's name begins */
} saved_name;

/* Writes the frames that have been shown, as far as they have been followed. It replaces no file. It reports each
 * file, and a failure. */
bool editor_save(editor *edit, saved_name *name);

/* For when the program ends: saves any edits, or failing that prints them. Gives false if it could not save. */
bool editor_rescue(editor *edit);

#endif
