/* Prints the camera's motion in any input that the program reads. */
#include <siftcu_video.h>
#include <stdio.h>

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
            printf("%.2f s: moved by %.1f %.1f\n", frame->time, tracked->motion.matrix[2], tracked->motion.matrix[5]);
    }
    if (failed)
        fprintf(stderr, "%s\n", err.message);
    siftcu_video_close(video);
    siftcu_tracker_destroy(tracker);
    siftcu_context_destroy(context);
    return failed;
}
