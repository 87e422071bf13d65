#include "tests/benchmarks/pgm.h"

#include <vl/pgm.h>

picture read_pgm(const char *path)
{
    picture read = {0};
    FILE *file = fopen(path, "rbe");
    if (!file)
        return read;
    VlPgmImage head;
    if (!vl_pgm_extract_head(file, &head) && head.is_raw && head.max_value == UINT8_MAX &&
        head.width <= SIFTCU_MAX_SIDE && head.height <= SIFTCU_MAX_SIDE &&
        head.width * head.height <= SIFTCU_MAX_PIXELS) {
        read = flat_picture((int)head.width, (int)head.height, 0);
        if (vl_pgm_extract_data(file, &head, read.pixels))
            read.pixels = NULL;
    }
    fclose(file);
    return read;
}
