#include "app/option_values.h"

#include "app/report.h"

#include <stdlib.h>
#include <string.h>

bool option_read_whole(const char *name, const char *text, int least, int most, int *value)
{
    char *end = NULL;
    const long long number = strtoll(text, &end, 10);
    if (end == text || *end || number < least || number > most)
        return report_error("--%s takes a whole number from %d to %d, not '%s'", name, least, most, text);
    *value = (int)number;
    return true;
}

bool option_read_real(const char *name, const char *text, float least, bool closed, float most, float *value)
{
    char *end = NULL;
    const float number = strtof(text, &end);
    const bool in_range = (closed ? number >= least : number > least) && number <= most; /* false for NaN */
    if (end == text || *end || !in_range)
        return report_error("--%s takes a number %s %g, up to %g, not '%s'", name, closed ? "from" : "above", least,
                            most, text);
    *value = number;
    return true;
}

bool option_read_choice(const char *name, const char *text, const char *choices, int *position)
{
    const char *choice = choices;
    for (int i = 0; *choice; i++) {
        const size_t length = strcspn(choice, "|");
        if (length == strlen(text) && strncmp(choice, text, length) == 0) {
            *position = i;
            return true;
        }
        choice += length + (choice[length] == '|');
    }
    return report_error("--%s takes %s, not '%s'", name, choices, text);
}

bool option_has_extension(const char *name, const char *extension)
{
    const char *dot = strrchr(name, '.');
    return dot && strcasecmp(dot, extension) == 0;
}
