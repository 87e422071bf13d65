#include "video/losses.h"

#include "video/limit.h"

/* How many frames fit between the last one and this time, which may be earlier. */
static int64_t count_frames_until(const video_losses *losses, const video_container *container, double time,
                                  double longest)
{
    const double seconds = time - losses->next_time;
    return fabs(seconds) < longest ? llround(av_clipd(seconds / container->frame_duration, -INT_MAX, INT_MAX)) : 0;
}

static video_damage sum(video_losses *losses, const video_decoded *decoded, int64_t gap)
{
    video_tally_add(&losses->tally, decoded, gap);
    video_damage damage = video_tally_sum(&losses->tally);
    losses->too_large |= decoded->too_large;
    if (losses->too_large)
        video_explain_limit(&damage.cause);
    return damage;
}

video_damage video_losses_add(video_losses *losses, const video_container *container, const video_decoded *decoded,
                              double time)
{
    const int64_t gap = losses->tally.frames ? count_frames_until(losses, container, time, VIDEO_LONGEST_GAP) : 0;
    losses->next_index++;
    losses->next_time = time + container->frame_duration;
    return sum(losses, decoded, gap);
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
           !video_tally_is_near_fault(&losses->tally);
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
    const int64_t frames = losses->tally.frames - 1; /* the ending was tallied too */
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
    if (in_other_streams > 0 || container->faults.passed_over)
        (void)VIDEO_FAIL(&damage->cause, "it holds another recording, which was not read; give them one by one");
}

video_damage video_losses_finish(video_losses *losses, const video_container *container, const video_decoded *ending)
{
    const video_container_pass *pass = &container->pass;
    if (pass->cut_short)
        video_tally_blame(&losses->tally);
    video_damage damage = sum(losses, ending, 0);
    if (!container->info.live && (pass->cut_short || damage.lost > 0 || damage.flawed > 0))
        add_missing_end(&damage, losses, container);
    add_unread(&damage, container);
    if (pass->failure.message[0])
        damage.cause = pass->failure;
    return damage;
}
