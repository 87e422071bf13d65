/* Opens and closes a siftcu_video, and waits for it. */
#include "video/video_state.h"

#include "core/arguments.h"
#include "video/clock.h"
#include "video/error.h"
#include "video/ffmpeg_log.h"

#include <math.h>

#define PATIENCE_SECONDS 0.05
#define MAX_RATE 1e6    /* times count to the microsecond */
#define MAX_SECONDS 1e9 /* so that microseconds fit in 64 bits */

/* A call that is opening an input. */
typedef struct opening {
    const siftcu_video_params *params;
    double last_asked;
    bool stopped;
} opening;

static _Thread_local opening *this_thread_opens;

/* A source asks on any of its threads, and often. The caller is asked only on its own, and seldom. */
static int is_opening_stopped(void)
{
    opening *call = this_thread_opens;
    if (!call)
        return false;
    if (!call->stopped && call->params->keep_waiting && clock_seconds() - call->last_asked >= PATIENCE_SECONDS) {
        this_thread_opens = NULL; /* it may open a video of its own */
        call->stopped = !call->params->keep_waiting(call->params->user);
        this_thread_opens = call;
        call->last_asked = clock_seconds();
    }
    return call->stopped;
}

siftcu_status video_wait(const siftcu_video *video, siftcu_error *err)
{
    const siftcu_video_params *params = &video->params;
    while (params->keep_waiting && !video_source_poll(video->source, PATIENCE_SECONDS))
        if (!params->keep_waiting(params->user))
            return SIFTCU_FAIL(err, SIFTCU_ERROR_STOPPED, "stopped while waiting for a frame");
    return SIFTCU_OK;
}

siftcu_status video_pass_on(const siftcu_error *cause, siftcu_error *err)
{
    return SIFTCU_FAIL(err, video_lacked_memory(cause) ? SIFTCU_ERROR_MEMORY : SIFTCU_ERROR_INPUT, "%s",
                       cause->message);
}

/* A deeper queue would only add delay where the CPU works inside submit, and where frames come live. */
int video_choose_frames_in_flight(const siftcu_context *context, const video_info *input)
{
    return siftcu_context_describe(context)->backend == SIFTCU_BACKEND_CUDA && !input->live ? VIDEO_USUAL_IN_FLIGHT : 1;
}

static siftcu_status check_range(const char *name, double value, double most, siftcu_error *err)
{
    if (!(value >= 0 && value <= most))
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "%s must be 0 to %g, not %g", name, most, value);
    return SIFTCU_OK;
}

static siftcu_status check_params(const siftcu_video_params *params, siftcu_error *err)
{
    SIFTCU_TRY(check_range("start", params->start, MAX_SECONDS, err));
    SIFTCU_TRY(check_range("duration", params->duration, MAX_SECONDS, err));
    SIFTCU_TRY(check_range("timeout", params->timeout, MAX_SECONDS, err));
    SIFTCU_TRY(check_range("fps", params->fps, MAX_RATE, err));
    SIFTCU_TRY(check_range("decoders", params->decoders, SIFTCU_MAX_DECODERS, err));
    SIFTCU_TRY(check_range("frames_in_flight", params->frames_in_flight, SIFTCU_MAX_IN_FLIGHT, err));
    if (params->fps > 0 && params->fps < 1 / MAX_RATE)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "fps must be 0 or at least %g", 1 / MAX_RATE);
    if ((unsigned)params->decoder > SIFTCU_DECODER_SOFTWARE)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "%d is not a decoder", (int)params->decoder);
    if (isinf(params->black) || isinf(params->white) || params->white <= params->black)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "white (%g) must be above black (%g), and both finite",
                           params->white, params->black);
    return SIFTCU_OK;
}

static siftcu_status create(siftcu_video **out, siftcu_context *context, const siftcu_video_params *params,
                            siftcu_error *err)
{
    siftcu_video *video = malloc(sizeof *video);
    video_store *store = video ? video_store_create() : NULL;
    if (!store) {
        free(video);
        return SIFTCU_FAIL(err, SIFTCU_ERROR_MEMORY, "out of memory");
    }
    *video = (siftcu_video){.context = context, .params = *params, .store = store};
    *out = video;
    return SIFTCU_OK;
}

siftcu_status video_wrap(siftcu_video **out, siftcu_context *context, video_source *source,
                         const siftcu_video_params *params, siftcu_error *err)
{
    SIFTCU_TRY(create(out, context, params, err));
    (*out)->source = source;
    return SIFTCU_OK;
}

static video_level level_of(float value)
{
    return isnan(value) ? (video_level){0} : (video_level){.given = true, .value = value};
}

static siftcu_status open_source(siftcu_video *video, siftcu_error *err)
{
    const siftcu_video_params *params = &video->params;
    const video_source_params wanted = {
        .input = video->input,
        .options = {.start = params->start,
                    .duration = params->duration,
                    .timeout = params->timeout,
                    .decoder = params->decoder,
                    .decoders = params->decoders,
                    .mode.fps = params->fps,
                    .black = level_of(params->black),
                    .white = level_of(params->white)},
        .frames_held = params->frames_in_flight ? params->frames_in_flight : VIDEO_USUAL_IN_FLIGHT,
        .display = params->colour,
        .interrupted = is_opening_stopped,
    };
    siftcu_error cause;
    video_log_listen(params->ffmpeg_log);
    opening call = {.params = params, .last_asked = clock_seconds()};
    this_thread_opens = &call;
    const bool opened = video_source_open(&video->source, &wanted, &cause);
    this_thread_opens = NULL;
    if (call.stopped)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_STOPPED, "stopped while opening the input");
    if (!opened)
        return video_pass_on(&cause, err);
    video_source_start(video->source, video->context);
    SIFTCU_TRY(video_wait(video, err));
    return video_source_require_frame(video->source, &cause) ? SIFTCU_OK : video_pass_on(&cause, err);
}

static siftcu_status open_input(siftcu_video *video, const char *input, siftcu_error *err)
{
    video->input = strdup(input);
    if (!video->input)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_MEMORY, "out of memory");
    SIFTCU_TRY(open_source(video, err));
    const siftcu_video_frame *first;
    SIFTCU_TRY(video_peek(video, &first, err));
    const video_info *whole = video_source_describe(video->source);
    video->info = (siftcu_video_info){
        .width = first->image->width,
        .height = first->image->height,
        .pixel_aspect = video_whole_frame(first)->pixel_aspect,
        .fps = 1 / first->duration,
        .duration = whole->duration,
        .frames = whole->frames,
        .seekable = whole->seekable,
        .live = whole->live,
        .reason_for_software = video->info.reason_for_software,
    };
    return SIFTCU_OK;
}

siftcu_status siftcu_video_open(siftcu_video **out, siftcu_context *context, const char *input,
                                const siftcu_video_params *given, siftcu_error *err)
{
    SIFTCU_REQUIRE(out, err);
    *out = NULL;
    SIFTCU_REQUIRE(context, err);
    SIFTCU_REQUIRE(input, err);
    siftcu_video_params params = SIFTCU_VIDEO_DEFAULTS;
    SIFTCU_TRY(siftcu_adopt(&params, given, "siftcu_video_params", err));
    SIFTCU_TRY(check_params(&params, err));
    siftcu_video *video;
    SIFTCU_TRY(create(&video, context, &params, err));
    const siftcu_status status = open_input(video, input, err);
    if (status == SIFTCU_OK)
        *out = video;
    else
        siftcu_video_close(video);
    return status;
}

void siftcu_video_close(siftcu_video *video)
{
    if (!video)
        return;
    video_store_close(video->store);
    if (video->input)
        video_source_close(video->source);
    video_block_free(&video->download, video->context, SIFTCU_MEMORY_HOST);
    free(video->input);
    free(video);
}

const siftcu_video_info *siftcu_video_describe(const siftcu_video *video)
{
    return video ? &video->info : NULL;
}
