/* Gives a target seeded changes of its seeds: 5000, or SIFTCU_FUZZ_RUNS. Given a folder, it writes the seeds there. */
#include "tests/fuzz/target.h"
#include "tests/support/random.h"

#include <limits.h>
#include <string.h>

#define DEFAULT_RUNS 5000
#define MOST_BYTES 4096
#define MOST_CHANGES 6

typedef struct input {
    uint8_t bytes[MOST_BYTES];
    size_t size;
} input;

static const fuzz_seed *random_seed(uint32_t *state)
{
    size_t count = 0;
    while (fuzz_seeds[count].bytes)
        count++;
    return &fuzz_seeds[random_below(state, count)];
}

/* Puts `count` bytes in place of the `removed` that start at `at`. */
static void splice(input *in, size_t at, size_t removed, const void *bytes, size_t count)
{
    if (at + removed > in->size || in->size - removed + count > MOST_BYTES)
        return;
    memmove(in->bytes + at + count, in->bytes + at + removed, in->size - at - removed);
    memcpy(in->bytes + at, bytes, count);
    in->size += count - removed;
}

static void change(input *in, uint32_t *state)
{
    static const uint8_t extremes[] = {0, 1, 0x7f, 0x80, 0xff};
    const size_t at = random_below(state, in->size + 1), rest = in->size - at;
    const fuzz_seed *other = random_seed(state);
    const size_t from = random_below(state, other->size);
    uint8_t run[8];
    switch (random_below(state, 4)) {
    case 0:
        run[0] = (uint8_t)random_bits(state);
        splice(in, at, 1, run, 1);
        break;
    case 1: {
        const size_t count = 1 + random_below(state, sizeof run);
        splice(in, at, count, memset(run, extremes[random_below(state, sizeof extremes)], count), count);
        break;
    }
    case 2:
        splice(in, at, random_below(state, rest + 1), "", 0);
        break;
    default:
        splice(in, at, 0, other->bytes + from, random_below(state, other->size - from + 1));
    }
}

/* The target gets a block of the exact size, so that a sanitizer sees a read past its end. */
static void run_once(uint32_t state)
{
    input in = {0};
    const fuzz_seed *seed = random_seed(&state);
    splice(&in, 0, 0, seed->bytes, seed->size);
    for (size_t changes = random_below(&state, MOST_CHANGES + 1); changes > 0; changes--)
        change(&in, &state);
    uint8_t *exact = malloc(in.size ? in.size : 1);
    FUZZ_REQUIRE(exact);
    LLVMFuzzerTestOneInput(memcpy(exact, in.bytes, in.size), in.size);
    free(exact);
}

static void write_seeds(const char *folder)
{
    for (int i = 0; fuzz_seeds[i].bytes; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/seed%d", folder, i);
        FILE *file = fopen(path, "wb");
        FUZZ_REQUIRE(file && fwrite(fuzz_seeds[i].bytes, 1, fuzz_seeds[i].size, file) == fuzz_seeds[i].size);
        FUZZ_REQUIRE(fclose(file) == 0);
    }
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        write_seeds(argv[1]);
        return 0;
    }
    const char *asked = getenv("SIFTCU_FUZZ_RUNS");
    const unsigned long runs = asked ? strtoul(asked, NULL, 10) : DEFAULT_RUNS;
    for (unsigned long run = 0; run < runs; run++)
        run_once((uint32_t)run);
    return 0;
}
