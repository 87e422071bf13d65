/* Steadies raw 640x360 grey video at 30 fps, from standard input to standard output. */
#include <siftcu.h>
#include <stdio.h>

enum { WIDTH = 640, HEIGHT = 360, HELD = SIFTCU_MAX_LOOK_AHEAD + 1 };

static uint8_t held[HELD][WIDTH * HEIGHT], result[WIDTH * HEIGHT];
static siftcu_error err = {"cannot write"};

static bool write_ready(siftcu_stabiliser *stabiliser, siftcu_warper *warper)
{
    for (const siftcu_steady_frame *steady; (steady = siftcu_stabiliser_next(stabiliser));) {
        const uint8_t *original = held[steady->frame % HELD];
        const siftcu_warp_plane plane = {original, result, .width = WIDTH, .height = HEIGHT, .channels = 1, .bits = 8};
        if (siftcu_warper_submit(warper, &steady->mesh, &plane, 1, NULL, &err) || siftcu_warper_wait(warper, &err) ||
            fwrite(result, sizeof result, 1, stdout) != 1)
            return false;
    }
    return true;
}

static bool steady_video(siftcu_tracker *tracker, siftcu_stabiliser *stabiliser, siftcu_warper *warper)
{
    siftcu_image image = SIFTCU_IMAGE_DEFAULTS;
    image.width = WIDTH;
    image.height = HEIGHT;
    for (int i = 0; fread(held[i % HELD], sizeof *held, 1, stdin) == 1; i++) {
        const siftcu_tracked_frame *frame;
        image.pixels = held[i % HELD];
        if (siftcu_tracker_submit(tracker, &image, &err) || siftcu_tracker_receive(tracker, &frame, &err) ||
            siftcu_stabiliser_add(stabiliser, frame, (siftcu_size){WIDTH, HEIGHT}, i / 30.0, &err) ||
            !write_ready(stabiliser, warper))
            return false;
    }
    siftcu_stabiliser_flush(stabiliser);
    return write_ready(stabiliser, warper);
}

int main(void)
{
    siftcu_extractor_params extraction = SIFTCU_EXTRACTOR_DEFAULTS;
    extraction.max_features = SIFTCU_STEADY_POINTS;
    extraction.contrast = SIFTCU_STEADY_CONTRAST;
    siftcu_tracker_params tracking = SIFTCU_TRACKER_DEFAULTS;
    tracking.extraction = &extraction;

    siftcu_context *context = NULL;
    siftcu_tracker *tracker = NULL;
    siftcu_stabiliser *stabiliser = NULL;
    siftcu_warper *warper = NULL;
    const bool done = !siftcu_context_create(&context, NULL, &err) &&
                      !siftcu_tracker_create(&tracker, context, &tracking, &err) &&
                      !siftcu_stabiliser_create(&stabiliser, NULL, &err) &&
                      !siftcu_warper_create(&warper, context, &err) && steady_video(tracker, stabiliser, warper);
    if (!done)
        fprintf(stderr, "%s\n", err.message);
    siftcu_warper_destroy(warper);
    siftcu_stabiliser_destroy(stabiliser);
    siftcu_tracker_destroy(tracker);
    siftcu_context_destroy(context);
    return !done;
}
