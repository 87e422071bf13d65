/* A frame's buffers, and the stages that fill them, in the order they run. Each stage only queues kernels: counts
 * stay on the device. */
#ifndef SIFTCU_GPU_STAGES_H
#define SIFTCU_GPU_STAGES_H

#include "core/sift/grey.h"
#include "core/sift/localise.h"
#include "gpu/queue.h"

enum {
    /* The pixels that a block of the detector is responsible for, and the most candidates it can find. */
    SIFTCU_GPU_TILE_WIDTH = 60,
    SIFTCU_GPU_TILE_HEIGHT = 46,
    SIFTCU_GPU_TILE_CANDIDATES = 384,
    /* The finer Gaussians reach half as far as the rest: at least 3.2 sigmas in either case. */
    SIFTCU_GPU_BLUR_RADIUS = 16,
    SIFTCU_GPU_NARROW_GAUSSIANS = 3,
    SIFTCU_GPU_DESCRIPTOR_PRODUCTS = (SIFTCU_DESCRIPTOR_GRID * (SIFTCU_DESCRIPTOR_GRID + 1) + 15) / 16,
    SIFTCU_GPU_BUCKETS = 2048, /* cover scores over 32 factors of two */
    SIFTCU_GPU_GROUP = 128,    /* ranks whose features are counted together */
};

/* Images are stored as half-precision grey levels less this, which doubles their precision. */
#define SIFTCU_GPU_MID_GREY 0.5f

typedef struct siftcu_gpu_octave {
    siftcu_octave shape;
    int pitch; /* of every plane, in pixels; a multiple of 64 */
    int tile_columns, first_tile;
    uint16_t *base;   /* the lightly blurred image that all six Gaussians are made from */
    uint16_t *levels; /* three planes, `plane` pixels apart */
    size_t plane;
} siftcu_gpu_octave;

/* An octave's blurs, as pairs of halves: entry 2 radius + d has the taps at distances d and d + 1. */
typedef struct siftcu_gpu_taps {
    uint32_t pairs[SIFTCU_GAUSSIANS][4 * SIFTCU_GPU_BLUR_RADIUS];
} siftcu_gpu_taps;

typedef struct siftcu_gpu_tables {
    siftcu_gpu_taps taps[SIFTCU_MAX_OCTAVES];
    uint4 descriptor_window[SIFTCU_GPU_DESCRIPTOR_PRODUCTS][32];      /* each product's left operand, by lane */
    cudaTextureObject_t textures[SIFTCU_MAX_OCTAVES * SIFTCU_LEVELS]; /* the frame's again, for later stages */
} siftcu_gpu_tables;

/* Zeroed at the start of each frame, together with `group_sizes`, which follows it in memory. */
typedef struct siftcu_gpu_counters {
    int buckets[SIFTCU_GPU_BUCKETS];      /* candidates, by the leading bits of their score, the best first */
    int bucket_fills[SIFTCU_GPU_BUCKETS]; /* those placed in the shortlist so far */
    uint64_t best_rejected;               /* the highest key so far known to miss the budget */
    int candidates, shortlisted, features;
} siftcu_gpu_counters;

typedef struct siftcu_gpu_oriented {
    siftcu_candidate point;
    float angles[SIFTCU_MAX_ORIENTATIONS];
} siftcu_gpu_oriented;

/* In pinned memory. */
typedef struct siftcu_gpu_summary {
    int count;
} siftcu_gpu_summary;

/* What differs from image to image. The first kernel leaves it on the device for the rest. */
typedef struct siftcu_gpu_request {
    siftcu_mask mask;
    siftcu_destination features;
    siftcu_stage_arguments arguments;
} siftcu_gpu_request;

typedef struct siftcu_gpu_frame {
    siftcu_gpu_octave octaves[SIFTCU_MAX_OCTAVES];
    cudaTextureObject_t textures[SIFTCU_MAX_OCTAVES * SIFTCU_LEVELS];
    int octave_count, tile_count;
    int capacity, described, max_orientations;
    siftcu_thresholds thresholds;
    siftcu_descriptor descriptor_kind;
    float descriptor_spacing;
    siftcu_gpu_tables *tables;
    siftcu_gpu_counters *counters;
    siftcu_gpu_request *request;

    /* Candidates, in no fixed order. The buffers hold the most that the tiles can find. */
    siftcu_candidate *candidates;
    uint64_t *candidate_keys;

    /* The shortlist: the candidates in the buckets that the budget reaches, bucket by bucket. */
    int *bucket_starts; /* the first stays 0, and there is one more for the end */
    uint64_t *shortlist_keys;
    int *shortlist_candidates;
    uint64_t *sorted_keys; /* in the place of the candidates', which are done with by then */

    /* The best `capacity` candidates, by rank. */
    siftcu_gpu_oriented *oriented;
    uint8_t *orientation_counts;
    int *group_sizes;
    int group_count;

    siftcu_gpu_summary *summary;
    siftcu_range *stretched; /* what the stretch found */
} siftcu_gpu_frame;

/* The one argument of a frame's first kernel, which is replaced for each image. */
typedef struct siftcu_gpu_source {
    const uint8_t *pixels;
    ptrdiff_t stride;
    int width, height;
    siftcu_scaling scaling;
    const siftcu_range *stretched; /* on the device; unless NULL, it replaces `scaling` */
    siftcu_gpu_octave first_octave;
    siftcu_gpu_request request, *device_request;
    int *counters;
    int counter_count;
} siftcu_gpu_source;

/* Fails if this build has no code for the current device. Otherwise tells whether that code can overlap launches. */
cudaError_t siftcu_gpu_probe(bool *overlaps_launches);

void siftcu_gpu_fill_tables(siftcu_gpu_tables *tables, const siftcu_plan *plan);
void siftcu_gpu_widen(float *grey, const uint16_t *stored, size_t count);

/* Only for an image that needs it, so it is no part of a frame's graph. */
void siftcu_gpu_stretch(siftcu_gpu_queue *queue, const siftcu_image *image, siftcu_range *range);

void siftcu_gpu_grey(siftcu_gpu_queue *queue, const siftcu_gpu_source *source, siftcu_format format, bool doubled);
void siftcu_gpu_halve(siftcu_gpu_queue *queue, const siftcu_gpu_frame *frame);
void siftcu_gpu_detect(siftcu_gpu_queue *queue, const siftcu_gpu_frame *frame);
void siftcu_gpu_select(siftcu_gpu_queue *queue, const siftcu_gpu_frame *frame);
void siftcu_gpu_orient(siftcu_gpu_queue *queue, const siftcu_gpu_frame *frame);
void siftcu_gpu_describe(siftcu_gpu_queue *queue, const siftcu_gpu_frame *frame);

/* For a later stage: describes keypoints of its own in the frame. */
void siftcu_gpu_describe_points(siftcu_gpu_queue *queue, const siftcu_gpu_frame *frame, const siftcu_describe_job *job);

#endif
