/* Prints how far the scene moves in each frame of any input that the program reads. */
#include <siftcu_video.h>
#include <stdio.h>

static void print_motion(const siftcu_video_frame *frame, const siftcu_tracked_frame *tracked)
{
    const siftcu_vec2 middle = {frame->image->width / 2.0, frame->image->height / 2.0};
    const siftcu_vec2 now = siftcu_mat3_project(siftcu_mat3_from_rows(tracked->motion.matrix), middle);
    printf("%.2f s: the middle moved by %.1f %.1f px\n", frame->time, now.x - middle.x, now.y - middle.y);
}

int main(int argc, char **argv)
{
    siftcu_context *context = NULL;
    siftcu_tracker *tracker = NULL;
    siftcu_video *video = NULL;
    siftcu_error err;
    bool failed = siftcu_context_create(&context, NULL, &err) || siftcu_tracker_create(&tracker, context, NULL, &err) ||
                  siftcu_video_open(&video, context, argc > 1 ? argv[1] : "-", NULL, &err);
    while (!failed) {
        const siftcu_video_frame *frame;
        const siftcu_tracked_frame *tracked;
        failed = siftcu_video_track(video, tracker, &frame, &tracked, &err);
        if (!frame)
            break;
        if (tracked->status == SIFTCU_MOTION_OK)
            print_motion(frame, tracked);
    }
    if (failed)
        fprintf(stderr, "%s\n", err.message);
    siftcu_video_close(video);
    siftcu_tracker_destroy(tracker);
    siftcu_context_destroy(context);
    return failed;
}
