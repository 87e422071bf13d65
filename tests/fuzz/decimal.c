/* The program's own writer of numbers, against printf. */
#include "app/output/decimal.h"
#include "tests/fuzz/target.h"

#include <inttypes.h>
#include <stdbool.h>
#include <string.h>

const fuzz_seed fuzz_seeds[] = {
    FUZZ_SEED("\x18\x2d\x44\x54\xfb\x21\x09\x40"), /* pi */
    FUZZ_SEED("\xfc\xa9\xf1\xd2\x4d\x62\x40\xbf"), /* -0.0005 */
    FUZZ_SEED("\xff\xff\xff\xff\xff\x3f\x8f\x40"), /* just under 1000 */
    FUZZ_SEED("\xff\xff\xff\xff\xff\xff\xff\xff"), {0},
};

/* printf rounds a tie to even, and writes -0. So either neighbour of the value may give the digits. */
static bool is_printed_as(const char *text, double value, int places)
{
    char wanted[32];
    snprintf(wanted, sizeof wanted, "%.*f,", places, value);
    const bool is_minus_zero = wanted[0] == '-' && strtod(wanted, NULL) == 0;
    return strcmp(text, wanted + is_minus_zero) == 0;
}

static void check_fixed(double value, int places)
{
    char text[DECIMAL_MAX_CHARS + 1];
    *decimal_fixed(text, value, places, ',') = '\0';
    const double slip = 1 + 1e-15;
    if (fabs(value) < 1e8) /* above this, a double holds too few places */
        FUZZ_REQUIRE(is_printed_as(text, value * slip, places) || is_printed_as(text, value / slip, places));
    else if (fabs(value) < 1e12)
        FUZZ_REQUIRE(fabs(strtod(text, NULL) - value) <= pow(10, -places) + 1e-15 * fabs(value));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    union {
        uint64_t whole;
        double real;
        float single;
    } number = {0};
    memcpy(&number, data, size < sizeof number ? size : sizeof number);

    char text[DECIMAL_MAX_CHARS + 1], wanted[sizeof text];
    *decimal_whole(text, number.whole, ',') = '\0';
    snprintf(wanted, sizeof wanted, "%" PRIu64 ",", number.whole);
    FUZZ_REQUIRE(strcmp(text, wanted) == 0);
    *decimal_byte(text, (uint8_t)number.whole, ',') = '\0';
    snprintf(wanted, sizeof wanted, "%d,", (uint8_t)number.whole);
    FUZZ_REQUIRE(strcmp(text, wanted) == 0);
    for (int places = 1; places <= 6; places++) {
        check_fixed(number.real, places);
        check_fixed(number.single, places);
    }
    return 0;
}
