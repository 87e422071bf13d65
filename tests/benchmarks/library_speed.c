/* Times matching by the size of the sets, and extraction on awkward pictures, and prints two tables in Markdown.
 * Inputs and results stay on the device. Each time is a median by the host's clock. */
#include "tests/benchmarks/check.h"
#include "tests/support/feature_set.h"
#include "tests/support/picture.h"
#include "tests/support/scratch.h"
#include "video/clock.h"

#include <stdio.h>

enum { RUNS = 61 };

static void *upload(siftcu_context *context, picture source)
{
    const size_t bytes = (size_t)source.width * source.height;
    void *copy;
    check(siftcu_alloc(context, SIFTCU_MEMORY_DEVICE, bytes, &copy, &failure));
    check(siftcu_copy(context, copy, source.pixels, bytes, &failure));
    return copy;
}

static float time_matching(siftcu_context *context, siftcu_matcher *matcher, int count)
{
    uint8_t *descriptors = upload(context, noise_picture(SIFTCU_DESCRIPTOR_BYTES, 2 * count, 0, 80, 1));
    const siftcu_features queries = {sizeof queries, SIFTCU_MEMORY_DEVICE, count, NULL, descriptors, NULL};
    siftcu_features candidates = queries;
    candidates.descriptors += (size_t)count * SIFTCU_DESCRIPTOR_BYTES;
    float times[RUNS];
    for (int run = 0; run < RUNS; run++) {
        const siftcu_match *matches;
        const double start = clock_seconds();
        check(siftcu_match_features(matcher, &queries, &candidates, &matches, &failure));
        times[run] = (float)(1e3 * (clock_seconds() - start));
    }
    siftcu_free(context, SIFTCU_MEMORY_DEVICE, descriptors);
    return quantile(times, RUNS, 0.5f);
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

static void print_picture(siftcu_context *context, siftcu_extractor *extractor, const char *name, picture source)
{
    void *pixels = upload(context, source);
    siftcu_image image = picture_image(source);
    image.pixels = pixels;
    image.memory = SIFTCU_MEMORY_DEVICE;
    const siftcu_features *features = NULL;
    float times[RUNS];
    for (int run = 0; run < RUNS; run++) {
        const double start = clock_seconds();
        check(siftcu_extract(extractor, &image, &features, &failure));
        times[run] = (float)(1e3 * (clock_seconds() - start));
    }
    printf("| %s | %dx%d | %d | %.3f |\n", name, source.width, source.height, features->count,
           quantile(times, RUNS, 0.5f));
    siftcu_free(context, SIFTCU_MEMORY_DEVICE, pixels);
}

static void print_extraction(siftcu_context *context)
{
    siftcu_extractor_params params = SIFTCU_EXTRACTOR_DEFAULTS;
    params.results = SIFTCU_MEMORY_DEVICE;
    siftcu_extractor *extractor;
    check(siftcu_extractor_create(&extractor, context, &params, &failure));
    printf("| Picture | Size | Features | Extraction, ms |\n|---|---|--:|--:|\n");
    print_picture(context, extractor, "Texture", texture_picture(321, 241, 1));
    print_picture(context, extractor, "Texture", texture_picture(1921, 1081, 1));
    print_picture(context, extractor, "Nearly blank", noise_picture(1920, 1080, 20, 21, 1));
    print_picture(context, extractor, "Noise", noise_picture(1920, 1080, 0, 255, 1));
    print_picture(context, extractor, "Noise", noise_picture(7680, 4320, 0, 255, 1));
    print_picture(context, extractor, "Identical dots", dot_picture(1920, 1080, 8));
    siftcu_extractor_destroy(extractor);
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
