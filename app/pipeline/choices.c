#include "app/pipeline/choices.h"

#include "app/cli/report.h"
#include "app/pipeline/points_file.h"
#include "app/pipeline/search.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static int by_id(const void *first, const void *second)
{
    const point_choice *a = first, *b = second;
    return compare_integers(a->id, b->id);
}

static int by_id_and_frame(const void *first, const void *second)
{
    const point_choice *a = first, *b = second;
    if (a->id != b->id)
        return compare_integers(a->id, b->id);
    return a->frame != b->frame ? compare_integers(a->frame, b->frame) : compare_integers(a->line, b->line);
}

static int by_frame_and_id(const void *first, const void *second)
{
    const point_choice *a = first, *b = second;
    return a->frame != b->frame ? compare_integers(a->frame, b->frame) : compare_integers(a->id, b->id);
}

/* Of the file's points, in order of id and frame. */
static bool list_earliest(choices *set, const char *name)
{
    const int most = set->point_count < SIFTCU_MAX_CHOSEN_POINTS ? set->point_count : SIFTCU_MAX_CHOSEN_POINTS;
    set->earliest = calloc(most, sizeof *set->earliest);
    if (!set->earliest)
        return report_error("out of memory");
    for (int i = 0; i < set->point_count; i++) {
        const point_choice *point = &set->points[i];
        if (i > 0 && by_frame_and_id(point, point - 1) == 0)
            return points_file_report(name, point->line, "line %d has already put track %" PRId64 " in frame %" PRId64,
                                      point[-1].line, point->id, point->frame);
        if (i > 0 && point->id == point[-1].id)
            continue;
        if (set->id_count == most)
            return points_file_report(name, point->line, "at most %d points can be followed", most);
        set->earliest[set->id_count++] = *point;
    }
    return true;
}

bool choices_load(choices *set, const options *opts)
{
    *set = (choices){.surfaces = opts->surfaces};
    if (!opts->points)
        return true;
    if (!points_file_read(opts->points, &set->points, &set->point_count))
        return false;
    qsort(set->points, set->point_count, sizeof *set->points, by_id_and_frame);
    if (!list_earliest(set, opts->points))
        return false;
    qsort(set->points, set->point_count, sizeof *set->points, by_frame_and_id);
    return true;
}

void choices_free(choices *set)
{
    free(set->points);
    free(set->earliest);
    *set = (choices){0};
}

int choices_find_points(const choices *set, int64_t first, int64_t last, const point_choice **points)
{
    const point_choice from = {.frame = first, .id = INT64_MIN}, to = {.frame = last, .id = INT64_MAX};
    const int start = lower_bound(&from, set->points, set->point_count, sizeof from, by_frame_and_id);
    const int end = lower_bound(&to, set->points, set->point_count, sizeof to, by_frame_and_id);
    *points = start < end ? &set->points[start] : NULL;
    return start < end ? end - start : 0;
}

int64_t choices_last_frame(const choices *set, int64_t limit)
{
    const point_choice *points = NULL;
    const int count = choices_find_points(set, 0, limit, &points);
    int64_t last = count > 0 ? points[count - 1].frame : -1;
    for (int i = 0; i < set->surfaces.count; i++)
        if (choices_is_region_in(&set->surfaces.items[i], last, limit))
            last = set->surfaces.items[i].frame;
    return last;
}

int choices_find_id(const choices *set, int64_t id)
{
    const point_choice key = {.id = id};
    const int index = lower_bound(&key, set->earliest, set->id_count, sizeof key, by_id);
    return index < set->id_count && set->earliest[index].id == id ? index : -1;
}

const surface_choice *choices_find_surface(const choices *set, int64_t id)
{
    for (int i = 0; i < set->surfaces.count; i++)
        if (set->surfaces.items[i].id == id)
            return &set->surfaces.items[i];
    return NULL;
}

bool choices_is_region_in(const surface_choice *surface, int64_t first, int64_t last)
{
    return !surface->target && surface->frame >= first && surface->frame <= last;
}

/* A pixel reaches half a pixel from its centre. */
static bool are_beyond_an_edge(const float *coordinates, int count, int side)
{
    int before = 0, after = 0;
    for (int i = 0; i < 2 * count; i += 2) {
        before += coordinates[i] < -0.5f;
        after += coordinates[i] > (float)side - 0.5f;
    }
    return before == count || after == count;
}

bool choices_are_outside(const float *positions, int count, int width, int height)
{
    return are_beyond_an_edge(positions, count, width) || are_beyond_an_edge(positions + 1, count, height);
}

surface_choices choices_targets(const surface_choices *surfaces)
{
    surface_choices targets = {0};
    for (int i = 0; i < surfaces->count; i++)
        if (surfaces->items[i].target)
            targets.items[targets.count++] = surfaces->items[i];
    return targets;
}

int64_t choices_next_point_id(const choices *set)
{
    return set->id_count > 0 ? set->earliest[set->id_count - 1].id + 1 : 0;
}

int64_t choices_next_surface_id(const choices *set)
{
    return set->surfaces.count > 0 ? set->surfaces.items[set->surfaces.count - 1].id + 1 : 0;
}

static bool reserve_one_more(point_choice **list, int count)
{
    point_choice *grown = reallocarray(*list, count + 1, sizeof *grown);
    if (grown)
        *list = grown;
    return grown;
}

/* Inserts the point in order, or replaces its equal. */
static void put(point_choice *list, int *count, point_choice point, ordering order)
{
    const int index = lower_bound(&point, list, *count, sizeof point, order);
    if (index == *count || order(&list[index], &point) != 0)
        memmove(&list[index + 1], &list[index], ((*count)++ - index) * sizeof *list);
    list[index] = point;
}

bool choices_add_point(choices *set, point_choice point, siftcu_error *err)
{
    const int known = choices_find_id(set, point.id);
    if (known < 0 && set->id_count == SIFTCU_MAX_CHOSEN_POINTS) {
        snprintf(err->message, sizeof err->message, "at most %d points can be followed", SIFTCU_MAX_CHOSEN_POINTS);
        return false;
    }
    if (!reserve_one_more(&set->points, set->point_count) || !reserve_one_more(&set->earliest, set->id_count)) {
        *err = (siftcu_error){"out of memory"};
        return false;
    }
    put(set->points, &set->point_count, point, by_frame_and_id);
    if (known < 0 || point.frame <= set->earliest[known].frame)
        put(set->earliest, &set->id_count, point, by_id);
    return true;
}

bool choices_add_surface(choices *set, surface_choice surface, siftcu_error *err)
{
    surface_choices *list = &set->surfaces;
    choices_remove_surface(set, surface.id);
    if (list->count == SIFTCU_MAX_SURFACES) {
        snprintf(err->message, sizeof err->message, "at most %d surfaces can be followed", SIFTCU_MAX_SURFACES);
        return false;
    }
    int index = list->count++;
    for (; index > 0 && list->items[index - 1].id > surface.id; index--)
        list->items[index] = list->items[index - 1];
    list->items[index] = surface;
    return true;
}

/* Gives how many are left. */
static int remove_id(point_choice *list, int count, int64_t id)
{
    int kept = 0;
    for (int i = 0; i < count; i++)
        if (list[i].id != id)
            list[kept++] = list[i];
    return kept;
}

void choices_remove_point(choices *set, int64_t id)
{
    set->point_count = remove_id(set->points, set->point_count, id);
    set->id_count = remove_id(set->earliest, set->id_count, id);
}

void choices_remove_surface(choices *set, int64_t id)
{
    surface_choices *list = &set->surfaces;
    int kept = 0;
    for (int i = 0; i < list->count; i++)
        if (list->items[i].id != id)
            list->items[kept++] = list->items[i];
    list->count = kept;
}

/* Nine digits bring a float back exactly, so that what is written gives the same tracks. */
void choices_write_points(const choices *set, FILE *file)
{
    (void)fputs("frame,track,x,y\n", file);
    for (int i = 0; i < set->point_count; i++) {
        const point_choice *point = &set->points[i];
        (void)fprintf(file, "%" PRId64 ",%" PRId64 ",%.9g,%.9g\n", point->frame, point->id, point->x, point->y);
    }
}

void choices_write_regions(const choices *set, FILE *file)
{
    for (int i = 0; i < set->surfaces.count; i++) {
        const surface_choice *region = &set->surfaces.items[i];
        if (region->target)
            continue;
        (void)fprintf(file, "--region %" PRId64 ":", region->frame);
        for (int j = 0; j < 8; j++)
            (void)fprintf(file, "%.9g%c", region->corners[j], j < 7 ? ',' : '\n');
    }
}
