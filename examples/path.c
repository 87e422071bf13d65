/* Prints the lens and the camera's path in raw 640x360 grey video from standard input. */
#include <siftcu.h>
#include <stdio.h>

enum { WIDTH = 640, HEIGHT = 360 };

static void print_shot(const siftcu_shot *shot)
{
    printf("focal length %.0f, %s\n", shot->lens.fy, shot->lens_source == SIFTCU_LENS_ASSUMED ? "assumed" : "measured");
    for (int i = 0; i < shot->frame_count; i++) {
        const siftcu_vec3 at = shot->frames[i].pose.centre;
        printf("frame %lld at %.4f %.4f %.4f\n", (long long)shot->frames[i].frame, at.x, at.y, at.z);
    }
}

int main(void)
{
    static uint8_t pixels[HEIGHT][WIDTH];
    siftcu_image image = SIFTCU_IMAGE_DEFAULTS;
    image.pixels = pixels;
    image.width = WIDTH;
    image.height = HEIGHT;
    siftcu_extractor_params extraction = SIFTCU_EXTRACTOR_DEFAULTS;
    extraction.max_features = SIFTCU_PATH_POINTS;
    siftcu_tracker_params tracking = SIFTCU_TRACKER_DEFAULTS;
    tracking.extraction = &extraction;
    tracking.describe_points = true;

    siftcu_context *context = NULL;
    siftcu_tracker *tracker = NULL;
    siftcu_solver *solver = NULL;
    siftcu_error err;
    bool failed = siftcu_context_create(&context, NULL, &err) ||
                  siftcu_tracker_create(&tracker, context, &tracking, &err) ||
                  siftcu_solver_create(&solver, context, NULL, &err);
    while (!failed && fread(pixels, sizeof pixels, 1, stdin) == 1) {
        const siftcu_tracked_frame *frame;
        failed = siftcu_tracker_submit(tracker, &image, &err) || siftcu_tracker_receive(tracker, &frame, &err) ||
                 siftcu_solver_add(solver, frame, (siftcu_size){WIDTH, HEIGHT}, &err);
    }
    int shots = 0;
    failed = failed || siftcu_solver_solve(solver, NULL, NULL, &shots, &err);
    for (int i = 0; i < shots; i++)
        print_shot(siftcu_solver_shot(solver, i));
    if (failed)
        fprintf(stderr, "%s\n", err.message);
    siftcu_solver_destroy(solver);
    siftcu_tracker_destroy(tracker);
    siftcu_context_destroy(context);
    return failed;
}
