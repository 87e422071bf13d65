/* The API in the form that tests want: a failure ends the test, and what is made lasts until the test's end. */
#ifndef SIFTCU_TESTS_CALLS_H
#define SIFTCU_TESTS_CALLS_H

#include "core/maths.h"
#include "tests/library/harness.h"
#include "tests/support/feature_set.h"
#include "tests/support/picture.h"
#include "tests/support/scratch.h"

/* The defaults, but for these. */
siftcu_extractor_params extraction(int max_features, bool upscale);

siftcu_context *new_cpu_context(int threads);
siftcu_extractor *new_extractor(siftcu_context *context, siftcu_extractor_params params);
siftcu_matcher *new_matcher(siftcu_context *context, siftcu_matcher_params params);
siftcu_fitter *new_fitter(siftcu_memory results);
siftcu_tracker *new_tracker(siftcu_context *context, siftcu_extractor_params params, int frames_in_flight);
siftcu_tracker *new_tracker_with(siftcu_context *context, siftcu_tracker_params params);

void submit_frame(siftcu_tracker *tracker, siftcu_image image);

/* Copies in memory from siftcu_alloc on the test's context. */
void *place_bytes(const void *bytes, size_t count, siftcu_memory memory);
siftcu_image place_picture(picture source, siftcu_memory memory);

siftcu_image masked(picture source, siftcu_image mask);

/* A copy in scratch memory. */
void *fetch_bytes(const void *bytes, size_t count, siftcu_memory memory);

/* These give copies in host memory, which outlast the next call. */
siftcu_features keep_features(const siftcu_features *features);
siftcu_features extract_image(siftcu_extractor *extractor, siftcu_image image);
siftcu_features extract_picture(siftcu_extractor *extractor, picture source);
siftcu_level read_level(siftcu_extractor *extractor, int index);
siftcu_tracked_frame receive_frame(siftcu_tracker *tracker);
siftcu_tracked_frame track_picture(siftcu_tracker *tracker, picture source);

/* With a new extractor on the test's context. */
siftcu_features extract_once(siftcu_extractor_params params, picture source);

/* With the default matcher on the test's context. */
const siftcu_match *match_once(siftcu_features queries, siftcu_features candidates);

bool same_features(siftcu_features a, siftcu_features b);
void require_same_features(siftcu_features got, siftcu_features wanted, const char *what);

/* For two ways to the same features that round differently. */
void require_close_features(siftcu_features got, siftcu_features wanted, const char *what);

/* Keypoints are finite and inside the picture, and descriptors are of full length and not constant. */
void require_sound_features(siftcu_features features, picture source);

#endif
