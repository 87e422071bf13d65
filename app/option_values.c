#include "app/option_values.h"

#include "app/report.h"
#include "siftcu.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_SECONDS 1e9
#define MAX_RATE 1e6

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

/* Reads digits with an optional fraction, and steps over them. Gives NaN if there are none. */
static double take_number(const char **text)
{
    char *end = NULL;
    const double number = strtod(*text, &end);
    const bool plain = end > *text && end == *text + strspn(*text, "0123456789.");
    *text = end;
    return plain ? number : NAN;
}

bool option_read_time(const char *name, const char *text, bool allows_zero, double *seconds)
{
    const char *rest = text;
    *seconds = take_number(&rest);
    for (int colons = 0; colons < 2 && *rest == ':'; colons++) {
        rest++;
        const double sixtieths = take_number(&rest);
        *seconds = sixtieths < 60 && *seconds == floor(*seconds) ? 60 * *seconds + sixtieths : NAN;
    }
    return (!*rest && *seconds <= MAX_SECONDS && (allows_zero || *seconds > 0)) ||
           report_error("--%s takes a time%s, in seconds or as [hh:]mm:ss, not '%s'", name,
                        allows_zero ? "" : " above 0", text);
}

bool option_read_rate(const char *name, const char *text, double *rate)
{
    const char *rest = text;
    *rate = take_number(&rest);
    if (*rest == '/') {
        rest++;
        *rate /= take_number(&rest);
    }
    return (!*rest && *rate >= 1 / MAX_RATE && *rate <= MAX_RATE) ||
           report_error("--%s takes frames a second, such as 30 or 30000/1001, not '%s'", name, text);
}

bool option_read_size(const char *name, const char *text, int *width, int *height)
{
    char *end = NULL;
    const long across = strtol(text, &end, 10), down = *end == 'x' ? strtol(end + 1, &end, 10) : 0;
    if (*end || across < 1 || down < 1 || across > SIFTCU_MAX_SIDE || down > SIFTCU_MAX_SIDE)
        return report_error("--%s takes a size such as 1280x720, not '%s'", name, text);
    *width = (int)across;
    *height = (int)down;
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
