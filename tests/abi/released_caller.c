/* A program built against the header of 0.1.0 must get the right results from today's library, and the same ones
 * whatever is in its structs' padding and in the memory after them. */
#include "released.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 160, SHIFT = 3, STRIDE = SIDE + SHIFT, SQUARE = 5, BUDGET = 200 };

static siftcu_error err;

#define REQUIRE(condition)                                                                                             \
    do {                                                                                                               \
        if (!(condition)) {                                                                                            \
            fprintf(stderr, "line %d: %s: %s\n", __LINE__, #condition, err.message);                                   \
            exit(1);                                                                                                   \
        }                                                                                                              \
    } while (0)

/* Declares a struct that is junk but for its size, with more junk after it. */
#define DECLARE(type, name, junk)                                                                                      \
    type name[2];                                                                                                      \
    memset(name, junk, sizeof(name));                                                                                  \
    (name)->size = sizeof(type)

typedef struct outcome {
    int features, matches, inliers, points;
    double fitted_shift, tracked_shift;
} outcome;

/* Random squares. The second frame starts SHIFT pixels further on. */
static void describe_frame(siftcu_image *image, int frame)
{
    static uint8_t pixels[SIDE][STRIDE];
    for (unsigned y = 0; y < SIDE; y++)
        for (unsigned x = 0; x < STRIDE; x++) {
            const unsigned square = y / SQUARE * STRIDE + x / SQUARE;
            pixels[y][x] = (uint8_t)(square * square * 2654435761u >> 24);
        }
    image->pixels = &pixels[0][frame ? SHIFT : 0];
    image->width = image->height = SIDE;
    image->stride = STRIDE;
    image->format = SIFTCU_FORMAT_GREY8;
    image->memory = SIFTCU_MEMORY_HOST;
    image->black = image->white = 0;
    image->stream = NULL;
    image->mask = NULL;
}

static void describe_extraction(siftcu_extractor_params *params)
{
    params->max_features = BUDGET;
    params->max_orientations = 2;
    params->upscale = SIFTCU_UPSCALE_OFF;
    params->descriptor = SIFTCU_DESCRIPTOR_ROOT;
    params->contrast = 0.002f;
    params->edge = 10;
    params->results = SIFTCU_MEMORY_HOST;
    params->time_stages = false;
}

static void fit(outcome *result, siftcu_context *context, const siftcu_pair *pairs, int junk)
{
    DECLARE(siftcu_fit_params, params, junk);
    params->model = SIFTCU_MODEL_HOMOGRAPHY;
    params->threshold = 1;
    siftcu_fit model;
    REQUIRE(!siftcu_fit_pairs(context, params, pairs, result->matches, &model, NULL, &err) && model.found);
    result->inliers = model.inliers;
    result->fitted_shift = model.matrix[2];
}

static void match(outcome *result, siftcu_context *context, const siftcu_features *found[2], int junk)
{
    DECLARE(siftcu_matcher_params, params, junk);
    params->ratio = 0.8f;
    params->mutual = true;
    params->results = SIFTCU_MEMORY_HOST;
    DECLARE(siftcu_features, queries, junk);
    queries->memory = SIFTCU_MEMORY_HOST;
    queries->count = found[0]->count;
    queries->descriptors = found[0]->descriptors;
    siftcu_matcher *matcher;
    const siftcu_match *matches;
    REQUIRE(!siftcu_matcher_create(&matcher, context, params, &err));
    REQUIRE(!siftcu_match_features(matcher, queries, found[1], &matches, &err));
    siftcu_pair pairs[BUDGET];
    for (int i = 0; i < queries->count; i++) {
        if (matches[i].index < 0)
            continue;
        const siftcu_keypoint from = found[0]->keypoints[i], to = found[1]->keypoints[matches[i].index];
        pairs[result->matches++] = (siftcu_pair){from.x, from.y, to.x, to.y};
    }
    siftcu_matcher_destroy(matcher);
    fit(result, context, pairs, junk);
}

static void extract(outcome *result, siftcu_context *context, int junk)
{
    DECLARE(siftcu_extractor_params, params, junk);
    DECLARE(siftcu_image, image, junk);
    describe_extraction(params);
    siftcu_extractor *extractors[2];
    const siftcu_features *found[2];
    for (int i = 0; i < 2; i++) {
        describe_frame(image, i);
        REQUIRE(!siftcu_extractor_create(&extractors[i], context, params, &err));
        REQUIRE(!siftcu_extract(extractors[i], image, &found[i], &err));
    }
    result->features = found[0]->count;
    match(result, context, found, junk);
    for (int i = 0; i < 2; i++)
        siftcu_extractor_destroy(extractors[i]);
}

static void track(outcome *result, siftcu_context *context, int junk)
{
    DECLARE(siftcu_extractor_params, extraction, junk);
    DECLARE(siftcu_tracker_params, params, junk);
    DECLARE(siftcu_image, image, junk);
    describe_extraction(extraction);
    params->extraction = extraction;
    params->ratio = 0.8f;
    params->frames_in_flight = 1;
    params->describe_points = false;
    siftcu_tracker *tracker;
    const siftcu_tracked_frame *frame;
    REQUIRE(!siftcu_tracker_create(&tracker, context, params, &err));
    for (int i = 0; i < 2; i++) {
        describe_frame(image, i);
        REQUIRE(!siftcu_tracker_submit(tracker, image, &err) && !siftcu_tracker_receive(tracker, &frame, &err));
    }
    REQUIRE(frame->status == SIFTCU_MOTION_OK && !frame->descriptors && !frame->target.found);
    for (int i = 0; i < frame->count; i++)
        result->points += fabsf(frame->points[i].previous_x - frame->points[i].keypoint.x - SHIFT) < 0.2f;
    result->tracked_shift = frame->motion.matrix[2];
    siftcu_tracker_destroy(tracker);
}

static outcome run(int junk)
{
    DECLARE(siftcu_context_params, params, junk);
    params->backend = SIFTCU_BACKEND_AUTO;
    params->device = 0;
    params->threads = 1;
    siftcu_context *context;
    REQUIRE(!siftcu_context_create(&context, params, &err));
    outcome result = {0};
    extract(&result, context, junk);
    track(&result, context, junk);
    siftcu_context_destroy(context);
    return result;
}

int main(void)
{
    const outcome clean = run(0);
    REQUIRE(clean.features == BUDGET && clean.inliers > BUDGET / 2 && clean.points > BUDGET / 2);
    REQUIRE(fabs(clean.fitted_shift + SHIFT) < 0.2 && fabs(clean.tracked_shift + SHIFT) < 0.2);
    static const int junk[] = {0x01, 0xa5, 0xff};
    for (size_t i = 0; i < sizeof junk / sizeof *junk; i++) {
        const outcome dirty = run(junk[i]);
        REQUIRE(dirty.features == clean.features && dirty.matches == clean.matches && dirty.inliers == clean.inliers);
        REQUIRE(dirty.points == clean.points && dirty.fitted_shift == clean.fitted_shift &&
                dirty.tracked_shift == clean.tracked_shift);
    }
    return 0;
}
