#include "app/cli/spelling.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>
#include <sys/param.h>

enum { LONGEST_WORD = 32, LETTERS_FOR_A_SLIP = 3 };

/* The fewest letters to add, drop, change, or swap with a neighbour. */
static int count_slips(const char *typed, int typed_length, const char *name, int name_length)
{
    int slips[LONGEST_WORD + 1][LONGEST_WORD + 1] = {0};
    for (int i = 0; i <= typed_length; i++)
        for (int j = 0; j <= name_length; j++) {
            if (!i || !j) {
                slips[i][j] = i + j;
                continue;
            }
            const int changed = slips[i - 1][j - 1] + (tolower((unsigned char)typed[i - 1]) != name[j - 1]);
            slips[i][j] = MIN(changed, MIN(slips[i - 1][j], slips[i][j - 1]) + 1);
            if (i > 1 && j > 1 && typed[i - 1] == name[j - 2] && typed[i - 2] == name[j - 1])
                slips[i][j] = MIN(slips[i][j], slips[i - 2][j - 2] + 1);
        }
    return slips[typed_length][name_length];
}

void spelling_consider(spelling *guess, const char *name)
{
    const int typed_length = (int)strcspn(guess->typed, "="), name_length = (int)strlen(name);
    if (typed_length > LONGEST_WORD || name_length > LONGEST_WORD)
        return;
    const int slips = count_slips(guess->typed, typed_length, name, name_length);
    const bool begins_name = typed_length >= LETTERS_FOR_A_SLIP && strncmp(guess->typed, name, typed_length) == 0;
    if ((begins_name || slips <= name_length / LETTERS_FOR_A_SLIP) && (!guess->nearest || slips < guess->slips)) {
        guess->nearest = name;
        guess->slips = slips;
    }
}
