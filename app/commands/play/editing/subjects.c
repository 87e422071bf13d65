#include "app/commands/play/editing/subjects.h"

#include "app/cli/report.h"
#include "app/pipeline/search.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

void subjects_free(subjects *list)
{
    for (direction way = FORWARDS; way < DIRECTIONS; way++) {
        frame_log_close(&list->logs[way].frames);
        frame_buffer_free(&list->logs[way].buffer);
        sightings_free(&list->logs[way].lists);
    }
    free(list->items);
}

static bool reserve(subjects *list, int count)
{
    subject *items = reallocarray(list->items, count, sizeof *items);
    if (!items)
        return report_error("out of memory");
    list->items = items;
    return true;
}

static int by_key(const void *first, const void *second)
{
    const subject_key a = ((const subject *)first)->key, b = ((const subject *)second)->key;
    return a.kind != b.kind ? compare_integers(a.kind, b.kind) : compare_integers(a.id, b.id);
}

static subject *find(const subjects *list, subject_key key)
{
    return bsearch(&(subject){.key = key}, list->items, list->count, sizeof *list->items, by_key);
}

/* There must be room. */
static subject *insert(subjects *list, subject_key key)
{
    const subject_progress unchosen = {.first = INT64_MAX, .reached = INT64_MAX, .last_choice = INT64_MIN};
    const subject added = {key, {unchosen, unchosen}};
    const int index = lower_bound(&added, list->items, list->count, sizeof added, by_key);
    subject *item = &list->items[index];
    memmove(item + 1, item, (list->count++ - index) * sizeof *item);
    list->point_count += key.kind == SUBJECT_POINT;
    *item = added;
    return item;
}

/* Going backwards begins past the latest choice's own frame, so that a choice in the first frame needs no such pass. */
static void choose(subject_progress *progress, direction way, int64_t frame, const float place[8])
{
    const int64_t ordinal = ordinal_of(way, frame);
    progress->first = MIN(progress->first, ordinal + (way == BACKWARDS));
    progress->last_choice = MAX(progress->last_choice, ordinal);
    progress->held = progress->ended = false;
    if (ordinal - 1 > progress->reached)
        return;
    progress->reached = MAX(ordinal, progress->first) - 1;
    progress->origin = ordinal;
    memcpy(progress->place, place, sizeof progress->place);
}

static void choose_in_room(subjects *list, subject_key key, int64_t frame, const float place[8])
{
    subject *item = find(list, key);
    if (!item)
        item = insert(list, key);
    for (direction way = FORWARDS; way < DIRECTIONS; way++)
        choose(&item->ways[way], way, frame, place);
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
            choose_in_room(list, (subject_key){SUBJECT_SURFACE, surface->id}, surface->frame, surface->corners);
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

static bool is_behind(const subject_progress *progress, int64_t ordinal)
{
    return !progress->ended && progress->reached < ordinal;
}

backlog subjects_behind(const subjects *list, direction way, int64_t ordinal)
{
    backlog todo = {.origin = INT64_MAX, .unheld_origin = INT64_MAX};
    for (int i = 0; i < list->count; i++) {
        const subject_progress *progress = &list->items[i].ways[way];
        if (!is_behind(progress, ordinal))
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
    progress->origin = MAX(progress->origin, ordinal_of(way, frame));
    memcpy(progress->place, place, sizeof progress->place);
}

void subjects_release(subjects *list, direction way)
{
    for (int i = 0; i < list->count; i++)
        list->items[i].ways[way].held = false;
}

void subjects_end(subjects *list, direction way, int64_t ordinal)
{
    for (int i = 0; i < list->count; i++)
        list->items[i].ways[way].ended |= is_behind(&list->items[i].ways[way], ordinal);
}

static bool is_logged(const subject_progress *progress, int64_t ordinal)
{
    return progress->first <= ordinal && ordinal <= progress->reached;
}

/* What has just been chosen is shown at once, before the forward tracker has had it. */
static siftcu_sighting sighting_unless_logged(const subject_progress *progress, direction way, int64_t frame)
{
    return way == FORWARDS && progress->origin == frame ? SIFTCU_SIGHTING_SEEN : SIGHTING_NO_PLACE;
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

bool subjects_read(subjects *list, direction way, int64_t frame, logged_frame *out)
{
    subject_log *log = &list->logs[way];
    sightings *lists = &log->lists;
    const logged_frame *logged = frame_log_read(&log->frames, frame, &log->buffer);
    if (!logged || !sightings_reserve(lists, list->point_count))
        return false;
    for (int i = 0, next = 0; i < list->count; i++) {
        const subject_progress *progress = &list->items[i].ways[way];
        const int64_t id = list->items[i].key.id;
        const bool is_right = is_logged(progress, ordinal_of(way, frame));
        const siftcu_sighting otherwise = sighting_unless_logged(progress, way, frame);
        if (i < list->point_count) {
            const siftcu_chosen_point *point = frame_find_point(&logged->tracked, id, &next);
            lists->points[i] = point && is_right ? *point : point_at(id, otherwise, progress->place);
        } else {
            const siftcu_surface *region = frame_find_surface(&logged->tracked, id);
            lists->surfaces[i - list->point_count] =
                region && is_right ? *region : region_at(id, otherwise, progress->place);
        }
    }
    *out = (logged_frame){.index = logged->index, .time = logged->time};
    out->tracked = (siftcu_tracked_frame){.chosen = lists->points,
                                          .chosen_count = list->point_count,
                                          .surfaces = lists->surfaces,
                                          .surface_count = list->count - list->point_count};
    return true;
}

/* Gives whether the sighting is news. */
static bool advance(subject_progress *progress, int64_t ordinal, siftcu_sighting sighting, const float place[8])
{
    if (!progress->held)
        return false;
    if (sighting == SIFTCU_SIGHTING_SEEN)
        memcpy(progress->place, place, sizeof progress->place);
    if (!is_behind(progress, ordinal))
        return false;
    progress->reached = ordinal;
    progress->ended = sighting == SIFTCU_SIGHTING_ENDED && ordinal >= progress->last_choice;
    return true;
}

static void record_points(subjects *list, direction way, const logged_frame *seen)
{
    for (int i = 0, next = 0; i < list->point_count; i++) {
        subject_progress *progress = &list->items[i].ways[way];
        const siftcu_chosen_point *point = frame_find_point(&seen->tracked, list->items[i].key.id, &next);
        if (!point || !advance(progress, ordinal_of(way, seen->index), point->sighting,
                               (float[8]){point->keypoint.x, point->keypoint.y}))
            continue;
        const bool is_seen = point->sighting == SIFTCU_SIGHTING_SEEN;
        list->logs[way].lists.points[i] = is_seen ? *point : point_at(point->id, point->sighting, progress->place);
    }
}

static void record_regions(subjects *list, direction way, const logged_frame *seen)
{
    for (int i = list->point_count; i < list->count; i++) {
        subject_progress *progress = &list->items[i].ways[way];
        const siftcu_surface *region = frame_find_surface(&seen->tracked, list->items[i].key.id);
        if (!region ||
            !advance(progress, ordinal_of(way, seen->index), region->sighting, (const float *)region->corners))
            continue;
        siftcu_surface *listed = &list->logs[way].lists.surfaces[i - list->point_count];
        *listed = *region;
        memcpy(listed->corners, progress->place, sizeof listed->corners);
    }
}

bool subjects_record(subjects *list, direction way, const logged_frame *seen)
{
    logged_frame frame;
    if (!subjects_read(list, way, seen->index, &frame))
        return false;
    record_points(list, way, seen);
    record_regions(list, way, seen);
    frame.index = seen->index;
    frame.time = seen->time;
    return frame_log_write(&list->logs[way].frames, &frame);
}
