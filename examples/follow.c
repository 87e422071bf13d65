/* Follows a point and a region of the first frame through raw 640x360 grey video from standard input. */
#include <siftcu.h>
#include <stdio.h>

enum { WIDTH = 640, HEIGHT = 360 };

static void print_choices(const siftcu_tracked_frame *frame)
{
    const siftcu_chosen_point *point = &frame->chosen[0];
    if (point->sighting == SIFTCU_SIGHTING_SEEN)
        printf("point at %.1f %.1f\n", point->keypoint.x, point->keypoint.y);
    const siftcu_surface *region = &frame->surfaces[0];
    if (region->sighting == SIFTCU_SIGHTING_SEEN)
        printf("first corner at %.1f %.1f\n", region->corners[0][0], region->corners[0][1]);
}

int main(void)
{
    static uint8_t pixels[HEIGHT][WIDTH];
    siftcu_image image = SIFTCU_IMAGE_DEFAULTS;
    image.pixels = pixels;
    image.width = WIDTH;
    image.height = HEIGHT;
    const siftcu_choice point = {.id = 1, .x = 320.5f, .y = 180};
    const float corners[8] = {100, 80, 260, 80, 260, 200, 100, 200};

    siftcu_context *context = NULL;
    siftcu_tracker *tracker = NULL;
    siftcu_error err;
    bool failed = siftcu_context_create(&context, NULL, &err) || siftcu_tracker_create(&tracker, context, NULL, &err) ||
                  siftcu_tracker_add_points(tracker, &point, 1, &err) ||
                  siftcu_tracker_add_region(tracker, 1, corners, &err);
    while (!failed && fread(pixels, sizeof pixels, 1, stdin) == 1) {
        const siftcu_tracked_frame *frame;
        failed = siftcu_tracker_submit(tracker, &image, &err) || siftcu_tracker_receive(tracker, &frame, &err);
        if (!failed)
            print_choices(frame);
    }
    if (failed)
        fprintf(stderr, "%s\n", err.message);
    siftcu_tracker_destroy(tracker);
    siftcu_context_destroy(context);
    return failed;
}
