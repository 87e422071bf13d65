/* Numbers as text, many times faster than printf. Each function writes a number and the character `after`, and
 * returns the new end. */
#ifndef APP_OUTPUT_DECIMAL_H
#define APP_OUTPUT_DECIMAL_H

#include <math.h>
#include <stdint.h>
#include <string.h>

/* The most that any one call writes. */
#define DECIMAL_MAX_CHARS 24

/* The last `width` digits of `value`, ending just before `end`. Two at a time take half the divisions. */
static inline void decimal_fill(char *end, uint64_t value, int width)
{
    static const char pairs[] = "00010203040506070809101112131415161718192021222324252627282930313233343536373839"
                                "40414243444546474849505152535455565758596061626364656667686970717273747576777879"
                                "8081828384858687888990919293949596979899";
    for (; width >= 2; width -= 2, value /= 100) {
        end -= 2;
        memcpy(end, &pairs[2 * (value % 100)], 2);
    }
    if (width)
        end[-1] = (char)('0' + value % 10);
}

static inline char *decimal_whole(char *text, uint64_t value, char after)
{
    int width = 1;
    for (uint64_t power = 10; width < 20 && value >= power; power *= 10)
        width++;
    decimal_fill(text + width, value, width);
    text[width] = after;
    return text + width + 1;
}

/* With 1 to 6 places. Magnitudes stop at 10^12. */
static inline char *decimal_fixed(char *text, double value, int places, char after)
{
    static const uint32_t units[] = {1, 10, 100, 1000, 10000, 100000, 1000000};
    const double magnitude = fabs(value) < 1e12 ? fabs(value) : 1e12;
    const uint64_t scaled = (uint64_t)(int64_t)(2 * magnitude * units[places] + 1) / 2;
    *text = '-';
    text += value < 0 && scaled > 0;
    text = decimal_whole(text, scaled / units[places], '.') + places;
    decimal_fill(text, scaled % units[places], places);
    *text = after;
    return text + 1;
}

/* Free of branches, since a descriptor's lengths are unpredictable. */
static inline char *decimal_byte(char *text, uint8_t value, char after)
{
    *text = (char)('0' + value / 100);
    text += value >= 100;
    *text = (char)('0' + value / 10 % 10);
    text += value >= 10;
    text[0] = (char)('0' + value % 10);
    text[1] = after;
    return text + 2;
}

#endif
