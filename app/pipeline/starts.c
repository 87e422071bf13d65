#include "app/pipeline/starts.h"

#include "app/cli/report.h"
#include "app/pipeline/choice_checks.h"

#include <inttypes.h>
#include <stdlib.h>

bool start_points(job *work, siftcu_tracker *tracker, const point_choice *points, int count)
{
    if (count == 0)
        return true;
    siftcu_choice *batch = calloc(count, sizeof *batch);
    if (!batch)
        return job_fail_for_memory(work);
    /* An id may not come twice in a call, so a batch ends where the ids stop rising. */
    for (int i = 0, size = 0; i < count && !work->failed; i++) {
        batch[size++] = (siftcu_choice){points[i].id, points[i].x, points[i].y};
        if (i + 1 < count && points[i + 1].id > points[i].id)
            continue;
        job_check(work, 0, siftcu_tracker_add_points(tracker, batch, size, &work->err));
        size = 0;
    }
    free(batch);
    return !work->failed;
}

bool start_region(job *work, siftcu_tracker *tracker, const surface_choice *region)
{
    if (siftcu_tracker_add_region(tracker, region->id, region->corners, &work->err) == SIFTCU_OK)
        return true;
    work->failed = true;
    return report_error("region %" PRId64 ": %s", region->id, work->err.message);
}

bool start_regions(job *work, siftcu_tracker *tracker, const choices *set, int64_t first, int64_t last)
{
    for (int i = 0; i < set->surfaces.count; i++) {
        const surface_choice *surface = &set->surfaces.items[i];
        if (choices_is_region_in(surface, first, last) && !start_region(work, tracker, surface))
            return false;
    }
    return true;
}

bool start_choices(job *work, siftcu_tracker *tracker, const choices *set, int64_t first, int64_t last,
                   const siftcu_image *picture)
{
    const point_choice *points = NULL;
    const int count = choices_find_points(set, first, last, &points);
    return choices_require_inside(set, work, first, last, picture) && start_points(work, tracker, points, count) &&
           start_regions(work, tracker, set, first, last);
}
