#include "app/cli/progress.h"

#include "app/cli/report.h"
#include "video/clock.h"

#include <inttypes.h>
#include <math.h>

#define REDRAW_SECONDS 0.1 /* smooth to the eye, and cheap at thousands of frames a second */
#define FULL_BAR "####################"

enum { BAR_CHARS = sizeof FULL_BAR - 1 };

progress progress_start(const options *opts, int64_t in_input)
{
    const int64_t known = opts->loop ? 0 : in_input;
    const int64_t total = opts->frames > 0 && (known == 0 || opts->frames < known) ? opts->frames : known;
    return (progress){.total = total, .start_seconds = clock_seconds(), .label = ""};
}

progress progress_start_pass(const char *label, int64_t frames)
{
    return (progress){.total = frames, .start_seconds = clock_seconds(), .label = label};
}

static bool take_turn(progress *bar)
{
    const double now = clock_seconds();
    if (now < bar->due_seconds)
        return false;
    bar->due_seconds = now + REDRAW_SECONDS;
    return true;
}

void progress_show_share(progress *bar, double done)
{
    if (take_turn(bar))
        report_status("%s%3d%% [%-*.*s]", bar->label, (int)(100 * done), BAR_CHARS, (int)(done * BAR_CHARS), FULL_BAR);
}

void progress_advance(progress *bar)
{
    bar->done++;
    if (!take_turn(bar))
        return;
    const double rate = (double)bar->done / (clock_seconds() - bar->start_seconds);
    if (bar->done > bar->total) {
        report_status("frame %" PRId64 ", %.1f fps", bar->done, rate);
        return;
    }
    const int percent = (int)(100 * bar->done / bar->total);
    const int64_t left = (int64_t)ceil((double)(bar->total - bar->done) / rate);
    report_status("%s%3d%% [%-*.*s] %" PRId64 ":%02d:%02d left, frame %" PRId64 " of %" PRId64 ", %.1f fps", bar->label,
                  percent, BAR_CHARS, percent * BAR_CHARS / 100, FULL_BAR, left / 3600, (int)(left / 60 % 60),
                  (int)(left % 60), bar->done, bar->total, rate);
}
