#include "app/commands/play/editing/subjects.h"

#include "app/cli/report.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

void subjects_free(subjects *list)
{
    frame_log_close(&list->log);
    frame_buffer_free(&list->buffer);
    free(list->items);
    free(list->points);
}

static bool reserve(subjects *list, int count)
{
    subject *items = reallocarray(list->items, count, sizeof *items);
    if (items)
        list->items = items;
    siftcu_chosen_point *points = items ? reallocarray(list->points, count, sizeof *points) : NULL;
    if (!points)
        return report_error("out of memory");
    list->points = points;
    return true;
}

static bool comes_before(subject_key a, subject_key b)
{
    return a.kind != b.kind ? a.kind < b.kind : a.id < b.id;
}

/* Where the subject is, or would go. */
static int locate(const subjects *list, subject_key key)
{
    int low = 0;
    for (int high = list->count; low < high;) {
        const int middle = (low + high) / 2;
        if (comes_before(list->items[middle].key, key))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static subject *find(const subjects *list, subject_key key)
{
    const int index = locate(list, key);
    return index < list->count && !comes_before(key, list->items[index].key) ? &list->items[index] : NULL;
}

/* There must be room. It is as if it had been chosen after the last frame. */
static subject *insert(subjects *list, subject_key key)
{
    const int index = locate(list, key);
    subject *item = &list->items[index];
    memmove(item + 1, item, (list->count++ - index) * sizeof *item);
    list->point_count += key.kind == SUBJECT_POINT;
    *item = (subject){key, {[FORWARDS] = {.reached = INT64_MAX}, [BACKWARDS] = {.origin = -INT64_MAX}}};
    return item;
}

/* The frame itself is the forward tracker's to record. Only the earliest choice is followed backwards. */
static void choose(subject *item, int64_t frame, const float place[8])
{
    subject_progress *on = &item->ways[FORWARDS], *back = &item->ways[BACKWARDS];
    on->last_choice = MAX(on->last_choice, frame);
    on->held = on->ended = false;
    if (frame - 1 <= on->reached) {
        on->reached = frame - 1;
        on->origin = frame;
        memcpy(on->place, place, sizeof on->place);
    }
    const int64_t position = position_of(BACKWARDS, frame);
    if (position >= back->origin)
        *back = (subject_progress){.reached = position, .origin = position, .last_choice = position};
}

static void choose_in_room(subjects *list, subject_key key, int64_t frame, const float place[8])
{
    subject *item = find(list, key);
    choose(item ? item : insert(list, key), frame, place);
}

bool subjects_init(subjects *list, const choices *set)
{
    if (!reserve(list, set->id_count + SIFTCU_MAX_SURFACES))
        return false;
    for (int i = 0; i < set->id_count; i++) /* in order, so that none has to move */
        insert(list, (subject_key){SUBJECT_POINT, set->earliest[i].id});
    for (int i = 0; i < set->point_count; i++) {
        const point_choice *point = &set->points[i];
        choose_in_room(list, (subject_key){SUBJECT_POINT, point->id}, point->frame, (float[8]){point->x, point->y});
    }
    for (int i = 0; i < set->surfaces.count; i++) {
        const surface_choice *surface = &set->surfaces.items[i];
        if (!surface->target)
            choose_in_room(list, (subject_key){SUBJECT_REGION, surface->id}, surface->frame, surface->corners);
    }
    return true;
}

bool subjects_choose(subjects *list, subject_key key, int64_t frame, const float place[8])
{
    if (!reserve(list, list->count + 1))
        return false;
    choose_in_room(list, key, frame, place);
    return true;
}

void subjects_remove(subjects *list, subject_key key)
{
    subject *item = find(list, key);
    if (!item)
        return;
    list->point_count -= key.kind == SUBJECT_POINT;
    memmove(item, item + 1, (--list->count - (item - list->items)) * sizeof *item);
}

static bool is_behind(const subject_progress *progress, int64_t position)
{
    return !progress->ended && progress->reached < position;
}

backlog subjects_behind(const subjects *list, direction way, int64_t position)
{
    backlog todo = {.origin = INT64_MAX, .unheld_origin = INT64_MAX};
    for (int i = 0; i < list->count; i++) {
        const subject_progress *progress = &list->items[i].ways[way];
        if (!is_behind(progress, position))
            continue;
        todo.any = true;
        todo.any_held |= progress->held;
        todo.origin = MIN(todo.origin, progress->origin);
        if (!progress->held)
            todo.unheld_origin = MIN(todo.unheld_origin, progress->origin);
    }
    return todo;
}

void subjects_hold(subjects *list, direction way, subject_key key, int64_t frame, const float place[8])
{
    subject_progress *progress = &find(list, key)->ways[way];
    progress->held = true;
    progress->origin = MAX(progress->origin, position_of(way, frame));
    memcpy(progress->place, place, sizeof progress->place);
}

void subjects_release(subjects *list, direction way)
{
    for (int i = 0; i < list->count; i++)
        list->items[i].ways[way].held = false;
}

void subjects_end(subjects *list, direction way, int64_t position)
{
    for (int i = 0; i < list->count; i++)
        list->items[i].ways[way].ended |= is_behind(&list->items[i].ways[way], position);
}

static bool is_logged(const subject *item, int64_t frame)
{
    return item->ways[FORWARDS].reached >= frame && item->ways[BACKWARDS].reached >= position_of(BACKWARDS, frame);
}

/* What has just been chosen is shown at once, before a tracker has had it. */
static siftcu_sighting sighting_unless_logged(const subject *item, int64_t frame)
{
    return item->ways[FORWARDS].origin == frame ? SIFTCU_SIGHTING_SEEN : SIFTCU_SIGHTING_ENDED;
}

static siftcu_chosen_point point_at(int64_t id, siftcu_sighting sighting, const float place[8])
{
    return (siftcu_chosen_point){.id = id, .sighting = sighting, .keypoint = {.x = place[0], .y = place[1]}};
}

static siftcu_surface region_at(int64_t id, siftcu_sighting sighting, const float place[8])
{
    siftcu_surface region = {.id = id, .sighting = sighting, .fit.found = sighting == SIFTCU_SIGHTING_SEEN};
    memcpy(region.corners, place, sizeof region.corners);
    return region;
}

const logged_frame *subjects_list(subjects *list, int64_t frame)
{
    const logged_frame *logged = frame_log_read(&list->log, frame, &list->buffer);
    if (!logged)
        return NULL;
    for (int i = 0, next = 0; i < list->count; i++) {
        const subject *item = &list->items[i];
        const int64_t id = item->key.id;
        const siftcu_sighting otherwise = sighting_unless_logged(item, frame);
        const float *place = item->ways[FORWARDS].place;
        if (i < list->point_count) {
            const siftcu_chosen_point *point = frame_find_point(&logged->tracked, id, &next);
            list->points[i] = point && is_logged(item, frame) ? *point : point_at(id, otherwise, place);
        } else {
            const siftcu_surface *region = frame_find_surface(&logged->tracked, id);
            list->surfaces[i - list->point_count] =
                region && is_logged(item, frame) ? *region : region_at(id, otherwise, place);
        }
    }
    list->listed = (logged_frame){.index = logged->index, .time = logged->time};
    list->listed.tracked = (siftcu_tracked_frame){.chosen = list->points,
                                                  .chosen_count = list->point_count,
                                                  .surfaces = list->surfaces,
                                                  .surface_count = list->count - list->point_count};
    return &list->listed;
}

/* Gives whether the sighting is news. */
static bool advance(subject_progress *progress, int64_t position, siftcu_sighting sighting, const float place[8])
{
    if (!progress->held)
        return false;
    if (sighting == SIFTCU_SIGHTING_SEEN)
        memcpy(progress->place, place, sizeof progress->place);
    if (!is_behind(progress, position))
        return false;
    progress->reached = position;
    progress->ended = sighting == SIFTCU_SIGHTING_ENDED && position >= progress->last_choice;
    return true;
}

static void record_points(subjects *list, direction way, const logged_frame *seen)
{
    for (int i = 0, next = 0; i < list->point_count; i++) {
        subject_progress *progress = &list->items[i].ways[way];
        const siftcu_chosen_point *point = frame_find_point(&seen->tracked, list->items[i].key.id, &next);
        if (!point || !advance(progress, position_of(way, seen->index), point->sighting,
                               (float[8]){point->keypoint.x, point->keypoint.y}))
            continue;
        const bool is_seen = point->sighting == SIFTCU_SIGHTING_SEEN;
        list->points[i] = is_seen ? *point : point_at(point->id, point->sighting, progress->place);
    }
}

static void record_regions(subjects *list, direction way, const logged_frame *seen)
{
    for (int i = list->point_count; i < list->count; i++) {
        subject_progress *progress = &list->items[i].ways[way];
        const siftcu_surface *region = frame_find_surface(&seen->tracked, list->items[i].key.id);
        if (!region ||
            !advance(progress, position_of(way, seen->index), region->sighting, (const float *)region->corners))
            continue;
        siftcu_surface *listed = &list->surfaces[i - list->point_count];
        *listed = *region;
        memcpy(listed->corners, progress->place, sizeof listed->corners);
    }
}

bool subjects_record(subjects *list, direction way, const logged_frame *seen)
{
    if (!subjects_list(list, seen->index))
        return false;
    record_points(list, way, seen);
    record_regions(list, way, seen);
    list->listed.index = seen->index;
    list->listed.time = seen->time;
    return frame_log_write(&list->log, &list->listed);
}
