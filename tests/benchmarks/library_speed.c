/* Times matching by the size of the sets, and extraction on awkward pictures, and prints two tables in Markdown.
 * Inputs and results stay on the device. Each time is a median by the host's clock. */
#include "app/bench/quantile.h"
#include "tests/benchmarks/timing.h"
#include "tests/support/picture.h"
#include "tests/support/scratch.h"
#include "video/clock.h"

#include <stdio.h>

enum { RUNS = 61 };

static double time_matching(siftcu_context *context, siftcu_matcher *matcher, int count)
{
    uint8_t *descriptors = upload_picture(context, noise_picture(SIFTCU_DESCRIPTOR_BYTES, 2 * count, 0, 80, 1));
    const siftcu_features queries = {sizeof queries, SIFTCU_MEMORY_DEVICE, count, NULL, descriptors, NULL};
    siftcu_features candidates = queries;
    candidates.descriptors += (size_t)count * SIFTCU_DESCRIPTOR_BYTES;
    double times[RUNS];
    for (int run = 0; run < RUNS; run++) {
        const siftcu_match *matches;
        const double start = clock_seconds();
        check(siftcu_match_features(matcher, &queries, &candidates, &matches, &failure));
        times[run] = 1e3 * (clock_seconds() - start);
    }
    siftcu_free(context, SIFTCU_MEMORY_DEVICE, descriptors);
    return bench_quantile(times, RUNS, 0.5);
}

static void print_matching(siftcu_context *context)
{
    siftcu_matcher_params params = SIFTCU_MATCHER_DEFAULTS;
    params.results = SIFTCU_MEMORY_DEVICE;
    siftcu_matcher *matcher;
    check(siftcu_matcher_create(&matcher, context, &params, &failure));
    printf("| Descriptors a side | Matching, ms |\n|--:|--:|\n");
    for (int count = 2048; count <= 32768; count *= 2)
        printf("| %d | %.3f |\n", count, time_matching(context, matcher, count));
    siftcu_matcher_destroy(matcher);
}

static void print_picture(siftcu_context *context, const char *name, picture source)
{
    const extraction_cost cost = time_extraction(context, source, 4000, RUNS);
    printf("| %s | %dx%d | %d | %.3f |\n", name, source.width, source.height, cost.features, cost.ms);
}

static void print_extraction(siftcu_context *context)
{
    printf("| Picture | Size | Features | Extraction, ms |\n|---|---|--:|--:|\n");
    print_picture(context, "Texture", texture_picture(321, 241, 1));
    print_picture(context, "Texture", texture_picture(1921, 1081, 1));
    print_picture(context, "Nearly blank", noise_picture(1920, 1080, 20, 21, 1));
    print_picture(context, "Noise", noise_picture(1920, 1080, 0, 255, 1));
    print_picture(context, "Noise", noise_picture(7680, 4320, 0, 255, 1));
    print_picture(context, "Identical dots", dot_picture(1920, 1080, 8));
}

int main(void)
{
    siftcu_context *context;
    check(siftcu_context_create(&context, NULL, &failure));
    printf("On %s\n\n", siftcu_context_describe(context)->name);
    print_matching(context);
    printf("\n");
    print_extraction(context);
    siftcu_context_destroy(context);
    scratch_release();
    return EXIT_SUCCESS;
}
