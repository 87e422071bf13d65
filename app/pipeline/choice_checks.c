#include "app/pipeline/choice_checks.h"

#include "app/cli/interrupt.h"
#include "app/cli/report.h"
#include "app/pipeline/points_file.h"

#include <inttypes.h>

/* `fault` goes on from "frame N". */
static bool require_none(const choices *set, job *work, int64_t first, int64_t last, const char *fault)
{
    const point_choice *point = NULL;
    if (choices_find_points(set, first, last, &point) > 0) {
        work->failed = true;
        return points_file_report(work->opts->points, point->line, "frame %" PRId64 " %s", point->frame, fault);
    }
    for (int i = 0; i < set->surfaces.count; i++) {
        const surface_choice *region = &set->surfaces.items[i];
        if (choices_is_region_in(region, first, last)) {
            work->failed = true;
            return report_error("region %" PRId64 ": frame %" PRId64 " %s", region->id, region->frame, fault);
        }
    }
    return true;
}

bool choices_require_none_before(const choices *set, job *work, int64_t first)
{
    return require_none(set, work, 0, first - 1, "is before the first frame that is read");
}

bool choices_require_none_after_end(const choices *set, job *work, int64_t first)
{
    if (work->failed || interrupt_signal()) /* that was not the input's end */
        return false;
    const bool limited = work->opts->frames > 0 || work->opts->video.duration > 0;
    return require_none(set, work, first, INT64_MAX,
                        limited ? "is past the end of the input, or of --frames or --duration"
                                : "is past the end of the input, whose frames count from 0");
}

bool choices_require_none_in_gap(const choices *set, job *work, int64_t first, int64_t last)
{
    return require_none(set, work, first, last, "is missing from the input");
}

/* A pixel reaches half a pixel from its centre. */
static bool is_within(float coordinate, int side)
{
    return coordinate >= -0.5f && coordinate <= (float)side - 0.5f;
}

const point_choice *choices_find_outside(const choices *set, int64_t first, int64_t last, const siftcu_image *picture)
{
    const point_choice *points = NULL;
    const int count = choices_find_points(set, first, last, &points);
    for (int i = 0; i < count; i++)
        if (!is_within(points[i].x, picture->width) || !is_within(points[i].y, picture->height))
            return &points[i];
    return NULL;
}

bool choices_require_inside(const choices *set, job *work, int64_t first, int64_t last, const siftcu_image *picture)
{
    const point_choice *point = choices_find_outside(set, first, last, picture);
    if (!point)
        return true;
    work->failed = true;
    return points_file_report(work->opts->points, point->line, "(%g, %g) is outside the picture, which is %dx%d",
                              point->x, point->y, picture->width, picture->height);
}
