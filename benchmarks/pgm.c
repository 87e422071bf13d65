/* VLFeat has a reader, but that of 0.9.21 refuses ordinary files. */
#include "benchmarks/pgm.h"

#include <ctype.h>
#include <stdio.h>

/* A number of the header and the space that ends it. Gives 0 if there is none, or if it is past any side's limit. */
static int read_number(FILE *file)
{
    int c = getc(file);
    for (bool comment = false; c != EOF && (comment || c == '#' || isspace(c)); c = getc(file))
        comment = c == '#' || (comment && c != '\n');
    int number = 0;
    for (; isdigit(c) && number <= SIFTCU_MAX_SIDE; c = getc(file))
        number = 10 * number + c - '0';
    return isspace(c) && number <= SIFTCU_MAX_SIDE ? number : 0;
}

static picture read_contents(FILE *file)
{
    const picture none = {0};
    if (getc(file) != 'P' || read_number(file) != 5)
        return none;
    const int width = read_number(file), height = read_number(file), pixels = width * height;
    if (read_number(file) != UINT8_MAX || !pixels || pixels > SIFTCU_MAX_PIXELS)
        return none;
    const picture read = flat_picture(width, height, 0);
    return fread(read.pixels, pixels, 1, file) ? read : none;
}

picture read_pgm(const char *path)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return (picture){0};
    const picture read = read_contents(file);
    fclose(file);
    return read;
}
