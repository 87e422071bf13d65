/* Repeats the experiment of the SiftCU paper, with serial VLFeat in the place of its ancestor SIFT++, and prints the
 * two tables in Markdown. Both sides double the image and keep every classic feature above the same contrast. */
#include "benchmarks/check.h"
#include "benchmarks/pgm.h"
#include "core/maths.h"
#include "tests/support/feature_set.h"
#include "tests/support/scratch.h"
#include "tests/support/vlfeat.h"

#include <stdio.h>
#include <stdlib.h>

enum { VLFEAT_RUNS = 3, SIFTCU_RUNS = 15, EXIT_USAGE = 2 };

static const float contrast = 0.04f / 3 / 2; /* SIFT++'s default */
static const float ratio = 0.6f;
static const float mismatch_pixels = 3.0f;

static const int paper_sizes[][2] = {{549, 800}, {678, 1024}, {1400, 1000}, {1600, 1200}};
static const motion motions[] = {{0.3f, 1.0f, {20.5f, -11.25f}}, {-0.8f, 0.6f, {0, 0}}, {2.5f, 1.5f, {0, 0}}};

typedef struct rig {
    siftcu_context *context;
    siftcu_extractor *extractors[2];
    siftcu_matcher *matcher;
} rig;

static rig open_rig(siftcu_backend backend)
{
    rig made;
    siftcu_context_params context = SIFTCU_CONTEXT_DEFAULTS;
    context.backend = backend;
    check(siftcu_context_create(&made.context, &context, &failure));
    siftcu_extractor_params extraction = params_like_vlfeat(contrast);
    extraction.time_stages = true;
    for (int i = 0; i < 2; i++)
        check(siftcu_extractor_create(&made.extractors[i], made.context, &extraction, &failure));
    const siftcu_matcher_params matching = {sizeof matching, ratio, false, SIFTCU_MEMORY_HOST};
    check(siftcu_matcher_create(&made.matcher, made.context, &matching, &failure));
    return made;
}

static void close_rig(rig used)
{
    siftcu_matcher_destroy(used.matcher);
    for (int i = 0; i < 2; i++)
        siftcu_extractor_destroy(used.extractors[i]);
    siftcu_context_destroy(used.context);
}

static siftcu_features extract(siftcu_extractor *extractor, picture source)
{
    const siftcu_image image = picture_image(source);
    const siftcu_features *features;
    check(siftcu_extract(extractor, &image, &features, &failure));
    return *features;
}

static void print_times(const char *subject, const char *stage, float theirs, float ours)
{
    printf("| %s | %s | %.1f | %.3f | %.1f |\n", subject, stage, theirs, ours, theirs / ours);
}

static void time_stages(rig on, picture source)
{
    float theirs[PAPER_STAGES][VLFEAT_RUNS], detect[SIFTCU_RUNS], describe[SIFTCU_RUNS];
    for (int run = 0; run < VLFEAT_RUNS; run++) {
        const float *ms = vlfeat_extract(source, contrast).stage_ms;
        for (int stage = 0; stage < PAPER_STAGES; stage++)
            theirs[stage][run] = ms[stage];
    }
    for (int run = 0; run < SIFTCU_RUNS; run++) {
        const float *ms = extract(on.extractors[0], source).stage_ms;
        detect[run] = ms[SIFTCU_STAGE_GREY] + ms[SIFTCU_STAGE_DETECT] + ms[SIFTCU_STAGE_SELECT];
        describe[run] = ms[SIFTCU_STAGE_ORIENT] + ms[SIFTCU_STAGE_DESCRIBE];
    }

    float medians[PAPER_STAGES];
    for (int stage = 0; stage < PAPER_STAGES; stage++)
        medians[stage] = quantile(theirs[stage], VLFEAT_RUNS, 0.5f);
    const float their_detect = medians[PAPER_SCALE_SPACE] + medians[PAPER_KEYPOINTS];
    const float our_detect = quantile(detect, SIFTCU_RUNS, 0.5f), our_describe = quantile(describe, SIFTCU_RUNS, 0.5f);
    printf("| %dx%d | 1 | %.1f | | |\n", source.width, source.height, medians[PAPER_SCALE_SPACE]);
    printf("| | 2 | %.1f | | |\n", medians[PAPER_KEYPOINTS]);
    print_times("", "1 and 2", their_detect, our_detect);
    print_times("", "3", medians[PAPER_DESCRIPTORS], our_describe);
    print_times("", "**Overall**", their_detect + medians[PAPER_DESCRIPTORS], our_detect + our_describe);
}

static float pixel_at(picture source, int x, int y)
{
    const bool inside = x >= 0 && x < source.width && y >= 0 && y < source.height;
    return inside ? (float)source.pixels[y * source.width + x] : 128.0f;
}

/* Bilinear, on mid grey. */
static picture move_picture(picture source, motion by)
{
    const picture moved = flat_picture(source.width, source.height, 0);
    const motion back = {-by.angle, 1.0f / by.zoom, {0, 0}};
    for (int y = 0; y < source.height; y++)
        for (int x = 0; x < source.width; x++) {
            const position from = move_position((position){(float)x - by.shift.x, (float)y - by.shift.y}, back, source);
            const int left = (int)floorf(from.x), top = (int)floorf(from.y);
            float sum = 0.0f;
            for (int row = top; row <= top + 1; row++)
                for (int column = left; column <= left + 1; column++)
                    sum += (1.0f - fabsf(from.x - (float)column)) * (1.0f - fabsf(from.y - (float)row)) *
                           pixel_at(source, column, row);
            moved.pixels[y * source.width + x] = (uint8_t)lrintf(sum);
        }
    return moved;
}

static void print_matches(rig on, siftcu_features a, siftcu_features b, motion by, picture source)
{
    const siftcu_match *matches;
    check(siftcu_match_features(on.matcher, &a, &b, &matches, &failure));
    int matched = 0, mismatched = 0;
    for (int i = 0; i < a.count; i++) {
        if (matches[i].index < 0)
            continue;
        const position wanted = move_position((position){a.keypoints[i].x, a.keypoints[i].y}, by, source);
        const siftcu_keypoint got = b.keypoints[matches[i].index];
        matched++;
        mismatched += hypotf(got.x - wanted.x, got.y - wanted.y) > mismatch_pixels;
    }
    printf(" %d, %d | %d | %d |", a.count, b.count, matched, mismatched);
}

static void match_pair(rig on, picture source, motion by)
{
    const picture moved = move_picture(source, by);
    printf("| %dx%d, turned %.0f degrees, zoomed %.1f |", source.width, source.height, by.angle * 180.0f / SIFTCU_PI,
           by.zoom);
    print_matches(on, vlfeat_extract(source, contrast), vlfeat_extract(moved, contrast), by, source);
    print_matches(on, extract(on.extractors[0], source), extract(on.extractors[1], moved), by, source);
    printf("\n");
}

static void print_tables(rig on, const picture *pictures, int count)
{
    const siftcu_context_info *info = siftcu_context_describe(on.context);
    printf("Table 1. Median times in ms, without uploads and downloads, on %s", info->name);
    if (info->threads)
        printf(" with %d threads", info->threads);
    printf(".\nStage 1 is the scale space, 2 is extrema and localisation, and 3 is orientations and descriptors.\n"
           "siftcu's stages 1 and 2 run fused.\n\n"
           "| Image | Stage | VLFeat | siftcu | Speed-up |\n|---|---|--:|--:|--:|\n");
    for (int i = 0; i < count; i++)
        time_stages(on, pictures[i]);

    printf("\nTable 2. Matches at ratio %.1f. Those more than %.0f px from the true position are mismatches.\n\n"
           "| Pair | VLFeat keys | matches | mismatches | siftcu keys | matches | mismatches |\n"
           "|---|--:|--:|--:|--:|--:|--:|\n",
           ratio, mismatch_pixels);
    for (int i = 0; i < (int)(sizeof motions / sizeof *motions); i++)
        match_pair(on, pictures[i % count], motions[i]);
}

int main(int argc, char **argv)
{
    if (argc < 2 || (strcmp(argv[1], "cuda") != 0 && strcmp(argv[1], "cpu") != 0)) {
        fprintf(stderr, "usage: paper-experiment cuda|cpu [IMAGE.pgm...]\n"
                        "With no images, it generates four of the paper's sizes.\n");
        return EXIT_USAGE;
    }
    const int files = argc - 2, count = files ? files : (int)(sizeof paper_sizes / sizeof *paper_sizes);
    picture *pictures = scratch_alloc(count, sizeof *pictures);
    for (int i = 0; i < count; i++) {
        pictures[i] = files ? read_pgm(argv[2 + i]) : texture_picture(paper_sizes[i][0], paper_sizes[i][1], i);
        if (!pictures[i].pixels) {
            fprintf(stderr, "paper-experiment: cannot read %s as a binary PGM file of 8 bits\n", argv[2 + i]);
            return EXIT_FAILURE;
        }
    }
    const rig on = open_rig(strcmp(argv[1], "cpu") ? SIFTCU_BACKEND_CUDA : SIFTCU_BACKEND_CPU);
    print_tables(on, pictures, count);
    close_rig(on);
    scratch_release();
    return EXIT_SUCCESS;
}
