/* A thread that decodes an input into a bounded pool of frames. Use a source from one thread. */
#ifndef VIDEO_SOURCE_H
#define VIDEO_SOURCE_H

#include "siftcu_video.h"
#include "video/frame.h"

#define VIDEO_DEFAULT_TIMEOUT 10
#define VIDEO_DEFAULT_SEQUENCE_FPS 30
#define VIDEO_CANNOT_SEEK "cannot seek in a pipe or a live input"

typedef enum video_status { VIDEO_FRAME, VIDEO_END, VIDEO_FAILED } video_status;

/* A sample value of the file's. */
typedef struct video_level {
    bool given;
    float value;
} video_level;

/* As a wish, each field that is 0 or empty leaves the choice open. */
typedef struct video_camera_mode {
    char format[16]; /* FFmpeg's name for it, such as yuyv422 or mjpeg */
    int width, height;
    double fps;
} video_camera_mode;

/* How to read an input. Each 0 is a default. */
typedef struct video_options {
    double start, duration; /* seconds: the frames from `start`, and before `start + duration` */
    double timeout;         /* seconds of silence after which a camera or a server is given up */
    siftcu_decoder decoder;
    int decoders;           /* how many may work on a file at once */
    bool camera;            /* the input is a camera, whatever its name */
    video_camera_mode mode; /* wanted of a camera; its rate is also a sequence's */
    char *const *images;    /* if there are any, the input is these files, and its name is the first one's */
    int image_count;
    video_level black, white;
} video_options;

typedef struct video_source_params {
    const char *input; /* a file, sequence, URL or camera, "-" or "demo"; it must outlive the source */
    video_options options;
    int frames_held;          /* how many frames the caller may hold at once */
    int64_t max_frames;       /* the source ends after so many; 0 for no limit */
    bool loop;                /* if the input is seekable */
    bool display;             /* fills each frame's planes */
    bool native;              /* or else its native picture */
    bool extras;              /* keeps the sound and the rest, for an encoder that must then take them */
    bool watched;             /* in a window, where quick seeks matter more than the rate of decoding */
    bool converting;          /* fills the planes of each frame that is not in a portable file */
    bool mask;                /* each picture comes as 8-bit grey: 0 where it hides, and otherwise 255 */
    bool host_only;           /* on CUDA, leaves frames in pinned memory instead of uploading them */
    int (*interrupted)(void); /* may be NULL; once it gives other than 0, every wait ends, and the source too */
    /* Any decoding thread may call it, whenever software takes over from NVDEC. With NULL the reason is kept. */
    void (*fell_back)(const char *reason);
} video_source_params;

/* What is known of an input once it is open. */
typedef struct video_info {
    bool still;      /* an image rather than a video */
    bool live;       /* it comes at its own pace, so a slow reader gets the newest frame */
    bool seekable;   /* false for live sources and pipes */
    bool images;     /* in a format of photographs, even if more may follow down a pipe */
    bool stills;     /* files or pages, which have no times of their own */
    double duration; /* seconds; 0 if unknown */
    int64_t frames;  /* that a pass will give, by the header or the duration, so not exact; 0 if unknown */
} video_info;

/* The first frame that is at or after both. */
typedef struct video_position {
    int64_t index;
    double time;
} video_position;

/* What was wrong with the input, as far as it was decoded. */
typedef struct video_damage {
    int64_t lost;       /* frames, as far as the header, refused packets and missing segments tell */
    int64_t flawed;     /* frames that were given, with errors */
    bool broken_end;    /* the end is missing or broken, and nothing tells how much that cost */
    siftcu_error cause; /* why the input broke off or was left unread, if that is known; otherwise empty */
} video_damage;

static inline bool video_is_damage(const video_damage *damage)
{
    return damage->lost > 0 || damage->flawed > 0 || damage->broken_end || damage->cause.message[0];
}

#define VIDEO_DAMAGE_LINES 3

/* Gives how many lines it took. */
int video_explain_damage(const video_damage *damage, siftcu_error lines[VIDEO_DAMAGE_LINES]);

typedef struct video_source video_source;
typedef struct video_extras video_extras;

/* Opens the input and starts to decode. It needs no context yet, so that an image can be decoded while CUDA
 * starts. Errors, here and below, give the cause without the input's name. Close the source whether or not this
 * succeeds. */
bool video_source_open(video_source **out, const video_source_params *params, siftcu_error *err);

/* Lets frames flow into the context's memory, and waits for the first: an input with none fails. Call it once, before
 * any read. */
bool video_source_attach(video_source *source, siftcu_context *context, siftcu_error *err);

/* Its two halves, between which the caller may poll. */
void video_source_start(video_source *source, siftcu_context *context);
bool video_source_require_frame(video_source *source, siftcu_error *err);

/* Frees every frame, released or not. Call it before the context is destroyed. Accepts NULL. */
void video_source_close(video_source *source);

/* Waits for the next frame, which holds until it is released. With `frame` NULL, it leaves it for the next read. */
video_status video_source_read(video_source *source, const video_frame **frame, siftcu_error *err);

/* Gives back the oldest frame held. */
void video_source_release(video_source *source);

/* Releases it too, but its buffer changes places with this one, which is spare or zeros. */
struct video_buffer;
void video_source_exchange(video_source *source, struct video_buffer *spare);

/* Whether a read would return within so many seconds, for which this waits. */
bool video_source_poll(video_source *source, double seconds);

/* Releases every frame, and goes on from the position, also after the end. The source must be seekable. */
bool video_source_seek(video_source *source, video_position position, siftcu_error *err);

/* Takes effect at the next end that the decoder reaches. */
void video_source_set_loop(video_source *source, bool loop);

const video_info *video_source_describe(const video_source *source);

/* NULL unless they were asked for. */
video_extras *video_source_extras(const video_source *source);

/* How many frames of a live source were passed over because newer ones had come. */
int64_t video_source_count_dropped(const video_source *source);

/* Why software first took over from NVDEC, or NULL. It lasts as long as the source. */
const char *video_source_reason_for_software(const video_source *source);

/* Whether any of the input decoded so far was corrupt or missing. */
bool video_source_is_damaged(const video_source *source);

/* Of the worst pass through the input. Ask only once a read has given the end. */
const video_damage *video_source_damage(const video_source *source);

/* Ends the decoding, and tells the same. */
video_damage video_source_finish(video_source *source);

#endif
