#include "app/pipeline/review.h"

#include "app/cli/report.h"

#include <errno.h>
#include <string.h>

#define KEPT_BYTES ((off_t)1 << 30) /* about 5000 frames of the default budget */

void review_start(review *kept)
{
    review_close(kept);
    kept->log = (frame_log){.limit = KEPT_BYTES, .optional = true};
    kept->keeps = true;
}

void review_close(review *kept)
{
    frame_log_close(&kept->log);
}

void review_keep(review *kept, const video_frame *frame, const siftcu_tracked_frame *tracked)
{
    kept->run += tracked->status == SIFTCU_MOTION_FIRST;
    if (!kept->keeps || frame_log_write(&kept->log, &(logged_frame){frame->index, frame->time, kept->run, *tracked}))
        return;
    kept->keeps = false;
    kept->error = errno;
}

void review_note_failure(review *kept)
{
    if (kept->error)
        report_note(
            "seeking ends the tracks, since they cannot be kept in a temporary file: %s; TMPDIR names another folder",
            strerror(kept->error));
    kept->error = 0;
}
