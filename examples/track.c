/* Prints how far the scene moves in each frame of raw 640x360 grey video from standard input. */
#include <siftcu.h>
#include <stdio.h>

enum { WIDTH = 640, HEIGHT = 360 };

/* A turn or a zoom moves each part differently, so the motion is measured at the middle. */
static void print_motion(const siftcu_tracked_frame *frame)
{
    const siftcu_vec2 middle = {WIDTH / 2.0, HEIGHT / 2.0};
    const siftcu_vec2 now = siftcu_mat3_project(siftcu_mat3_from_rows(frame->motion.matrix), middle);
    printf("%d points, the middle moved by %.1f %.1f px\n", frame->count, now.x - middle.x, now.y - middle.y);
}

int main(void)
{
    static uint8_t pixels[HEIGHT][WIDTH];
    siftcu_image image = SIFTCU_IMAGE_DEFAULTS;
    image.pixels = pixels;
    image.width = WIDTH;
    image.height = HEIGHT;

    siftcu_context *context = NULL;
    siftcu_tracker *tracker = NULL;
    siftcu_error err;
    bool failed = siftcu_context_create(&context, NULL, &err) || siftcu_tracker_create(&tracker, context, NULL, &err);
    while (!failed && fread(pixels, sizeof pixels, 1, stdin) == 1) {
        const siftcu_tracked_frame *frame;
        failed = siftcu_tracker_submit(tracker, &image, &err) || siftcu_tracker_receive(tracker, &frame, &err);
        if (!failed && frame->status == SIFTCU_MOTION_OK)
            print_motion(frame);
    }
    if (failed)
        fprintf(stderr, "%s\n", err.message);
    siftcu_tracker_destroy(tracker);
    siftcu_context_destroy(context);
    return failed;
}
