#include "app/commands/solve/summary.h"

#include "app/cli/report.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define MAX_GAPS_NAMED 8

/* What came between the shot's first frame and the pose before it. */
static const char *describe_start(const timeline *line, int64_t first)
{
    bool follows_cut = false;
    for (int64_t i = first; i > 0; i--) {
        follows_cut |= line->frames[i].follows_cut;
        if (line->frames[i - 1].shot >= 0)
            return follows_cut ? ", after a cut" : ", after a break in tracking";
    }
    return "";
}

/* Frames of another shot may lie within it, and do not count. */
static void print_heading(const options *opts, const shot_content *content)
{
    const siftcu_shot *shot = content->shot;
    const timeline *line = content->line;
    const int64_t first = shot->frames[0].frame, last = shot->frames[shot->frame_count - 1].frame;
    int64_t frames = shot->frame_count;
    for (int64_t i = first; i <= last; i++)
        frames += line->frames[i].shot < 0;
    report_note("%s: frames %" PRId64 " to %" PRId64 "%s: %d of %" PRId64
                " posed, " COUNT("point") ", reprojection error %.2f px",
                path_join(opts->output, timeline_shot_path(&line->frames[first], "").text).text,
                line->frames[first].index, line->frames[last].index, describe_start(line, first), shot->frame_count,
                frames, COUNTED(shot->point_count), shot->error);
}

static void print_lens(const options *opts, const siftcu_shot *shot)
{
    const siftcu_lens *lens = &shot->lens;
    char text[128];
    snprintf(text, sizeof text, "%s, focal length %.1f px, k1 %.3f, k2 %.3f",
             lens->projection == SIFTCU_PROJECTION_FISHEYE ? "fisheye lens" : "lens", lens->fy, lens->distortion[0],
             lens->distortion[1]);
    if (shot->lens_source == SIFTCU_LENS_GIVEN)
        report_note("  %s: as given", text);
    else if (shot->lens_source == SIFTCU_LENS_MEASURED)
        report_note("  %s: measured, the focal length to about %.2g%%", text, 100 * shot->focal_deviation);
    else
        report_note("  %s: assumed, since the motion does not determine the focal length; give --camera%s", text,
                    opts->focal > 0 ? "" : " or --focal");
}

static void print_zoom(const siftcu_shot *shot)
{
    double least = INFINITY, most = 0;
    for (int i = 0; i < shot->frame_count; i++) {
        least = fmin(least, shot->frames[i].pose.zoom);
        most = fmax(most, shot->frames[i].pose.zoom);
    }
    report_note("  a zoom, between %.1f and %.1f px; " CAMERA_FILE " has each frame's", least * shot->lens.fy,
                most * shot->lens.fy);
}

void summary_print_shot(const options *opts, const shot_content *content)
{
    const siftcu_shot *shot = content->shot;
    print_heading(opts, content);
    print_lens(opts, shot);
    if (shot->kind == SIFTCU_SHOT_TURNING)
        report_note("  a tripod shot: with no parallax, there are rotations alone and no points");
    if (shot->kind == SIFTCU_SHOT_STILL)
        report_note("  a still camera: it neither moves nor turns, so there are no points");
    if (shot->zooms)
        print_zoom(shot);
    if (shot->readout.x != 0 || shot->readout.y != 0)
        report_note("  a rolling shutter, which takes %.2f of a frame; each pose is that of the picture's middle",
                    hypot(shot->readout.x, shot->readout.y));
    if (shot->revisits > 0)
        report_note("  places recognised, which closed a loop or bridged a break: %d", shot->revisits);
    if (shot->outlier_share > SIFTCU_DOUBTFUL_OUTLIERS)
        report_note("  doubtful: %.0f%% of the tracks do not fit%s", 100 * shot->outlier_share,
                    shot->lens_source == SIFTCU_LENS_GIVEN ? "; is the calibration this camera's?" : "");
    if (shot->weak_frame >= 0)
        report_note("  a weak link at frame %" PRId64 ": few points span it, so the scale may step there",
                    content->line->frames[shot->weak_frame].index);
    if (opts->images && lens_count_terms(&shot->lens) > LENS_POLYNOMIAL_TERMS)
        report_note("  nerfstudio has no rational lens, so give it the model from colmap image_undistorter");
}

static void name_gap(char *text, size_t room, int gap, int64_t first, int64_t last)
{
    const char *comma = gap > 0 ? ", " : "";
    if (gap == MAX_GAPS_NAMED)
        snprintf(text, room, " and more");
    else if (first == last)
        snprintf(text, room, "%s%" PRId64, comma, first);
    else
        snprintf(text, room, "%s%" PRId64 " to %" PRId64, comma, first, last);
}

static void print_gaps(const timeline *line)
{
    char text[512] = "";
    int gaps = 0;
    for (int64_t first = 0, end = 0; first < line->count && gaps <= MAX_GAPS_NAMED; first = ++end) {
        while (end < line->count && line->frames[end].shot < 0)
            end++;
        if (end > first)
            name_gap(strchr(text, '\0'), sizeof text - strlen(text), gaps++, line->frames[first].index,
                     line->frames[end - 1].index);
    }
    if (gaps > 0)
        report_note("frames with no pose: %s", text);
}

static void print_uneven_times(const timeline *line)
{
    const timeline_frame *first = line->frames;
    for (const timeline_frame *frame = first; frame < first + line->count; frame++)
        if (round(timeline_place(frame)) != (double)frame->index) {
            report_note("from frame %" PRId64 ", the times do not fit the frame rate, so Blender may show a pose "
                        "with the wrong frame; to be sure, solve an image sequence",
                        frame->index);
            return;
        }
}

void summary_print_totals(const timeline *line, const footage *found, int shots, double seconds)
{
    int64_t posed = 0;
    for (int64_t i = 0; i < line->count; i++)
        posed += line->frames[i].shot >= 0;
    print_gaps(line);
    if (found->path.text[0])
        print_uneven_times(line);
    report_note("%" PRId64 " of " COUNT("frame") " posed, in " COUNT("shot") ", in %.2f s (%.1f fps)", posed,
                COUNTED(line->count), COUNTED(shots), seconds, (double)line->count / seconds);
}
