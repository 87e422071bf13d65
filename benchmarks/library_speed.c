/* Times matching by the size of the sets, fitting by the share of right pairs, and extraction on awkward pictures, and
 * prints tables in Markdown. Pictures and descriptors stay on the device. Each time is a median by the host's clock. */
#include "app/commands/bench/quantile.h"
#include "benchmarks/timing.h"
#include "tests/support/picture.h"
#include "tests/support/random.h"
#include "tests/support/scratch.h"
#include "video/clock.h"

#include <stdio.h>

enum { RUNS = 61, PAIRS = 2000 };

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

/* Right pairs move to the side: all alike for a homography, and each by its depth for a fundamental matrix. */
static double time_fitting(siftcu_fitter *fitter, siftcu_model model, int percent_right)
{
    static siftcu_pair pairs[PAIRS];
    uint32_t seed = 1;
    for (int i = 0; i < PAIRS; i++) {
        const float x = random_between(&seed, 0.0f, 1920.0f), y = random_between(&seed, 0.0f, 1080.0f);
        const float shift = random_between(&seed, 50.0f, model == SIFTCU_MODEL_HOMOGRAPHY ? 51.0f : 150.0f);
        const float miss = i % 100 < percent_right ? 0.5f : 500.0f;
        pairs[i] = (siftcu_pair){x, y, x + shift, y + random_between(&seed, -miss, miss)};
    }
    siftcu_fit_params params = SIFTCU_FIT_DEFAULTS;
    params.model = model;
    double times[RUNS];
    for (int run = 0; run < RUNS; run++) {
        const siftcu_fitted *fitted;
        const double start = clock_seconds();
        check(siftcu_fitter_fit_pairs(fitter, &params, pairs, PAIRS, &fitted, &failure));
        times[run] = 1e3 * (clock_seconds() - start);
    }
    return bench_quantile(times, RUNS, 0.5);
}

static void print_fitting(siftcu_context *context)
{
    siftcu_fitter *fitter;
    check(siftcu_fitter_create(&fitter, context, NULL, &failure));
    printf("| Right pairs of %d | Homography, ms | Fundamental matrix, ms |\n|--:|--:|--:|\n", PAIRS);
    for (int percent = 90; percent >= 30; percent -= 30)
        printf("| %d%% | %.3f | %.3f |\n", percent, time_fitting(fitter, SIFTCU_MODEL_HOMOGRAPHY, percent),
               time_fitting(fitter, SIFTCU_MODEL_FUNDAMENTAL, percent));
    siftcu_fitter_destroy(fitter);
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
    print_fitting(context);
    printf("\n");
    print_extraction(context);
    siftcu_context_destroy(context);
    scratch_release();
    return EXIT_SUCCESS;
}
