#include "video/demux/losses.h"

#include "video/limit.h"

#define NEAR_FRAMES 20 /* a fault is heard as its packet goes in, which reordering and threads put so far ahead */

static void note_fault(video_losses *losses)
{
    losses->missing += losses->suspected;
    losses->suspected = 0;
    losses->blamed_until = losses->frames + NEAR_FRAMES;
}

static bool is_near_fault(const video_losses *losses)
{
    return losses->frames < losses->blamed_until;
}

/* How many frames fit between the last one and this time, which may be earlier. */
static int64_t count_frames_until(const video_losses *losses, const video_container *container, double time,
                                  double longest)
{
    const double seconds = time - losses->next_time;
    return fabs(seconds) < longest ? llround(av_clipd(seconds / container->frame_duration, -INT_MAX, INT_MAX)) : 0;
}

/* A gap in time is a loss only near a fault, since a rate may also vary. It is negative where time goes back, so that
 * one wrong timestamp adds up to nothing. */
static video_damage tally(video_losses *losses, const video_decoded *decoded, int64_t gap)
{
    if (losses->frames > losses->suspected_until)
        losses->suspected = 0;
    if (decoded->flawed || decoded->rejected > 0)
        note_fault(losses);
    if (is_near_fault(losses)) {
        losses->missing += gap;
    } else if (gap != 0) {
        losses->suspected += gap;
        losses->suspected_until = losses->frames + NEAR_FRAMES;
    }
    losses->flawed += decoded->flawed;
    losses->rejected += decoded->rejected;
    losses->frames++;
    video_damage damage = {.lost = FFMAX(losses->missing, losses->rejected), .flawed = losses->flawed};
    losses->too_large |= decoded->too_large;
    if (losses->too_large)
        video_explain_limit(&damage.cause);
    return damage;
}

video_damage video_losses_add(video_losses *losses, const video_container *container, const video_decoded *decoded,
                              double time)
{
    const int64_t gap = losses->frames ? count_frames_until(losses, container, time, VIDEO_LONGEST_GAP) : 0;
    losses->next_index++;
    losses->next_time = time + container->frame_duration;
    return tally(losses, decoded, gap);
}

static bool declares_its_frames(const video_container *container)
{
    const int64_t declared = container->stream->nb_frames;
    return declared > 0 && declared < VIDEO_AVI_UNKNOWN_FRAMES && video_container_is(container, "avi,mp4");
}

/* A loss leaves no gap where frames have no times of their own, nor at a join or the end. In a fragmented MP4 it may
 * take the rest of the file with it. */
static bool shows_its_gaps(const video_losses *losses, const video_container *container)
{
    const bool timed = !(container->format->iformat->flags & AVFMT_NOTIMESTAMPS) && !container->info.images &&
                       container->pass.highest_stamp != AV_NOPTS_VALUE;
    return timed && !video_container_is(container, "avi,mp4") && !container->pass.timeline.has_joins &&
           !is_near_fault(losses);
}

/* Where the duration is found from the last timestamp, it tells nothing. */
static int64_t count_by_header(const video_losses *losses, const video_container *container, int64_t lost)
{
    const AVStream *stream = container->stream;
    const bool declared = declares_its_frames(container);
    if (declared && video_container_is(container, "mp4"))
        return stream->nb_frames - container->hidden_packets - losses->next_index - lost;
    if (declared)
        return count_frames_until(losses, container, (double)stream->nb_frames * av_q2d(stream->time_base), INT_MAX);
    if (container->format->duration_estimation_method == AVFMT_DURATION_FROM_PTS ||
        video_container_is(container, "avi") || !container->pass.cut_short)
        return 0;
    return count_frames_until(losses, container, container->info.duration, INT_MAX);
}

/* A decoder may swallow packets without refusing them, as it does those of another codec. */
static int64_t count_by_packets(const video_losses *losses, const video_container *container, int64_t lost)
{
    const video_container_pass *pass = &container->pass;
    const double end = video_container_time(container, pass->highest_stamp) + container->frame_duration;
    const int64_t frames = losses->frames - 1; /* the ending was tallied too */
    return FFMIN(count_frames_until(losses, container, end, INT_MAX),
                 pass->packets - container->hidden_packets - frames - lost);
}

static void add_missing_end(video_damage *damage, const video_losses *losses, const video_container *container)
{
    const bool cut_short = container->pass.cut_short, still = container->info.still && container->pass.packets == 1;
    const int64_t by_header = still ? 0 : count_by_header(losses, container, damage->lost);
    damage->lost += FFMAX3(0, by_header, count_by_packets(losses, container, damage->lost));
    damage->lost = FFMAX(damage->lost, cut_short);
    const bool counted = by_header > 0 || declares_its_frames(container);
    damage->cut_short = cut_short && !counted;
    damage->more_lost = damage->cut_short || !(still || counted || shows_its_gaps(losses, container));
}

static void add_unread(video_damage *damage, const video_container *container)
{
    const int64_t in_other_streams = video_census_count_unread(&container->pass.census);
    const int pages = container->image.further_pages;
    damage->lost += in_other_streams + pages;
    if (pages > 0)
        (void)VIDEO_FAIL(&damage->cause, "only the first of its %d pages was read; save them as a folder of images",
                         pages + 1);
    if (container->pass.jpegs.has_lost_pictures)
        (void)VIDEO_FAIL(&damage->cause, "pictures after a motion photo were missed; give them as a folder");
    if (in_other_streams > 0 || container->faults.passed_over)
        (void)VIDEO_FAIL(&damage->cause, "it holds another recording, which was not read; give them one by one");
}

video_damage video_losses_finish(video_losses *losses, const video_container *container, const video_decoded *ending)
{
    const video_container_pass *pass = &container->pass;
    if (pass->cut_short)
        note_fault(losses);
    video_damage damage = tally(losses, ending, 0);
    if (!container->info.live && (pass->cut_short || damage.lost > 0 || damage.flawed > 0))
        add_missing_end(&damage, losses, container);
    add_unread(&damage, container);
    if (pass->failure.message[0])
        damage.cause = pass->failure;
    return damage;
}
