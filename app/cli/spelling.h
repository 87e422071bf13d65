/* Finds the name that a mistyped word was meant to be. */
#ifndef APP_CLI_SPELLING_H
#define APP_CLI_SPELLING_H

typedef struct spelling {
    const char *typed;   /* it ends at any = */
    const char *nearest; /* NULL while no name is near enough */
    int edits;           /* from the nearest */
} spelling;

void spelling_consider(spelling *guess, const char *name);

#endif
