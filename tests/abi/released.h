/* Declarations from siftcu.h as it was in 0.1.0. They must never change. */
#ifndef SIFTCU_RELEASED_H
#define SIFTCU_RELEASED_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum siftcu_status {
    SIFTCU_OK,
    SIFTCU_ERROR_ARGUMENT,
    SIFTCU_ERROR_LIMIT,
    SIFTCU_ERROR_MEMORY,
    SIFTCU_ERROR_NO_DEVICE,
    SIFTCU_ERROR_DEVICE,
} siftcu_status;

typedef struct siftcu_error {
    char message[256];
} siftcu_error;

typedef enum siftcu_backend {
    SIFTCU_BACKEND_AUTO,
    SIFTCU_BACKEND_CUDA,
    SIFTCU_BACKEND_CPU,
} siftcu_backend;

typedef struct siftcu_context_params {
    size_t size;
    siftcu_backend backend;
    int device;
    int threads;
} siftcu_context_params;

typedef struct siftcu_context siftcu_context;

siftcu_status siftcu_context_create(siftcu_context **out, const siftcu_context_params *params, siftcu_error *err);
void siftcu_context_destroy(siftcu_context *context);

typedef enum siftcu_memory {
    SIFTCU_MEMORY_HOST,
    SIFTCU_MEMORY_DEVICE,
} siftcu_memory;

typedef enum siftcu_format {
    SIFTCU_FORMAT_GREY8,
    SIFTCU_FORMAT_GREY16,
    SIFTCU_FORMAT_GREY_FLOAT,
    SIFTCU_FORMAT_RGB8,
    SIFTCU_FORMAT_BGR8,
    SIFTCU_FORMAT_RGBA8,
    SIFTCU_FORMAT_BGRA8,
} siftcu_format;

typedef struct siftcu_image {
    size_t size;
    const void *pixels;
    int width, height;
    ptrdiff_t stride;
    siftcu_format format;
    siftcu_memory memory;
    float black, white;
    void *stream;
    const struct siftcu_image *mask;
} siftcu_image;

typedef struct siftcu_keypoint {
    float x, y;
    float scale;
    float angle;
    float response;
} siftcu_keypoint;

typedef enum siftcu_upscale {
    SIFTCU_UPSCALE_AUTO,
    SIFTCU_UPSCALE_ON,
    SIFTCU_UPSCALE_OFF,
} siftcu_upscale;

typedef enum siftcu_descriptor {
    SIFTCU_DESCRIPTOR_ROOT,
    SIFTCU_DESCRIPTOR_CLASSIC,
} siftcu_descriptor;

typedef struct siftcu_extractor_params {
    size_t size;
    int max_features;
    int max_orientations;
    siftcu_upscale upscale;
    siftcu_descriptor descriptor;
    float contrast;
    float edge;
    siftcu_memory results;
    bool time_stages;
} siftcu_extractor_params;

typedef struct siftcu_features {
    size_t size;
    siftcu_memory memory;
    int count;
    const siftcu_keypoint *keypoints;
    const uint8_t *descriptors;
    const float *stage_ms;
} siftcu_features;

typedef struct siftcu_extractor siftcu_extractor;

siftcu_status siftcu_extractor_create(siftcu_extractor **out, siftcu_context *context,
                                      const siftcu_extractor_params *params, siftcu_error *err);
void siftcu_extractor_destroy(siftcu_extractor *extractor);

siftcu_status siftcu_extract(siftcu_extractor *extractor, const siftcu_image *image, const siftcu_features **features,
                             siftcu_error *err);

typedef struct siftcu_matcher_params {
    size_t size;
    float ratio;
    bool mutual;
    siftcu_memory results;
} siftcu_matcher_params;

typedef struct siftcu_match {
    int32_t index;
    float distance;
} siftcu_match;

typedef struct siftcu_matcher siftcu_matcher;

siftcu_status siftcu_matcher_create(siftcu_matcher **out, siftcu_context *context, const siftcu_matcher_params *params,
                                    siftcu_error *err);
void siftcu_matcher_destroy(siftcu_matcher *matcher);

siftcu_status siftcu_match_features(siftcu_matcher *matcher, const siftcu_features *queries,
                                    const siftcu_features *candidates, const siftcu_match **matches, siftcu_error *err);

typedef enum siftcu_model {
    SIFTCU_MODEL_HOMOGRAPHY,
    SIFTCU_MODEL_FUNDAMENTAL,
} siftcu_model;

typedef struct siftcu_pair {
    float x1, y1, x2, y2;
} siftcu_pair;

typedef struct siftcu_fit_params {
    size_t size;
    siftcu_model model;
    float threshold;
} siftcu_fit_params;

typedef struct siftcu_fit {
    bool found;
    int pairs, inliers;
    float error;
    double matrix[9];
} siftcu_fit;

siftcu_status siftcu_fit_pairs(siftcu_context *context, const siftcu_fit_params *params, const siftcu_pair *pairs,
                               int count, siftcu_fit *fit, bool *inliers, siftcu_error *err);

typedef struct siftcu_tracker_params {
    size_t size;
    const siftcu_extractor_params *extraction;
    float ratio;
    int frames_in_flight;
    bool describe_points;
} siftcu_tracker_params;

typedef struct siftcu_track_point {
    int64_t track;
    siftcu_keypoint keypoint;
    int32_t age;
    int32_t previous_index;
    float previous_x, previous_y;
    int32_t background;
} siftcu_track_point;

typedef enum siftcu_motion_status {
    SIFTCU_MOTION_FIRST,
    SIFTCU_MOTION_OK,
    SIFTCU_MOTION_LOST,
    SIFTCU_MOTION_CUT,
} siftcu_motion_status;

typedef struct siftcu_tracked_frame {
    int count;
    int matched;
    siftcu_memory memory;
    const siftcu_track_point *points;
    const uint8_t *descriptors;
    const float *stage_ms;
    siftcu_motion_status status;
    int frames_back;
    siftcu_fit motion;
    siftcu_fit target;
    float target_corners[4][2];
} siftcu_tracked_frame;

typedef struct siftcu_tracker siftcu_tracker;

siftcu_status siftcu_tracker_create(siftcu_tracker **out, siftcu_context *context, const siftcu_tracker_params *params,
                                    siftcu_error *err);
void siftcu_tracker_destroy(siftcu_tracker *tracker);

siftcu_status siftcu_tracker_submit(siftcu_tracker *tracker, const siftcu_image *image, siftcu_error *err);

siftcu_status siftcu_tracker_receive(siftcu_tracker *tracker, const siftcu_tracked_frame **frame, siftcu_error *err);

#endif
