/* video-speed INPUT MAX-FEATURES: tracks an input through siftcu_video.h, for video_speed.py. It prints the frames. */
#include "benchmarks/check.h"
#include "siftcu_video.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    if (argc != 3)
        errx(EXIT_FAILURE, "usage: video-speed INPUT MAX-FEATURES");
    siftcu_extractor_params extraction = SIFTCU_EXTRACTOR_DEFAULTS;
    extraction.max_features = (int)strtol(argv[2], NULL, 10);
    siftcu_tracker_params params = SIFTCU_TRACKER_DEFAULTS;
    params.extraction = &extraction;
    siftcu_context *context;
    siftcu_tracker *tracker;
    siftcu_video *video;
    check(siftcu_context_create(&context, NULL, &failure));
    check(siftcu_tracker_create(&tracker, context, &params, &failure));
    check(siftcu_video_open(&video, context, argv[1], NULL, &failure));
    for (long frames = 0;; frames++) {
        const siftcu_video_frame *frame;
        const siftcu_tracked_frame *tracked;
        check(siftcu_video_track(video, tracker, &frame, &tracked, &failure));
        if (!frame) {
            printf("%ld\n", frames);
            break;
        }
    }
    siftcu_video_close(video);
    siftcu_tracker_destroy(tracker);
    siftcu_context_destroy(context);
}
