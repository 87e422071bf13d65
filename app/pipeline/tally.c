#include "app/pipeline/tally.h"

#include "app/cli/report.h"

#include <inttypes.h>

/* A format, and its arguments, for a number and a noun that agrees with it. */
#define COUNT(noun) "%" PRId64 " " noun "%s"
#define COUNTED(number) (number), (number) == 1 ? "" : "s"

void tally_add(tally *sums, const siftcu_tracked_frame *tracked)
{
    sums->frames++;
    sums->points += tracked->count;
    sums->matches += tracked->matched;
    sums->cuts += tracked->status == SIFTCU_MOTION_CUT;
    sums->lost += tracked->status == SIFTCU_MOTION_LOST;
    sums->with_target += tracked->target.found;
}

void tally_print(const tally *sums, double seconds, bool seeks_target)
{
    const double frames = (double)sums->frames, points = (double)sums->points;
    const int64_t tracks = sums->points - sums->matches;
    report_note(COUNT("frame") " in %.2f s (%.1f fps); %.0f points and %.0f matches a frame", COUNTED(sums->frames),
                seconds, frames / seconds, points / frames, (double)sums->matches / frames);
    report_note(COUNT("track") " of mean length %.1f; " COUNT("cut") "; " COUNT("lost frame"), COUNTED(tracks),
                tracks > 0 ? points / (double)tracks : 0, COUNTED(sums->cuts), COUNTED(sums->lost));
    if (seeks_target)
        report_note("the target was found in %" PRId64 " of " COUNT("frame"), sums->with_target, COUNTED(sums->frames));
}
