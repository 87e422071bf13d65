#include "video/playhead.h"

#include "video/error.h"
#include "video/range.h"

void video_playhead_move(video_playhead *head, video_position position)
{
    head->wanted = position;
    head->must_seek = head->reader->info.seekable;
    head->short_of_wanted = true;
}

static void keep_worst_damage(video_playhead *head)
{
    const video_damage *pass = &head->reader->damage, *earlier = &head->earlier_damage;
    const bool worse = video_is_damage(pass) && pass->lost + pass->flawed >= earlier->lost + earlier->flawed;
    head->damage = worse ? *pass : *earlier;
    if (worse)
        head->damaged = true;
}

static video_status read_in_range(video_playhead *head, video_picture *picture, siftcu_error *err)
{
    video_reader *reader = head->reader;
    if (head->must_seek) {
        head->must_seek = false;
        head->earlier_damage = head->damage;
        if (!reader->seek(reader, head->wanted, err))
            return VIDEO_FAILED;
    }
    do {
        const video_status status = video_is_cancelled(head->request) ? VIDEO_END : reader->read(reader, picture, err);
        keep_worst_damage(head);
        if (status != VIDEO_FRAME)
            return status;
    } while (head->short_of_wanted && video_is_before(picture->index, picture->time, head->wanted));
    head->short_of_wanted = false;
    const video_options *options = &head->request->params.options;
    const bool past = options->duration > 0 && video_time_reaches(picture->time, options->start + options->duration);
    return past ? VIDEO_END : VIDEO_FRAME;
}

video_status video_playhead_read(video_playhead *head, video_picture *picture, siftcu_error *err)
{
    const video_status status = read_in_range(head, picture, err);
    if (status != VIDEO_END || !head->loops || !head->reader->info.seekable || video_is_cancelled(head->request))
        return status;
    video_playhead_move(head, (video_position){.time = head->request->params.options.start});
    return read_in_range(head, picture, err);
}

bool video_playhead_explain_end(const video_playhead *head, siftcu_error *err)
{
    const video_options *options = &head->request->params.options;
    if (video_is_cancelled(head->request))
        return VIDEO_FAIL(err, "interrupted");
    if (head->reader->damage.cause.message[0] && (head->reader->info.live || options->start == 0))
        return VIDEO_FAIL(err, "%s", head->reader->damage.cause.message);
    if (options->start > 0 && head->short_of_wanted)
        return VIDEO_FAIL(err, "it has no frame at or after %g s", options->start);
    return VIDEO_FAIL(err, "it has no frame from %g s to %g s", options->start, options->start + options->duration);
}
