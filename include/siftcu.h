/* siftcu: SIFT features, matches and tracks, on a CUDA GPU or on the CPU.
 *
 * Coordinates  Pixels of the image as given, x right, y down, the top-left pixel's centre at (0, 0).
 * Structs      Those that the caller fills begin with `size`, so that they can grow. Start from their
 *              _DEFAULTS initialiser. They are read only during the call. One without `size` that the caller holds
 *              never grows.
 * Errors       A function that can fail returns a status and, if `err` is not NULL, explains a failure there.
 *              A failed create leaves *out NULL. NULL for a required pointer is an argument error; a function with no
 *              status then does nothing, and gives zeros.
 * Threads      Any number of threads may share a context. Use any other object from one thread at a time.
 * Results      The same image and parameters give the same bytes on the same machine and back end. */
#ifndef SIFTCU_H
#define SIFTCU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SIFTCU_API __attribute__((visibility("default")))

/* Closes a struct's padding, so that a later field starts past the `size` of every earlier caller. It is no field. */
// clang-format off
#define SIFTCU_END_OF_VERSION size_t : 0
// clang-format on

#define SIFTCU_DESCRIPTOR_BYTES 128
#define SIFTCU_MAX_ORIENTATIONS 4
#define SIFTCU_MAX_SIDE 24576
#define SIFTCU_MAX_PIXELS 200000000
#define SIFTCU_MAX_FEATURES 4194304
#define SIFTCU_MAX_IN_FLIGHT 32
#define SIFTCU_MAX_CHOSEN_POINTS 100000
#define SIFTCU_MAX_SURFACES 32

typedef enum siftcu_status {
    SIFTCU_OK,
    SIFTCU_ERROR_ARGUMENT,  /* a bad value, or a call out of order */
    SIFTCU_ERROR_LIMIT,     /* past one of the SIFTCU_MAX_ limits */
    SIFTCU_ERROR_MEMORY,    /* the object is still usable, with a smaller input */
    SIFTCU_ERROR_NO_DEVICE, /* no usable GPU, or a build without CUDA */
    SIFTCU_ERROR_DEVICE,    /* a CUDA call failed */
    /* Only siftcu_video.h gives these. */
    SIFTCU_ERROR_INPUT,   /* it cannot be opened or read */
    SIFTCU_ERROR_DAMAGED, /* it has ended, and some of it was corrupt or missing */
    SIFTCU_ERROR_STOPPED, /* by a callback of the caller's */
} siftcu_status;

typedef struct siftcu_error {
    char message[256]; /* one line, with no full stop */
} siftcu_error;

SIFTCU_API const char *siftcu_version(void);

/* ---- Contexts: where the work runs ---- */

typedef enum siftcu_backend {
    SIFTCU_BACKEND_AUTO, /* CUDA if it is usable, otherwise the CPU */
    SIFTCU_BACKEND_CUDA,
    SIFTCU_BACKEND_CPU,
} siftcu_backend;

typedef struct siftcu_context_params {
    size_t size;
    siftcu_backend backend;
    int device;  /* CUDA device number. Calls into the library make it the thread's current device. */
    int threads; /* of the CPU back end; 0 takes one for each core that the process may use */
    SIFTCU_END_OF_VERSION;
} siftcu_context_params;

#define SIFTCU_CONTEXT_DEFAULTS                                                                                        \
    {                                                                                                                  \
        sizeof(siftcu_context_params), SIFTCU_BACKEND_AUTO, 0, 0                                                       \
    }

typedef struct siftcu_context_info {
    siftcu_backend backend;   /* CUDA or CPU */
    int device;               /* CUDA device number; -1 on the CPU */
    int threads;              /* 0 on CUDA */
    int compute_capability;   /* 90 for 9.0; 0 on the CPU */
    size_t memory_bytes;      /* the GPU's memory; 0 on the CPU */
    char name[256];           /* of the processor */
    char reason_for_cpu[256]; /* why AUTO passed over CUDA; otherwise empty */
} siftcu_context_info;

typedef struct siftcu_context siftcu_context;

/* Fails with SIFTCU_ERROR_NO_DEVICE, and the cause, if there is not at least one. */
SIFTCU_API siftcu_status siftcu_count_cuda_devices(int *count, siftcu_error *err);

/* NULL params are the defaults, here and in every create. A context must outlive all that is made from it. */
SIFTCU_API siftcu_status siftcu_context_create(siftcu_context **out, const siftcu_context_params *params,
                                               siftcu_error *err);
SIFTCU_API void siftcu_context_destroy(siftcu_context *context);
SIFTCU_API const siftcu_context_info *siftcu_context_describe(const siftcu_context *context);

/* ---- Memory ---- */

typedef enum siftcu_memory {
    SIFTCU_MEMORY_HOST,
    SIFTCU_MEMORY_DEVICE, /* on the CPU back end, the same as host memory */
} siftcu_memory;

/* Aligned to 64 bytes. On CUDA, host memory is pinned, which makes uploads from it fast and asynchronous. */
SIFTCU_API siftcu_status siftcu_alloc(siftcu_context *context, siftcu_memory memory, size_t bytes, void **out,
                                      siftcu_error *err);
SIFTCU_API void siftcu_free(siftcu_context *context, siftcu_memory memory, void *pointer);

/* Copies between any two kinds of memory, and returns when the copy is complete. */
SIFTCU_API siftcu_status siftcu_copy(siftcu_context *context, void *to, const void *from, size_t bytes,
                                     siftcu_error *err);

/* The same for rows of `bytes` each that lie `stride` apart, which it packs. */
SIFTCU_API siftcu_status siftcu_copy_rows(siftcu_context *context, void *to, const void *from, size_t stride,
                                          size_t bytes, size_t rows, siftcu_error *err);

/* Returns when all that is queued on a cudaStream_t is complete, so that memory written there can be given to any call.
 * On the CPU back end it does nothing. */
SIFTCU_API siftcu_status siftcu_wait_for_stream(siftcu_context *context, void *stream, siftcu_error *err);

/* The same for every stream of the context's GPU. */
SIFTCU_API siftcu_status siftcu_wait_for_device(siftcu_context *context, siftcu_error *err);

/* ---- Images ---- */

typedef enum siftcu_format {
    SIFTCU_FORMAT_GREY8, /* also the Y plane of 8-bit video */
    SIFTCU_FORMAT_GREY16,
    SIFTCU_FORMAT_GREY_FLOAT,
    SIFTCU_FORMAT_RGB8, /* colour becomes grey by the weights of BT.601 */
    SIFTCU_FORMAT_BGR8,
    SIFTCU_FORMAT_RGBA8, /* alpha is ignored */
    SIFTCU_FORMAT_BGRA8,
} siftcu_format;

/* In bytes; 0 for a number that is no format. */
SIFTCU_API int siftcu_pixel_size(siftcu_format format);

/* An end of the range that siftcu_find_range() decides. Any NaN will do. */
#define SIFTCU_FROM_IMAGE __builtin_nanf("")

typedef struct siftcu_image {
    size_t size;
    const void *pixels; /* the top-left pixel, aligned to one sample */
    int width, height;
    ptrdiff_t stride; /* bytes from a row to the next, negative for a bottom-up image; 0 means packed */
    siftcu_format format;
    siftcu_memory memory;
    /* Sample values, such as 16 and 235. Grey is clipped at 8 times the range, and a float that is not finite is black.
     * Either may be SIFTCU_FROM_IMAGE, and both are if both are 0. Above a positive black, a white of 0 is the type's
     * largest, or 1 for floats. */
    float black, white;
    void *stream; /* a cudaStream_t to work on, after what is queued there; NULL takes the library's own */
    /* NULL, or a GREY8 image of the same size, in either memory. No point is found or tracked where it is 0. */
    const struct siftcu_image *mask;
    SIFTCU_END_OF_VERSION;
} siftcu_image;

#define SIFTCU_IMAGE_DEFAULTS                                                                                          \
    {                                                                                                                  \
        sizeof(siftcu_image), NULL, 0, 0, 0, SIFTCU_FORMAT_GREY8, SIFTCU_MEMORY_HOST, 0, 0, NULL, NULL                 \
    }

/* The black and white that every call takes for an image, which here must be in host memory. An end that is not given
 * is 0 or 255 at 8 bits. For 16 bits and floats it comes from a robust stretch of this image alone, which leaves out
 * glints, dead pixels and no-data areas, and keeps the type's range (0 to 1 for floats) if the picture fills a quarter
 * of it. */
SIFTCU_API siftcu_status siftcu_find_range(const siftcu_image *image, float *black, float *white, siftcu_error *err);

/* ---- Stage times ---- */

typedef enum siftcu_stage {
    SIFTCU_STAGE_GREY,   /* conversion, doubling and, on CUDA, the image that each octave starts from */
    SIFTCU_STAGE_DETECT, /* Gaussian scale space, DoG extrema and localisation, which run fused */
    SIFTCU_STAGE_SELECT, /* keeping the best */
    SIFTCU_STAGE_ORIENT,
    SIFTCU_STAGE_DESCRIBE,
    SIFTCU_STAGE_TRACK, /* all that a tracker does after extraction */
    SIFTCU_STAGE_COUNT,
} siftcu_stage;

/* One lower-case word; NULL for a number that is no stage. */
SIFTCU_API const char *siftcu_stage_name(siftcu_stage stage);

/* ---- Extraction ---- */

typedef struct siftcu_keypoint {
    float x, y;
    float scale;    /* sigma, in pixels */
    float angle;    /* atan2(gy, gx) of the dominant gradient, -pi to pi: clockwise on the screen */
    float response; /* magnitude of the DoG at the extremum, where black to white is 1 */
} siftcu_keypoint;

typedef enum siftcu_upscale {
    SIFTCU_UPSCALE_AUTO, /* on up to SIFTCU_AUTO_UPSCALE_PIXELS */
    SIFTCU_UPSCALE_ON,   /* doubles the image first: finds finer features, for four times the work */
    SIFTCU_UPSCALE_OFF,
    SIFTCU_UPSCALE_PHOTO, /* on up to SIFTCU_PHOTO_UPSCALE_SIDE, as in COLMAP: what the program takes for a still */
} siftcu_upscale;

#define SIFTCU_AUTO_UPSCALE_PIXELS 500000
#define SIFTCU_PHOTO_UPSCALE_SIDE 3200

typedef enum siftcu_descriptor {
    SIFTCU_DESCRIPTOR_ROOT,    /* RootSIFT, which matches better */
    SIFTCU_DESCRIPTOR_CLASSIC, /* Lowe's, interchangeable with VLFeat's and OpenCV's */
} siftcu_descriptor;

typedef struct siftcu_extractor_params {
    size_t size;
    int max_features;     /* the best are kept, each orientation counting as one; 0 keeps all */
    int max_orientations; /* for one position, 1 to SIFTCU_MAX_ORIENTATIONS */
    siftcu_upscale upscale;
    siftcu_descriptor descriptor;
    float contrast;        /* the least response (VLFeat's peak threshold); below 0.0001 counts as that */
    float edge;            /* the largest ratio of principal curvatures, above 1 */
    siftcu_memory results; /* where the result's arrays are left */
    bool time_stages;      /* fills stage_ms, which slows a frame on CUDA by some microseconds */
    SIFTCU_END_OF_VERSION;
} siftcu_extractor_params;

#define SIFTCU_EXTRACTOR_DEFAULTS                                                                                      \
    {                                                                                                                  \
        sizeof(siftcu_extractor_params), 4000, SIFTCU_MAX_ORIENTATIONS, SIFTCU_UPSCALE_AUTO, SIFTCU_DESCRIPTOR_ROOT,   \
            0.002f, 10.0f, SIFTCU_MEMORY_HOST, false                                                                   \
    }

typedef struct siftcu_features {
    size_t size;
    siftcu_memory memory; /* of keypoints and descriptors */
    int count;
    const siftcu_keypoint *keypoints; /* the best first */
    const uint8_t *descriptors;       /* count x 128, bins in Lowe's order, each of length 512 */
    const float *stage_ms;            /* by siftcu_stage, in host memory; zeros without time_stages */
    SIFTCU_END_OF_VERSION;
} siftcu_features;

#define SIFTCU_FEATURES_DEFAULTS                                                                                       \
    {                                                                                                                  \
        sizeof(siftcu_features), SIFTCU_MEMORY_HOST, 0, NULL, NULL, NULL                                               \
    }

/* Works on one image at a time, on a stream of its own. To keep several images in flight, use several.
 * It allocates only when an image's size or format differs from the last one's, or its results are kept. */
typedef struct siftcu_extractor siftcu_extractor;

SIFTCU_API siftcu_status siftcu_extractor_create(siftcu_extractor **out, siftcu_context *context,
                                                 const siftcu_extractor_params *params, siftcu_error *err);
SIFTCU_API void siftcu_extractor_destroy(siftcu_extractor *extractor);

/* Starts on an image, whose pixels must stay as they are until the wait returns. On CUDA it returns at once.
 * The CPU back end does the work in this call. */
SIFTCU_API siftcu_status siftcu_extractor_submit(siftcu_extractor *extractor, const siftcu_image *image,
                                                 siftcu_error *err);

/* Waits for the submitted image. The extractor owns *features, which hold until its next submit. */
SIFTCU_API siftcu_status siftcu_extractor_wait(siftcu_extractor *extractor, const siftcu_features **features,
                                               siftcu_error *err);

/* Submits and waits. */
SIFTCU_API siftcu_status siftcu_extract(siftcu_extractor *extractor, const siftcu_image *image,
                                        const siftcu_features **features, siftcu_error *err);

/* The memory that the extractor holds on its device for the current image size. */
SIFTCU_API size_t siftcu_extractor_device_bytes(const siftcu_extractor *extractor);

/* A level of the Gaussian scale space. There are three to an octave. */
typedef struct siftcu_level {
    int width, height;
    float step;          /* pixel (x, y) lies at (step x, step y) in the image */
    float sigma;         /* in the image's pixels */
    const float *pixels; /* packed rows in host memory, 0 for black and 1 for white */
} siftcu_level;

/* How many levels the last image has. */
SIFTCU_API int siftcu_extractor_count_levels(const siftcu_extractor *extractor);

/* Reads a level of the last image waited for, the finest being 0. The extractor owns *level, which holds until
 * the next read. */
SIFTCU_API siftcu_status siftcu_extractor_read_level(siftcu_extractor *extractor, int index, const siftcu_level **level,
                                                     siftcu_error *err);

/* ---- Matching ---- */

typedef struct siftcu_matcher_params {
    size_t size;
    float ratio;           /* the nearest must be closer than this share of the second nearest, above 0, at most 1 */
    bool mutual;           /* the query must also be its match's nearest, so that matches are one to one */
    siftcu_memory results; /* where the matches are left */
    SIFTCU_END_OF_VERSION;
} siftcu_matcher_params;

#define SIFTCU_MATCHER_DEFAULTS                                                                                        \
    {                                                                                                                  \
        sizeof(siftcu_matcher_params), 0.8f, true, SIFTCU_MEMORY_HOST                                                  \
    }

typedef struct siftcu_match {
    int32_t index;  /* among the candidates, or -1 for no match */
    float distance; /* Euclidean, between the descriptors' bytes; 0 for no match */
} siftcu_match;

/* Exact nearest-neighbour search. It allocates only for a set larger than any before, or when results are kept. */
typedef struct siftcu_matcher siftcu_matcher;

SIFTCU_API siftcu_status siftcu_matcher_create(siftcu_matcher **out, siftcu_context *context,
                                               const siftcu_matcher_params *params, siftcu_error *err);
SIFTCU_API void siftcu_matcher_destroy(siftcu_matcher *matcher);

/* Gives one entry for each query. Of equal distances the lower index is the nearer, and a sole candidate passes
 * the ratio test. Only `memory`, `count` and `descriptors` are read; descriptors in CUDA memory must be aligned to
 * 16 bytes. The matcher owns *matches, which hold until its next call. */
SIFTCU_API siftcu_status siftcu_match_features(siftcu_matcher *matcher, const siftcu_features *queries,
                                               const siftcu_features *candidates, const siftcu_match **matches,
                                               siftcu_error *err);

/* ---- Matrices ---- */

typedef struct siftcu_vec2 {
    double x, y;
} siftcu_vec2;

typedef struct siftcu_mat3 {
    double m[9]; /* by rows */
} siftcu_mat3;

#define SIFTCU_MAT3_IDENTITY                                                                                           \
    {                                                                                                                  \
        {                                                                                                              \
            1, 0, 0, 0, 1, 0, 0, 0, 1                                                                                  \
        }                                                                                                              \
    }

/* Such as a siftcu_fit's. */
SIFTCU_API siftcu_mat3 siftcu_mat3_from_rows(const double entries[9]);

/* As homographies: `right`, and then `left`. */
SIFTCU_API siftcu_mat3 siftcu_mat3_multiply(siftcu_mat3 left, siftcu_mat3 right);

/* Not finite if the matrix is singular. */
SIFTCU_API siftcu_mat3 siftcu_mat3_invert(siftcu_mat3 matrix);

SIFTCU_API siftcu_vec2 siftcu_mat3_project(siftcu_mat3 homography, siftcu_vec2 point);

/* The same for many points, in place, which is several times quicker. */
SIFTCU_API void siftcu_mat3_project_all(siftcu_mat3 homography, siftcu_vec2 *points, int count);

/* ---- Fitting ---- */

typedef enum siftcu_model {
    SIFTCU_MODEL_HOMOGRAPHY,  /* (x2, y2, 1) ~ M (x1, y1, 1): a flat scene, or a camera that only turns and zooms */
    SIFTCU_MODEL_FUNDAMENTAL, /* (x2, y2, 1) M (x1, y1, 1) = 0: any rigid scene. Without parallax, many fit. */
} siftcu_model;

typedef struct siftcu_pair {
    float x1, y1, x2, y2;
} siftcu_pair;

typedef struct siftcu_fit_params {
    size_t size;
    siftcu_model model;
    float threshold; /* an inlier's largest error, in pixels: in the second image, or Sampson's for FUNDAMENTAL */
    SIFTCU_END_OF_VERSION;
    /* For a fitter, with views that may have no parallax: then any number of fundamental matrices fit, each with
     * outliers of its own. If a homography explains 97% as many pairs, this gives that instead. */
    bool simplest;
    SIFTCU_END_OF_VERSION;
} siftcu_fit_params;

#define SIFTCU_FIT_DEFAULTS                                                                                            \
    {                                                                                                                  \
        sizeof(siftcu_fit_params), SIFTCU_MODEL_HOMOGRAPHY, 3.0f, false                                                \
    }

typedef struct siftcu_fit {
    bool found; /* if not, all below `pairs` is zero */
    int pairs, inliers;
    float error;      /* root mean square over the inliers, in pixels */
    double matrix[9]; /* by rows. Its last entry is 1 or, where that cannot be, its norm is. */
} siftcu_fit;

typedef struct siftcu_fitter_params {
    size_t size;
    siftcu_memory results; /* where a result's arrays are left */
    SIFTCU_END_OF_VERSION;
} siftcu_fitter_params;

#define SIFTCU_FITTER_DEFAULTS                                                                                         \
    {                                                                                                                  \
        sizeof(siftcu_fitter_params), SIFTCU_MEMORY_HOST                                                               \
    }

typedef struct siftcu_fitted {
    siftcu_model model; /* what was asked for, or the simplest */
    siftcu_fit fit;
    siftcu_memory memory; /* of the arrays, each of which has fit.pairs entries */
    const bool *inliers;
    /* NULL but for a fit to matches: the queries that have one, in order, and the positions that each joins. */
    const int32_t *queries;
    const siftcu_pair *pairs;
} siftcu_fitted;

/* Seeded RANSAC, then refinement. A model needs twice the pairs that determine it, more among many outliers, and they
 * must not lie on a line; otherwise none is found, which is not an error. A homography never mirrors.
 * A fitter allocates only when its input is larger than any before. It owns *fitted until its next call. */
typedef struct siftcu_fitter siftcu_fitter;

SIFTCU_API siftcu_status siftcu_fitter_create(siftcu_fitter **out, siftcu_context *context,
                                              const siftcu_fitter_params *params, siftcu_error *err);
SIFTCU_API void siftcu_fitter_destroy(siftcu_fitter *fitter);

/* `pairs` are in host memory. */
SIFTCU_API siftcu_status siftcu_fitter_fit_pairs(siftcu_fitter *fitter, const siftcu_fit_params *params,
                                                 const siftcu_pair *pairs, int count, const siftcu_fitted **fitted,
                                                 siftcu_error *err);

/* The model from the queries' image to the candidates', given a match for each query, as a matcher leaves them. Of the
 * features, only `memory`, `count` and `keypoints` are read. What is in device memory is read in place. */
SIFTCU_API siftcu_status siftcu_fitter_fit_matches(siftcu_fitter *fitter, const siftcu_fit_params *params,
                                                   const siftcu_features *queries, const siftcu_features *candidates,
                                                   const siftcu_match *matches, siftcu_memory match_memory,
                                                   const siftcu_fitted **fitted, siftcu_error *err);

/* One fit without a fitter, which allocates each time. It gives only the model that is asked for.
 * `pairs`, and `inliers` unless it is NULL, are in host memory and have `count` entries. */
SIFTCU_API siftcu_status siftcu_fit_pairs(siftcu_context *context, const siftcu_fit_params *params,
                                          const siftcu_pair *pairs, int count, siftcu_fit *fit, bool *inliers,
                                          siftcu_error *err);

/* The same, as with `simplest`. *model says which it gave. */
SIFTCU_API siftcu_status siftcu_fit_simplest(siftcu_context *context, const siftcu_fit_params *params,
                                             const siftcu_pair *pairs, int count, siftcu_model *model, siftcu_fit *fit,
                                             bool *inliers, siftcu_error *err);

/* ---- Tracking ---- */

typedef struct siftcu_tracker_params {
    size_t size;
    /* NULL for the defaults. Its `results` places the points, and its `max_features` is the most in a frame,
     * though there is never more than one to 64 pixels. */
    const siftcu_extractor_params *extraction;
    float ratio;          /* as for a matcher */
    int frames_in_flight; /* how many may be submitted and not yet received */
    bool describe_points; /* gives each point a descriptor in each frame */
    SIFTCU_END_OF_VERSION;
} siftcu_tracker_params;

#define SIFTCU_TRACKER_DEFAULTS                                                                                        \
    {                                                                                                                  \
        sizeof(siftcu_tracker_params), NULL, 0.8f, 3, false                                                            \
    }

/* The most frames for which a track may be hidden and still return, not counting those with no points at all. It is two
 * seconds of video: enough for something to pass in front. */
#define SIFTCU_MAX_HIDDEN_FRAMES 60

typedef struct siftcu_track_point {
    int64_t track;            /* from 0, never reused */
    siftcu_keypoint keypoint; /* scale and angle follow the picture's zoom and turn; response is the first frame's */
    int32_t age;              /* frames since the track began */
    /* The track's point in the frame that the motion is from. If it had none there: -1, and its present position. */
    int32_t previous_index;
    float previous_x, previous_y;
    int32_t background; /* 1 if it belongs to the still scene, parallax included; 0 if not, or if the track is new */
} siftcu_track_point;

typedef enum siftcu_motion_status {
    SIFTCU_MOTION_FIRST, /* also after a restart or a change of size */
    SIFTCU_MOTION_OK,
    SIFTCU_MOTION_LOST, /* too little to tell the camera's motion by. A blank frame has no points, and its tracks are
                         * dormant; in one that shows a single ball, say, they go on */
    SIFTCU_MOTION_CUT,  /* another scene: every track has ended */
} siftcu_motion_status;

/* What a frame shows of a point or a surface that the caller chose. */
typedef enum siftcu_sighting {
    SIFTCU_SIGHTING_SEEN,
    SIFTCU_SIGHTING_HIDDEN, /* covered, masked, out of the picture or not recognised; it may return */
    SIFTCU_SIGHTING_PLAIN,  /* where it was chosen, the picture has too little detail to follow it by */
    SIFTCU_SIGHTING_ENDED,  /* a point whose shot has ended, by a cut, a restart or a change of size */
} siftcu_sighting;

typedef struct siftcu_chosen_point {
    int64_t id;
    siftcu_sighting sighting; /* unless it is SEEN, all below is zero */
    int32_t background;       /* as for a track's point */
    /* Scale is the blur at which its patch is read, and angle its turn since it was chosen. Response is the standard
     * deviation of the patch's grey then. */
    siftcu_keypoint keypoint;
    float error; /* as for a track's point */
} siftcu_chosen_point;

typedef struct siftcu_surface {
    int64_t id;
    siftcu_sighting sighting;
    /* The homography to this frame, from a target's picture or from the frame in which a region was chosen. It is found
     * if the surface is SEEN. Its pairs are the surface's patches. */
    siftcu_fit fit;
    float corners[4][2]; /* if it is found, x and y, in the region's order or clockwise from a target's top left */
} siftcu_surface;

/* It grows at its end. A call that is given one reads no field after `target_corners`, so any version's copy will do.
 */
typedef struct siftcu_tracked_frame {
    int count;
    int matched;                      /* points that continue a track */
    siftcu_memory memory;             /* of the points, descriptors and errors */
    const siftcu_track_point *points; /* by track; each was measured in this frame, and no two share a position */
    const uint8_t *descriptors;       /* count x 128 with describe_points, otherwise NULL */
    const float *stage_ms;            /* by siftcu_stage, in host memory; zeros without time_stages */

    siftcu_motion_status status;
    /* The motion is from the frame so many back: 1, or more if the frames between had no points; 0 for a first frame.
     * When it is more than 1, that is the frame which the last frame's motion was from. */
    int frames_back;
    siftcu_fit motion; /* the homography to this frame, found only if the status is OK */

    siftcu_fit target;          /* the first surface's fit, */
    float target_corners[4][2]; /* and its corners; zeros if there is none */

    /* For each point, its estimated error in pixels: the expected root-mean-square distance from the true position of
     * the scene point at which its track began. Always finite and above 0. */
    const float *errors;

    /* Every chosen point and every surface, seen or not, by id. Both are in host memory. */
    int chosen_count, surface_count;
    const siftcu_chosen_point *chosen;
    const siftcu_surface *surfaces;
} siftcu_tracked_frame;

/* Follows points through a video, and measures the camera's motion from them. A track begins at a SIFT keypoint. In
 * each later frame, a patch that it keeps is aligned where its own past and the SIFT matches suggest. Frames overlap on
 * the GPU and come out in the order they went in. A change of size ends every track. */
typedef struct siftcu_tracker siftcu_tracker;

SIFTCU_API siftcu_status siftcu_tracker_create(siftcu_tracker **out, siftcu_context *context,
                                               const siftcu_tracker_params *params, siftcu_error *err);
SIFTCU_API void siftcu_tracker_destroy(siftcu_tracker *tracker);

/* Starts on the next frame, whose pixels must stay as they are until it is received. It is an error to exceed
 * frames_in_flight. Frames that name one stream run one after another. A frame that is refused is left out, though
 * one of another size may already have ended every track. */
SIFTCU_API siftcu_status siftcu_tracker_submit(siftcu_tracker *tracker, const siftcu_image *image, siftcu_error *err);

/* Waits for the oldest frame in flight. The tracker owns *frame, which holds until the next receive. */
SIFTCU_API siftcu_status siftcu_tracker_receive(siftcu_tracker *tracker, const siftcu_tracked_frame **frame,
                                                siftcu_error *err);

/* Receives every frame in flight, and drops the results. */
SIFTCU_API void siftcu_tracker_drain(siftcu_tracker *tracker);

/* Its frames_in_flight. */
SIFTCU_API int siftcu_tracker_depth(const siftcu_tracker *tracker);

/* Ends every track before the next frame submitted, as after a seek. */
SIFTCU_API void siftcu_tracker_restart(siftcu_tracker *tracker);

/* The calls from here to siftcu_tracker_set_target() hold from the next frame submitted, and first wait for those in
 * flight. One that fails changes nothing. An id is any number of the caller's; those of points, of surfaces and of
 * tracks have nothing to do with each other. To follow something backwards, submit the frames backwards. */

typedef struct siftcu_choice {
    int64_t id;
    float x, y;
} siftcu_choice;

/* Follows these spots of the next frame for as long as its shot lasts. They take nothing from max_features. An id that
 * is in use starts afresh at its new spot, and none may come twice. A spot outside the picture is PLAIN. */
SIFTCU_API siftcu_status siftcu_tracker_add_points(siftcu_tracker *tracker, const siftcu_choice *points, int count,
                                                   siftcu_error *err);

/* Ids that are not in use are passed over. */
SIFTCU_API siftcu_status siftcu_tracker_remove_points(siftcu_tracker *tracker, const int64_t *ids, int count,
                                                      siftcu_error *err);

/* Follows a flat part of the next frame, and finds it again whenever it returns, also after a cut or a restart.
 * `corners` are x and y of four in turn, which must make a convex shape, and may lie outside the picture. A surface
 * that has the id is replaced. */
SIFTCU_API siftcu_status siftcu_tracker_add_region(siftcu_tracker *tracker, int64_t id, const float corners[8],
                                                   siftcu_error *err);

/* The same for a flat object that has yet to be found, given a picture of it. The picture may be part of a frame, and
 * is not needed after the call. One with too little detail to be found is an argument error. */
SIFTCU_API siftcu_status siftcu_tracker_add_target(siftcu_tracker *tracker, int64_t id, const siftcu_image *picture,
                                                   siftcu_error *err);

/* An id that is not in use is passed over. */
SIFTCU_API siftcu_status siftcu_tracker_remove_surface(siftcu_tracker *tracker, int64_t id, siftcu_error *err);

/* Adds a target with id 0 or, for NULL, removes that surface. */
SIFTCU_API siftcu_status siftcu_tracker_set_target(siftcu_tracker *tracker, const siftcu_image *picture,
                                                   siftcu_error *err);

/* The extractor of the frame last received, for reading its levels and for nothing else. NULL if there is none.
 * The tracker owns it, and it holds until the next receive. */
SIFTCU_API siftcu_extractor *siftcu_tracker_last_extractor(siftcu_tracker *tracker);

/* The memory that the tracker holds on its device. */
SIFTCU_API size_t siftcu_tracker_device_bytes(const siftcu_tracker *tracker);

/* The camera's motion since some frame, whose chain is SIFTCU_MOTION_CHAIN_START. */
typedef struct siftcu_motion_chain {
    siftcu_mat3 to_current;  /* the homography to the frame last added */
    siftcu_mat3 to_previous; /* and to the one that its motion is from */
    bool broken;             /* a cut or a restart has come since, across which the motion is unknown */
} siftcu_motion_chain;

#define SIFTCU_MOTION_CHAIN_START                                                                                      \
    {                                                                                                                  \
        SIFTCU_MAT3_IDENTITY, SIFTCU_MAT3_IDENTITY, false                                                              \
    }

/* The chain with the next frame added. Give it every frame, lost ones too. A lost frame that has points counts as no
 * motion. */
SIFTCU_API siftcu_motion_chain siftcu_chain_motion(siftcu_motion_chain chain, const siftcu_tracked_frame *frame);

/* ---- Preparing views for a reconstruction: these calls run on the host, and read only its memory ---- */

typedef struct siftcu_size {
    int width, height;
} siftcu_size;

/* How far the camera has come between two frames. The tracks of a watermark are left out of it. */
typedef struct siftcu_baseline {
    int tracks, ended; /* of the earlier frame's: those that the later one has too, and those that it has not */
    double shift;      /* the tracks' median, in pixels */
    double parallax;   /* their mean motion that the homography leaves unexplained */
    bool stationary;   /* the shift is too small to show that the camera has moved */
    double distance;   /* all of these in one, with 1 a good step between keyframes; infinite with under 8 tracks */
} siftcu_baseline;

/* `motion` is the homography between the frames. Of those, only `count`, `memory` and `points` are read. */
SIFTCU_API siftcu_status siftcu_measure_baseline(const siftcu_tracked_frame *earlier, const siftcu_tracked_frame *later,
                                                 siftcu_mat3 motion, siftcu_size picture, siftcu_baseline *baseline,
                                                 siftcu_error *err);

/* Finds the views that look like a view: each of its coarsest features votes for the view that has its nearest. */
typedef struct siftcu_places siftcu_places;

/* A view's `voters` coarsest features stand for it. It holds at most `capacity` descriptors, on the context's device,
 * and past that thins every view's evenly. */
SIFTCU_API siftcu_status siftcu_places_create(siftcu_places **out, siftcu_context *context, int voters, int capacity,
                                              siftcu_error *err);
SIFTCU_API void siftcu_places_destroy(siftcu_places *places);

/* Views are numbered from 0, as they are added. Of the keypoints, only the scales are read. */
SIFTCU_API siftcu_status siftcu_places_add(siftcu_places *places, const siftcu_features *features, siftcu_error *err);

/* Sets votes[0] to votes[views - 1]. Later views take no part, since a view's neighbours would get most of its votes.
 */
SIFTCU_API siftcu_status siftcu_places_vote(siftcu_places *places, const siftcu_features *features, int views,
                                            int *votes, siftcu_error *err);

typedef struct siftcu_watermark_params {
    size_t size;
    int first_width, first_height;   /* of the queries' picture; required */
    int second_width, second_height; /* of the candidates' */
    float tolerance;                 /* in pixels, within which a watermark keeps its place */
    SIFTCU_END_OF_VERSION;
} siftcu_watermark_params;

#define SIFTCU_WATERMARK_DEFAULTS                                                                                      \
    {                                                                                                                  \
        sizeof(siftcu_watermark_params), 0, 0, 0, 0, 1.5f                                                              \
    }

/* Sets to -1 the index of each match on a timestamp, logo or caption. Without `fitted`, it finds those that keep their
 * place in the frame. Given a fit to these matches, it finds a logo that has moved, or text that has changed, if that
 * has most of the inliers: fit again if it drops any. A scene that stays in place keeps its matches. */
SIFTCU_API siftcu_status siftcu_drop_watermark(const siftcu_watermark_params *params, const siftcu_features *queries,
                                               const siftcu_features *candidates, siftcu_match *matches,
                                               const siftcu_fitted *fitted, int *dropped, siftcu_error *err);

/* ---- Many pairs of views ---- */

typedef struct siftcu_gallery_params {
    size_t size;
    float ratio;     /* as a matcher's */
    float threshold; /* as a fit's; 0 for a thousandth of a pair's longest side, but at least 1.5 pixels */
    SIFTCU_END_OF_VERSION;
} siftcu_gallery_params;

#define SIFTCU_GALLERY_DEFAULTS                                                                                        \
    {                                                                                                                  \
        sizeof(siftcu_gallery_params), 0.8f, 0.0f                                                                      \
    }

typedef struct siftcu_view_pair {
    int first, second; /* the queries' view, and the candidates' */
    int max_features;  /* only so many of each one's first features are matched; 0 for all */
} siftcu_view_pair;

typedef struct siftcu_matched_pair {
    /* Of the mutual matches that are on no watermark, in host memory: a fundamental matrix or, if it is the simplest, a
     * homography. None is found unless it explains a quarter of them. */
    const siftcu_fitted *fitted;
    const int32_t *candidates; /* the match of each of its `queries` */
} siftcu_matched_pair;

/* Keeps the features of many views on the device, and matches and verifies lists of their pairs, several at a time. */
typedef struct siftcu_gallery siftcu_gallery;

SIFTCU_API siftcu_status siftcu_gallery_create(siftcu_gallery **out, siftcu_context *context,
                                               const siftcu_gallery_params *params, siftcu_error *err);
SIFTCU_API void siftcu_gallery_destroy(siftcu_gallery *gallery);

/* Copies a view's features. Views are numbered from 0: give the next number to add one, or an earlier one to replace
 * it. After a failure, none is added, and one that was to be replaced may have no features. */
SIFTCU_API siftcu_status siftcu_gallery_set(siftcu_gallery *gallery, int view, const siftcu_features *features,
                                            siftcu_size picture, siftcu_error *err);

/* Gives a result for each pair, which does not depend on the others. The gallery owns them until it matches again. */
SIFTCU_API siftcu_status siftcu_gallery_match(siftcu_gallery *gallery, const siftcu_view_pair *pairs, int count,
                                              const siftcu_matched_pair **matched, siftcu_error *err);

/* ---- Lenses and poses ---- */

typedef struct siftcu_vec3 {
    double x, y, z;
} siftcu_vec3;

/* Each is OpenCV's model of that name, with its terms of distortion in OpenCV's order. */
typedef enum siftcu_projection {
    SIFTCU_PROJECTION_PINHOLE, /* k1, k2, p1, p2, k3, k4, k5, k6 */
    SIFTCU_PROJECTION_FISHEYE, /* k1, k2, k3, k4 */
} siftcu_projection;

#define SIFTCU_DISTORTION_TERMS 8

typedef struct siftcu_lens {
    siftcu_size picture;
    siftcu_projection projection;
    double fx, fy, cx, cy; /* in pixels */
    double distortion[SIFTCU_DISTORTION_TERMS];
} siftcu_lens;

/* Camera to world. The camera's x is right, y down and z forward. The world's z is up, as far as the cameras show it.
 */
typedef struct siftcu_camera_pose {
    siftcu_mat3 rotation;
    siftcu_vec3 centre;
    double zoom; /* the factor on the lens's fx and fy: 1, unless the shot zooms */
} siftcu_camera_pose;

/* Where a point of the world appears, which may be outside the picture. False if the lens cannot see that way. */
SIFTCU_API bool siftcu_project_point(const siftcu_lens *lens, const siftcu_camera_pose *pose, siftcu_vec3 point,
                                     siftcu_vec2 *pixel);

/* The unit direction in the world that a pixel sees. */
SIFTCU_API siftcu_vec3 siftcu_cast_ray(const siftcu_lens *lens, const siftcu_camera_pose *pose, siftcu_vec2 pixel);

/* The unit quaternion of a rotation: x, y, z and w, which is not negative. */
SIFTCU_API void siftcu_mat3_to_quaternion(siftcu_mat3 rotation, double quaternion[4]);

#define SIFTCU_LENS_SAMPLE_PAIRS 256

/* What a pair of views from one camera tells of its lens. It has no pointers, so it may be kept in a file. */
typedef struct siftcu_lens_sample {
    siftcu_size picture;
    int count; /* 0 if they tell nothing: they have under 100 inliers, or show no depth */
    siftcu_pair pairs[SIFTCU_LENS_SAMPLE_PAIRS];
    siftcu_mat3 fundamental;
    double noise; /* the mean error that it leaves, in pixels */
} siftcu_lens_sample;

/* `pairs` are those that were fitted, with the results in host memory. */
SIFTCU_API siftcu_status siftcu_sample_lens(const siftcu_fitted *fitted, const siftcu_pair *pairs, siftcu_size picture,
                                            siftcu_lens_sample *sample, siftcu_error *err);

typedef struct siftcu_calibration {
    siftcu_lens lens; /* a pinhole with k1 and k2 */
    /* Standard deviations, which are large if the camera's motion leaves a term open. The first is a share. */
    double focal_deviation;
    siftcu_vec2 centre_deviation;
    double k1_deviation, k2_deviation;
} siftcu_calibration;

/* The lens that best explains the samples, each with a motion of its own. None may be empty.
 * `focal` is the fy to start from, or 0, and `pixel_aspect` a pixel's width over its height. */
SIFTCU_API siftcu_status siftcu_calibrate_lens(const siftcu_lens_sample *samples, int count, double focal,
                                               double pixel_aspect, siftcu_calibration *calibration, siftcu_error *err);

typedef struct siftcu_lens_test {
    bool explained; /* the lens does nearly as well as the sample's fundamental matrix, which would allow a zoom */
    double zoom;    /* if not, the second view's focal length over the first's that suits it best, to 1%; otherwise 1 */
} siftcu_lens_test;

/* Sets a test for each sample. They are shared out among `threads`, or with 0 among all the process's cores. */
SIFTCU_API siftcu_status siftcu_test_lens(const siftcu_lens *lens, const siftcu_lens_sample *samples, int count,
                                          int threads, siftcu_lens_test *tests, siftcu_error *err);

/* ---- The camera's path: these objects take a tracker's frames, every one and in order, with the points in host
 * memory. Only with describe_points can they recognise a place, to close a loop or to recover from a loss. ---- */

/* A tracker's max_features that suits them. More make a denser cloud, but hardly a better path. */
#define SIFTCU_PATH_POINTS 1000

/* A single camera cannot tell the size of a scene. It is scaled so that its points are typically so far away. */
#define SIFTCU_SCENE_DEPTH 5.0

typedef struct siftcu_path_params {
    size_t size;
    const siftcu_lens *lens; /* of every frame, or NULL to estimate it */
    double pixel_aspect;     /* a pixel's width over its height, for a lens that is estimated */
    double focal;            /* such a lens's fy to start from, in pixels, or 0 */
    SIFTCU_END_OF_VERSION;
} siftcu_path_params;

#define SIFTCU_PATH_DEFAULTS                                                                                           \
    {                                                                                                                  \
        sizeof(siftcu_path_params), NULL, 1.0, 0.0                                                                     \
    }

typedef struct siftcu_scene_point {
    int64_t track; /* the first that showed it */
    siftcu_vec3 position;
    float error; /* the mean distance of its projections from its track, in pixels */
} siftcu_scene_point;

typedef enum siftcu_shot_kind {
    SIFTCU_SHOT_MOVING,  /* there is parallax, and so a path and a scene */
    SIFTCU_SHOT_TURNING, /* there is none, as from a tripod: every centre is 0, and there are no points */
    SIFTCU_SHOT_STILL,   /* nor does the camera turn or zoom */
} siftcu_shot_kind;

typedef enum siftcu_lens_source {
    SIFTCU_LENS_GIVEN,
    SIFTCU_LENS_MEASURED,
    SIFTCU_LENS_ASSUMED, /* the motion leaves the focal length open, so it stays near the start */
} siftcu_lens_source;

typedef struct siftcu_posed_frame {
    int64_t frame; /* counts those that were added, from 0 */
    siftcu_camera_pose pose;
    int inliers; /* the points that bear it out, */
    float error; /* and their mean reprojection error, in pixels */
    bool is_keyframe;
} siftcu_posed_frame;

#define SIFTCU_DOUBTFUL_OUTLIERS 0.12

/* Frames that share a world and a lens. A cut or a break in tracking begins another, unless a place that is seen on
 * both sides joins them. It grows at its end. */
typedef struct siftcu_shot {
    siftcu_shot_kind kind;
    int frame_count, point_count;
    const siftcu_posed_frame *frames; /* in order, without those that have no pose */
    const siftcu_scene_point *points; /* by track */
    float error;                      /* the mean reprojection error, in pixels */
    int revisits;                     /* how often a place that was seen again closed a loop or bridged a break */

    siftcu_lens lens;
    siftcu_lens_source lens_source;
    double focal_deviation; /* the focal length's standard deviation, as a share of it; 0 if it was given */
    bool zooms;
    /* A rolling shutter's time to cross the picture from the left and from the top, in frames; zeros for none. A pose
     * is that of the picture's middle. */
    siftcu_vec2 readout;

    /* Two signs of a wrong path, which `error` does not show, since it counts only inliers. */
    double outlier_share; /* of the still scene's tracks. Doubt the path if it is past SIFTCU_DOUBTFUL_OUTLIERS */
    int64_t weak_frame;   /* where so few points join what is before and after that the scale may step; or -1 */
} siftcu_shot;

/* Finds the camera's path, its lens and the scene from a whole video. It holds 32 bytes for each point of each frame,
 * and 150 more in a keyframe. */
typedef struct siftcu_solver siftcu_solver;

SIFTCU_API siftcu_status siftcu_solver_create(siftcu_solver **out, siftcu_context *context,
                                              const siftcu_path_params *params, siftcu_error *err);
SIFTCU_API void siftcu_solver_destroy(siftcu_solver *solver);

/* Copies what it needs. With a given lens, a picture of another size is an argument error. */
SIFTCU_API siftcu_status siftcu_solver_add(siftcu_solver *solver, const siftcu_tracked_frame *frame,
                                           siftcu_size picture, siftcu_error *err);

/* Is told the share of the work that is done, on the caller's thread. False stops the work, with an argument error. */
typedef bool siftcu_progress(void *user, double done);

/* Solves the frames so far, and gives the number of shots, which is 0 if no frame has enough points. `progress` may be
 * NULL. */
SIFTCU_API siftcu_status siftcu_solver_solve(siftcu_solver *solver, siftcu_progress *progress, void *user, int *shots,
                                             siftcu_error *err);

/* The one with the most frames is 0. It holds until the next add or solve. NULL if there is no such shot. */
SIFTCU_API const siftcu_shot *siftcu_solver_shot(const siftcu_solver *solver, int shot);

typedef struct siftcu_observation {
    int view, point;
    float x, y; /* without a rolling shutter's skew */
} siftcu_observation;

/* Some frames of a shot, as a reconstruction of their own. Its points are those that two of them see, fitted to them
 * alone. It grows at its end. */
typedef struct siftcu_sparse_model {
    int view_count, point_count, observation_count;
    const siftcu_posed_frame *views;
    const siftcu_scene_point *points;
    const siftcu_observation *observations; /* by point, and then by view */
} siftcu_sparse_model;

/* Takes so many frames, or all if there are no more, spread evenly over the camera's motion. The solver owns *model,
 * which holds until the next such call, add or solve. */
SIFTCU_API siftcu_status siftcu_solver_choose_views(siftcu_solver *solver, int shot, int views,
                                                    const siftcu_sparse_model **model, siftcu_error *err);

/* It grows at its end. */
typedef struct siftcu_odometry {
    bool is_posed; /* if not, `posed` has only its frame */
    siftcu_posed_frame posed;
    /* Poses with the same number share a world. A cut or a loss begins the next, from where the camera last was, and a
     * place that is recognised brings an earlier one back. */
    int shot;
    bool has_depth; /* the shot has had parallax. Until then there are no points, and all is taken to be equally far */
    siftcu_lens lens; /* a given one's radial terms are trimmed, if the footage clearly contradicts them */
    siftcu_lens_source lens_source;
    /* The points that this frame has added or moved. One that comes again, by its track, replaces itself. */
    int point_count;
    const siftcu_scene_point *points;
} siftcu_odometry;

/* Gives each frame a pose from the frames so far, in bounded memory. */
typedef struct siftcu_odometer siftcu_odometer;

SIFTCU_API siftcu_status siftcu_odometer_create(siftcu_odometer **out, siftcu_context *context,
                                                const siftcu_path_params *params, siftcu_error *err);
SIFTCU_API void siftcu_odometer_destroy(siftcu_odometer *odometer);

/* As for a solver. The odometer owns *odometry, which holds until the next add. */
SIFTCU_API siftcu_status siftcu_odometer_add(siftcu_odometer *odometer, const siftcu_tracked_frame *frame,
                                             siftcu_size picture, const siftcu_odometry **odometry, siftcu_error *err);

typedef struct siftcu_scene_spot {
    siftcu_vec3 position;
    siftcu_vec3 normal; /* of the surface there, towards the camera */
    /* The point nearest to it. To stay in place as the scene is refined, move the spot as that one moves. */
    siftcu_scene_point support;
} siftcu_scene_spot;

/* What a pixel of the last frame shows, from the points around it. False if that frame has no pose or none are near. */
SIFTCU_API bool siftcu_odometer_locate(const siftcu_odometer *odometer, siftcu_vec2 pixel, siftcu_scene_spot *spot);

/* Points that the caller has kept, and where one frame shows each. With them an earlier frame can be worked on. */
typedef struct siftcu_seen_points {
    const siftcu_lens *lens;
    const siftcu_scene_point *points;
    const siftcu_vec2 *pixels;
    int count;
} siftcu_seen_points;

/* Fits the pose, from where it is, and sets its inliers and error. False, and no change, if too few points agree. */
SIFTCU_API bool siftcu_refit_pose(const siftcu_seen_points *seen, siftcu_posed_frame *posed);

/* As siftcu_odometer_locate(), in that frame. */
SIFTCU_API bool siftcu_locate_pixel(const siftcu_seen_points *seen, const siftcu_camera_pose *pose, siftcu_vec2 pixel,
                                    siftcu_scene_spot *spot);

/* ---- Stabilising ---- */

#define SIFTCU_MESH_SIDE 21

/* A warp. Its vertices lie evenly over the result, from the centre of the first pixel to that of the last, by rows.
 * Each holds the x and y in the original that are shown there. Between them it is bilinear. */
typedef struct siftcu_mesh {
    siftcu_size picture; /* of both */
    float vertices[SIFTCU_MESH_SIDE][SIFTCU_MESH_SIDE][2];
} siftcu_mesh;

/* A tracker's max_features and contrast that suit a stabiliser. Without its faint points, a plain background such as a
 * road would be outvoted by whatever passes in front of it. */
#define SIFTCU_STEADY_POINTS 300
#define SIFTCU_STEADY_CONTRAST 0.0005f

/* The most frames that a stabiliser waits for, whatever their times. */
#define SIFTCU_MAX_LOOK_AHEAD 120

typedef struct siftcu_stabiliser_params {
    size_t size;
    double smoothing;    /* in seconds: motion that goes to and fro in less is shake. 0 only crops. A lock ignores it */
    double keep;         /* the least share of the picture's area that a frame shows, 0.25 to 1 */
    double look_ahead;   /* in seconds: how long a frame waits for those after it. With 0, none waits */
    double pixel_aspect; /* a pixel's width over its height */
    bool lock;           /* holds the view still, as on a tripod, for as long as the crop allows */
    SIFTCU_END_OF_VERSION;
} siftcu_stabiliser_params;

#define SIFTCU_STABILISER_DEFAULTS                                                                                     \
    {                                                                                                                  \
        sizeof(siftcu_stabiliser_params), 3.0, 0.8, 1.5, 1.0, false                                                    \
    }

/* It grows at its end. */
typedef struct siftcu_steady_frame {
    int64_t frame; /* counts those that were added, from 0 */
    double time;
    siftcu_mesh mesh; /* never reaches outside the original */
    double kept;      /* the share of the original's area that it shows */
    bool starts_shot; /* the path begins afresh here: at the first frame, a cut, a restart or a change of size */
    bool is_limited;  /* the edge of the picture has held the path back, or made a lock let go */
} siftcu_steady_frame;

/* Finds a steady path for the camera, and the warp that puts each frame on it. It runs on the host, in flat memory. */
typedef struct siftcu_stabiliser siftcu_stabiliser;

SIFTCU_API siftcu_status siftcu_stabiliser_create(siftcu_stabiliser **out, const siftcu_stabiliser_params *params,
                                                  siftcu_error *err);
SIFTCU_API void siftcu_stabiliser_destroy(siftcu_stabiliser *stabiliser);

/* Takes a tracker's frames, every one and in order, with the points in host memory. `time` is in seconds. An uneven
 * step counts as a usual one, unless the camera's motion bears it out. It is an error to add a frame while another is
 * ready. */
SIFTCU_API siftcu_status siftcu_stabiliser_add(siftcu_stabiliser *stabiliser, const siftcu_tracked_frame *frame,
                                               siftcu_size picture, double time, siftcu_error *err);

/* Makes every frame so far ready, as at the end of a video. The next one added starts a shot. */
SIFTCU_API void siftcu_stabiliser_flush(siftcu_stabiliser *stabiliser);

/* The oldest frame that is ready, or NULL. Call it until then after each add or flush. The stabiliser owns the result,
 * which holds until its next call. */
SIFTCU_API const siftcu_steady_frame *siftcu_stabiliser_next(siftcu_stabiliser *stabiliser);

#define SIFTCU_MAX_PLANES 4

/* A plane of a picture, and where its warped copy goes. The two have one layout, and must not overlap. */
typedef struct siftcu_warp_plane {
    const void *from;
    void *to;
    ptrdiff_t from_stride, to_stride; /* bytes from a row to the next; 0 means packed */
    siftcu_memory from_memory, to_memory;
    int width, height;
    int channels; /* interleaved, 1 to 4: 2 for the chroma of NV12 */
    int bits;     /* 8, or 9 to 16 in samples of two bytes, */
    int shift;    /* above so many bits that are zero: 6 in P010 */
    /* Pixel (x, y) lies at origin + step (x, y) in the mesh's picture. A step of 0 means 1. The chroma of most 4:2:0
     * video has a step of (2, 2) and an origin of (0, 0.5). */
    siftcu_vec2 step, origin;
} siftcu_warp_plane;

/* Resamples pictures through meshes, with a bicubic filter. Past an edge, the last pixel repeats. It works on one
 * picture at a time, so to keep several in flight, use several. It allocates only for a picture larger than any before.
 */
typedef struct siftcu_warper siftcu_warper;

SIFTCU_API siftcu_status siftcu_warper_create(siftcu_warper **out, siftcu_context *context, siftcu_error *err);
SIFTCU_API void siftcu_warper_destroy(siftcu_warper *warper);

/* Starts on a picture of 1 to SIFTCU_MAX_PLANES planes, whose pixels must be left alone until the wait returns.
 * `stream` is as for an image. On CUDA it returns at once, unless host memory is not from siftcu_alloc(). The CPU back
 * end does the work in this call. */
SIFTCU_API siftcu_status siftcu_warper_submit(siftcu_warper *warper, const siftcu_mesh *mesh,
                                              const siftcu_warp_plane *planes, int count, void *stream,
                                              siftcu_error *err);

/* Waits for the submitted picture, if there is one. */
SIFTCU_API siftcu_status siftcu_warper_wait(siftcu_warper *warper, siftcu_error *err);

/* ---- Keeping results ---- */

/* The arrays of one result, which last until they are released: past the next calls of the object that made them, and
 * past its end. Only those in device memory need the context. At least three of an object's results at a time are kept
 * where they are, at no cost. More may be copied, and so is one that leaves megabytes of its buffer empty. */
typedef struct siftcu_kept {
    const siftcu_match *matches;      /* from a matcher; otherwise NULL */
    const siftcu_track_point *points; /* from a tracker; otherwise NULL */
    /* The memory and count of all the arrays, with the keypoints and descriptors if there are any. No times. */
    siftcu_features features; /* last, so that it can grow */
} siftcu_kept;

/* These keep what the object's last wait, match or receive gave. */
SIFTCU_API siftcu_status siftcu_extractor_keep(siftcu_extractor *extractor, const siftcu_kept **kept,
                                               siftcu_error *err);
SIFTCU_API siftcu_status siftcu_matcher_keep(siftcu_matcher *matcher, const siftcu_kept **kept, siftcu_error *err);
SIFTCU_API siftcu_status siftcu_tracker_keep(siftcu_tracker *tracker, const siftcu_kept **kept, siftcu_error *err);

/* The errors of the points that a tracker has kept, which last as they do; otherwise NULL. */
SIFTCU_API const float *siftcu_kept_errors(const siftcu_kept *kept);

/* From any thread, once nothing reads the arrays, on the GPU either. It accepts NULL. */
SIFTCU_API void siftcu_release(const siftcu_kept *kept);

#ifdef __cplusplus
}
#endif

#endif
