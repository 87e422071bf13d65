/* Stops the build if a struct that callers fill could not grow safely. It has no code.
 *
 * A caller's `size` covers its padding, which holds junk, so no later field may lie there. To add a field, put it at
 * the end of the struct and of its list below, and end the struct with SIFTCU_END_OF_VERSION again. The count of
 * padding bytes rises by what that leaves, and must never fall. */
#include "siftcu_video.h"

#include <assert.h>

#pragma GCC diagnostic error "-Wmissing-field-initializers" /* so that every field must be listed */

#define ZERO(field) 0,
#define BYTES(field) sizeof(__typeof__(example.field)) + // NOLINT(bugprone-macro-parentheses): a term of a sum

/* Padding is counted for 64-bit processors. */
#define CHECK(type, FIELDS, padding)                                                                                   \
    __attribute__((unused)) static void check_##type(void)                                                             \
    {                                                                                                                  \
        __attribute__((unused)) const type example = {FIELDS(ZERO)};                                                   \
        static_assert(sizeof(size_t) < 8 || FIELDS(BYTES)(padding) == sizeof(type),                                    \
                      #type " has a field in padding, or padding that is not counted");                                \
    }

#define CONTEXT(X) X(size) X(backend) X(device) X(threads)
#define IMAGE(X) X(size) X(pixels) X(width) X(height) X(stride) X(format) X(memory) X(black) X(white) X(stream) X(mask)
#define EXTRACTOR(X)                                                                                                   \
    X(size) X(max_features) X(max_orientations) X(upscale) X(descriptor) X(contrast) X(edge) X(results) X(time_stages)
#define FEATURES(X) X(size) X(memory) X(count) X(keypoints) X(descriptors) X(stage_ms)
#define MATCHER(X) X(size) X(ratio) X(mutual) X(results)
#define FIT(X) X(size) X(model) X(threshold) X(simplest)
#define FITTER(X) X(size) X(results)
#define GALLERY(X) X(size) X(ratio) X(threshold)
#define TRACKER(X) X(size) X(extraction) X(ratio) X(frames_in_flight) X(describe_points)
#define PATH(X) X(size) X(lens) X(pixel_aspect) X(focal)
#define STABILISER(X) X(size) X(smoothing) X(keep) X(look_ahead) X(pixel_aspect) X(lock)
#define WATERMARK(X) X(size) X(first_width) X(first_height) X(second_width) X(second_height) X(tolerance)
#define VIDEO_INPUT(X) X(start) X(duration) X(timeout) X(fps) X(black) X(white) X(decoder) X(decoders)
#define VIDEO(X) X(size) VIDEO_INPUT(X) X(frames_in_flight) X(colour) X(prepare) X(keep_waiting) X(user) X(ffmpeg_log)

CHECK(siftcu_context_params, CONTEXT, 4)
CHECK(siftcu_image, IMAGE, 0)
CHECK(siftcu_extractor_params, EXTRACTOR, 3)
CHECK(siftcu_features, FEATURES, 0)
CHECK(siftcu_matcher_params, MATCHER, 7)
CHECK(siftcu_fit_params, FIT, 7)
CHECK(siftcu_fitter_params, FITTER, 4)
CHECK(siftcu_gallery_params, GALLERY, 0)
CHECK(siftcu_tracker_params, TRACKER, 7)
CHECK(siftcu_watermark_params, WATERMARK, 4)
CHECK(siftcu_path_params, PATH, 0)
CHECK(siftcu_stabiliser_params, STABILISER, 7)
CHECK(siftcu_video_params, VIDEO, 3)
