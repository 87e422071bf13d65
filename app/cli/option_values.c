#include "app/cli/option_values.h"

#include "app/cli/report.h"
#include "siftcu.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_SECONDS 1e9 /* 30 years, which still fits in 64 bits as nanoseconds */
#define MAX_RATE 1e6    /* times are written in microseconds */
#define MAX_LEVEL 1e30  /* beyond which a float marks missing data */
#define MAX_CORNER 1e6  /* pixels from the origin: a corner may lie outside the picture */
#define WHOLE "0123456789"
#define FRACTION WHOLE "."
#define SCIENTIFIC FRACTION "eE+-"

/* Reads a number that begins with a digit or a point, and has only the given characters, and steps over it. Gives NaN
 * for anything else that strtod() would take: spaces, signs, hexadecimal, inf. */
static double take(const char **text, const char *characters)
{
    char *end = NULL;
    const double number = strtod(*text, &end);
    const bool plain = end > *text && strchr(FRACTION, **text) && end <= *text + strspn(*text, characters);
    *text = end;
    return plain ? number : NAN;
}

static double take_signed(const char **text)
{
    const bool negative = **text == '-';
    *text += negative;
    const double size = take(text, SCIENTIFIC);
    return negative ? -size : size;
}

static bool take_whole(const char *text, int least, int most, int *value)
{
    const double number = take(&text, WHOLE);
    if (*text || !(number >= least && number <= most))
        return false;
    *value = (int)number;
    return true;
}

bool option_read_whole(const char *name, const char *text, int least, int most, int *value)
{
    if (!take_whole(text, least, most, value))
        return report_error("--%s takes a whole number from %d to %d, not '%s'", name, least, most, text);
    return true;
}

bool option_read_whole_or_all(const char *name, const char *text, int least, int most, int *value)
{
    *value = INT_MAX;
    if (strcmp(text, "all") != 0 && !take_whole(text, least, most, value))
        return report_error("--%s takes a whole number from %d to %d, or all, not '%s'", name, least, most, text);
    return true;
}

bool option_read_real(const char *name, const char *text, float least, bool closed, float most, float *value)
{
    const char *rest = text;
    const double number = take(&rest, SCIENTIFIC);
    if (*rest || !(number <= most && (closed ? number >= least : (float)number > least)))
        return report_error("--%s takes a number %s %.7g, up to %.7g, not '%s'", name, closed ? "from" : "above", least,
                            most, text);
    *value = (float)number;
    return true;
}

bool option_read_level(const char *name, const char *text, video_level *level)
{
    const char *rest = text;
    const double value = take_signed(&rest);
    if (*rest || !(fabs(value) <= MAX_LEVEL))
        return report_error("--%s takes a sample value, such as 4095 or -0.5, not '%s'", name, text);
    *level = (video_level){.given = true, .value = (float)value};
    return true;
}

bool option_read_time(const char *name, const char *text, bool allows_zero, double *seconds)
{
    const char *rest = text;
    *seconds = take(&rest, FRACTION);
    for (int colons = 0; colons < 2 && *rest == ':'; colons++) {
        rest++;
        const double sixtieths = take(&rest, FRACTION);
        *seconds = sixtieths < 60 && *seconds == floor(*seconds) ? 60 * *seconds + sixtieths : NAN;
    }
    if (!*rest && *seconds <= MAX_SECONDS && (allows_zero || *seconds > 0))
        return true;
    return report_error("--%s takes a time%s, in seconds or as [hh:]mm:ss, not '%s'", name,
                        allows_zero ? "" : " above 0", text);
}

bool option_read_rate(const char *name, const char *text, double *rate)
{
    const char *rest = text;
    *rate = take(&rest, FRACTION);
    if (*rest == '/') {
        rest++;
        *rate /= take(&rest, FRACTION);
    }
    if (!*rest && *rate >= 1 / MAX_RATE && *rate <= MAX_RATE)
        return true;
    return report_error("--%s takes frames a second, such as 30 or 30000/1001, not '%s'", name, text);
}

bool option_read_size(const char *name, const char *text, video_camera_mode *mode)
{
    const char *rest = text;
    const double across = take(&rest, WHOLE);
    const bool has_cross = *rest == 'x';
    rest += has_cross;
    const double down = take(&rest, WHOLE);
    if (!has_cross || *rest || !(across >= 1 && down >= 1 && across <= SIFTCU_MAX_SIDE && down <= SIFTCU_MAX_SIDE))
        return report_error("--%s takes a size such as 1280x720, not '%s'", name, text);
    mode->width = (int)across;
    mode->height = (int)down;
    return true;
}

static bool take_corners(const char *text, float corners[8])
{
    for (int i = 0; i < 8; i++) {
        text += strspn(text, " ");
        const double coordinate = take_signed(&text);
        if (!(fabs(coordinate) <= MAX_CORNER) || *text++ != (i < 7 ? ',' : '\0'))
            return false;
        corners[i] = (float)coordinate;
    }
    return true;
}

bool option_read_region(const char *name, const char *text, int64_t *frame, float corners[8])
{
    const char *rest = text, *colon = strchr(text, ':');
    const double number = colon ? take(&rest, WHOLE) : 0;
    if (!(number <= INT_MAX) || (colon && rest != colon) || !take_corners(colon ? colon + 1 : text, corners))
        return report_error("--%s takes four corners, as [FRAME:]X1,Y1,X2,Y2,X3,Y3,X4,Y4, not '%s'", name, text);
    *frame = (int64_t)number;
    return true;
}

/* The position of `text` among words such as "one|two", or -1. */
static int find_word(const char *text, const char *words, int (*compare)(const char *, const char *, size_t))
{
    for (int i = 0; *words; i++) {
        const size_t length = strcspn(words, "|");
        if (length == strlen(text) && compare(words, text, length) == 0)
            return i;
        words += length + (words[length] == '|');
    }
    return -1;
}

bool option_read_choice(const char *name, const char *text, const char *choices, int *position)
{
    *position = find_word(text, choices, strncmp);
    if (*position < 0)
        return report_error("--%s takes %s, not '%s'", name, choices, text);
    return true;
}

bool option_has_extension(const char *name, const char *extensions)
{
    const char *dot = name ? strrchr(name, '.') : NULL;
    return dot && find_word(dot, extensions, strncasecmp) >= 0;
}
