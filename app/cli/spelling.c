#include "app/cli/spelling.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>
#include <sys/param.h>

enum {
    LONGEST_WORD = 32,    /* longer than any command or option */
    LETTERS_PER_EDIT = 3, /* with more edits than one in so many letters, it is another word */
};

/* The fewest letters to add, drop, change, or swap with a neighbour. */
static int edit_distance(const char *typed, int typed_length, const char *name, int name_length)
{
    int edits[LONGEST_WORD + 1][LONGEST_WORD + 1] = {0};
    for (int i = 0; i <= typed_length; i++)
        for (int j = 0; j <= name_length; j++) {
            if (!i || !j) {
                edits[i][j] = i + j;
                continue;
            }
            const int changed = edits[i - 1][j - 1] + (tolower((unsigned char)typed[i - 1]) != name[j - 1]);
            edits[i][j] = MIN(changed, MIN(edits[i - 1][j], edits[i][j - 1]) + 1);
            if (i > 1 && j > 1 && typed[i - 1] == name[j - 2] && typed[i - 2] == name[j - 1])
                edits[i][j] = MIN(edits[i][j], edits[i - 2][j - 2] + 1);
        }
    return edits[typed_length][name_length];
}

void spelling_consider(spelling *guess, const char *name)
{
    const int typed_length = (int)strcspn(guess->typed, "="), name_length = (int)strlen(name);
    if (typed_length > LONGEST_WORD || name_length > LONGEST_WORD)
        return;
    const int edits = edit_distance(guess->typed, typed_length, name, name_length);
    const bool begins_name = typed_length >= LETTERS_PER_EDIT && strncmp(guess->typed, name, typed_length) == 0;
    if ((begins_name || edits <= name_length / LETTERS_PER_EDIT) && (!guess->nearest || edits < guess->edits)) {
        guess->nearest = name;
        guess->edits = edits;
    }
}
