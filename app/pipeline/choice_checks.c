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

bool choices_check_first_frame(const choices *set, job *work, const video_frame *first)
{
    return job_describe_input(work)->live ||
           (require_none(set, work, 0, first->index - 1, "is before the first frame that is read") &&
            choices_require_inside(set, work, first->index, first->index, &first->image));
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

static const point_choice *find_point_outside(const choices *set, int64_t first, int64_t last,
                                              const siftcu_image *picture)
{
    const point_choice *points = NULL;
    const int count = choices_find_points(set, first, last, &points);
    for (int i = 0; i < count; i++)
        if (choices_are_outside((float[]){points[i].x, points[i].y}, 1, picture->width, picture->height))
            return &points[i];
    return NULL;
}

static const surface_choice *find_region_outside(const choices *set, int64_t first, int64_t last,
                                                 const siftcu_image *picture)
{
    for (int i = 0; i < set->surfaces.count; i++) {
        const surface_choice *region = &set->surfaces.items[i];
        if (choices_is_region_in(region, first, last) &&
            choices_are_outside(region->corners, 4, picture->width, picture->height))
            return region;
    }
    return NULL;
}

int64_t choices_find_frame_outside(const choices *set, const siftcu_image *picture)
{
    const point_choice *point = find_point_outside(set, 0, INT64_MAX, picture);
    if (point)
        return point->frame;
    const surface_choice *region = find_region_outside(set, 0, INT64_MAX, picture);
    return region ? region->frame : -1;
}

bool choices_require_inside(const choices *set, job *work, int64_t first, int64_t last, const siftcu_image *picture)
{
    const point_choice *point = find_point_outside(set, first, last, picture);
    const surface_choice *region = find_region_outside(set, first, last, picture);
    if (!point && !region)
        return true;
    work->failed = true;
    if (point)
        return points_file_report(work->opts->points, point->line, "(%g, %g) is outside the picture, which is %dx%d",
                                  point->x, point->y, picture->width, picture->height);
    return report_error("region %" PRId64 ": it is wholly outside the picture, which is %dx%d", region->id,
                        picture->width, picture->height);
}
