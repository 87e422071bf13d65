#include "core/following/point_stage.h"

#include <inttypes.h>
#include <stdlib.h>

enum { NO_SLOT = -1 };

static int match_capacity(const siftcu_point_stage *stage)
{
    return siftcu_max(stage->capacity, SIFTCU_LANDMARK_FEATURES);
}

static void free_on_device(const siftcu_point_stage *stage)
{
    if (stage->search)
        stage->context->ops->search_destroy(stage->search);
    siftcu_free(stage->context, SIFTCU_MEMORY_DEVICE, stage->arena.memory);
}

void siftcu_point_stage_uninit(siftcu_point_stage *stage)
{
    free_on_device(stage);
    if (stage->followed)
        stage->context->ops->event_destroy(stage->followed);
    if (stage->reported)
        stage->context->ops->event_destroy(stage->reported);
    free(stage->entries);
}

size_t siftcu_point_stage_device_bytes(const siftcu_point_stage *stage)
{
    return stage->search ? stage->arena.bytes + stage->context->ops->search_device_bytes(stage->search) : 0;
}

static void carve(siftcu_points *points, siftcu_arena *arena, int capacity)
{
    points->counts = siftcu_carve(arena, 1, sizeof *points->counts);
    points->entries = siftcu_carve(arena, capacity, sizeof *points->entries);
    points->results = siftcu_carve(arena, capacity, sizeof *points->results);
    points->schedule = siftcu_carve(arena, 1, sizeof *points->schedule);
    points->agenda = siftcu_carve(arena, capacity, sizeof *points->agenda);
    points->states = siftcu_carve(arena, capacity, sizeof *points->states);
    points->anchors = siftcu_carve(arena, capacity, sizeof *points->anchors);
    points->appearances = siftcu_carve(arena, capacity, sizeof *points->appearances);
    points->descriptors = siftcu_carve(arena, capacity, SIFTCU_DESCRIPTOR_BYTES);
    points->matches = siftcu_carve(arena, capacity, sizeof *points->matches);
}

/* Allocates for `grown`'s capacity, and copies all that lasts into it. */
static siftcu_status move_to_larger(siftcu_point_stage *grown, const siftcu_point_stage *old, siftcu_error *err)
{
    siftcu_context *context = old->context;
    carve(&grown->points, &grown->arena, grown->capacity);
    SIFTCU_TRY(siftcu_allocate_arena(context, &grown->arena, err));
    carve(&grown->points, &grown->arena, grown->capacity);
    siftcu_matcher_params matching = SIFTCU_MATCHER_DEFAULTS;
    matching.ratio = old->ratio;
    matching.mutual = false; /* points may share a landmark */
    SIFTCU_TRY(context->ops->search_create(&grown->search, context, &matching, match_capacity(grown), err));
    if (!old->capacity)
        return SIFTCU_OK;
    const siftcu_points *to = &grown->points, *from = &old->points;
    const size_t slots = old->capacity;
    SIFTCU_TRY(siftcu_copy(context, to->counts, from->counts, sizeof *to->counts, err));
    SIFTCU_TRY(siftcu_copy(context, to->entries, from->entries, slots * sizeof *to->entries, err));
    SIFTCU_TRY(siftcu_copy(context, to->states, from->states, slots * sizeof *to->states, err));
    SIFTCU_TRY(siftcu_copy(context, to->anchors, from->anchors, slots * sizeof *to->anchors, err));
    SIFTCU_TRY(siftcu_copy(context, to->appearances, from->appearances, slots * sizeof *to->appearances, err));
    return siftcu_copy(context, to->descriptors, from->descriptors, slots * SIFTCU_DESCRIPTOR_BYTES, err);
}

static siftcu_status check_limit(int count, siftcu_error *err)
{
    if (count > SIFTCU_MAX_CHOSEN_POINTS)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_LIMIT, "%d chosen points are too many: the limit is %d", count,
                           SIFTCU_MAX_CHOSEN_POINTS);
    return SIFTCU_OK;
}

static siftcu_status reserve(siftcu_point_stage *stage, int count, siftcu_error *err)
{
    SIFTCU_TRY(check_limit(count, err));
    if (count <= stage->capacity)
        return SIFTCU_OK;
    if (!stage->followed)
        SIFTCU_TRY(stage->context->ops->event_create(&stage->followed, stage->context, err));
    if (!stage->reported)
        SIFTCU_TRY(stage->context->ops->event_create(&stage->reported, stage->context, err));
    siftcu_point_stage grown = *stage;
    grown.capacity = siftcu_min(siftcu_capacity_for(count), SIFTCU_MAX_CHOSEN_POINTS);
    grown.arena = (siftcu_arena){0};
    grown.search = NULL;
    const siftcu_status status = move_to_larger(&grown, stage, err);
    free_on_device(status == SIFTCU_OK ? stage : &grown);
    if (status == SIFTCU_OK)
        *stage = grown;
    return status;
}

/* Of an id, or of what begins with one. */
static int compare_ids(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

static siftcu_point_entry *find_entry(siftcu_point_entry *entries, int count, int64_t id)
{
    return count ? bsearch(&id, entries, count, sizeof *entries, compare_ids) : NULL;
}

/* Gives the lowest free slots to the entries that have none. */
static siftcu_status assign_slots(siftcu_point_entry *entries, int count, int capacity, siftcu_error *err)
{
    bool *is_taken;
    SIFTCU_TRY(siftcu_calloc(&is_taken, capacity, sizeof *is_taken, err));
    for (int i = 0; i < count; i++)
        if (entries[i].slot != NO_SLOT)
            is_taken[entries[i].slot] = true;
    for (int i = 0, slot = 0; i < count; i++)
        for (; entries[i].slot == NO_SLOT; slot++)
            entries[i].slot = is_taken[slot] ? NO_SLOT : slot;
    free(is_taken);
    return SIFTCU_OK;
}

static siftcu_status upload_entries(const siftcu_point_stage *stage, const siftcu_point_entry *entries, int count,
                                    siftcu_error *err)
{
    siftcu_point_counts counts = {count, 0};
    for (int i = 0; i < count; i++)
        counts.slots = siftcu_max(counts.slots, entries[i].slot + 1);
    SIFTCU_TRY(siftcu_copy(stage->context, stage->points.entries, entries, count * sizeof *entries, err));
    return siftcu_copy(stage->context, stage->points.counts, &counts, sizeof counts, err);
}

/* Leaves the sorted choices at the start of `entries`, each in the slot that its id has, if it has one. */
static siftcu_status enter_choices(const siftcu_point_stage *stage, siftcu_point_entry *entries,
                                   const siftcu_choice *choices, int count, siftcu_error *err)
{
    for (int i = 0; i < count; i++) {
        if (!isfinite(choices[i].x) || !isfinite(choices[i].y))
            return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "the position of point %" PRId64 " is not finite",
                               choices[i].id);
        const siftcu_point_entry *old = find_entry(stage->entries, stage->count, choices[i].id);
        entries[i] = (siftcu_point_entry){choices[i], old ? old->slot : NO_SLOT, true};
    }
    qsort(entries, count, sizeof *entries, compare_ids);
    for (int i = 1; i < count; i++)
        if (entries[i].choice.id == entries[i - 1].choice.id)
            return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "point %" PRId64 " is given twice", entries[i].choice.id);
    return SIFTCU_OK;
}

/* On success the stage owns `entries`, which has room for the old ones and the new. */
static siftcu_status merge_choices(siftcu_point_stage *stage, siftcu_point_entry *entries, const siftcu_choice *choices,
                                   int count, siftcu_error *err)
{
    SIFTCU_TRY(enter_choices(stage, entries, choices, count, err));
    int total = count;
    for (int i = 0; i < stage->count; i++)
        if (!find_entry(entries, count, stage->entries[i].choice.id))
            entries[total++] = stage->entries[i];
    qsort(entries, total, sizeof *entries, compare_ids);
    SIFTCU_TRY(reserve(stage, total, err));
    SIFTCU_TRY(assign_slots(entries, total, stage->capacity, err));
    SIFTCU_TRY(upload_entries(stage, entries, total, err));
    free(stage->entries);
    stage->entries = entries;
    stage->count = total;
    stage->has_new_entries = true;
    return SIFTCU_OK;
}

static siftcu_status check_count(const void *array, int count, siftcu_error *err)
{
    if (count < 0 || (count > 0 && !array))
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "there cannot be %d points%s", count, array ? "" : " at NULL");
    return SIFTCU_OK;
}

siftcu_status siftcu_point_stage_add(siftcu_point_stage *stage, const siftcu_choice *choices, int count,
                                     siftcu_error *err)
{
    SIFTCU_TRY(check_count(choices, count, err));
    if (!count)
        return SIFTCU_OK;
    SIFTCU_TRY(check_limit(count, err));
    siftcu_point_entry *entries;
    SIFTCU_TRY(siftcu_calloc(&entries, stage->count + count, sizeof *entries, err));
    const siftcu_status status = merge_choices(stage, entries, choices, count, err);
    if (status != SIFTCU_OK)
        free(entries);
    return status;
}

siftcu_status siftcu_point_stage_remove(siftcu_point_stage *stage, const int64_t *ids, int count, siftcu_error *err)
{
    SIFTCU_TRY(check_count(ids, count, err));
    if (!stage->count)
        return SIFTCU_OK;
    for (int i = 0; i < count; i++) {
        siftcu_point_entry *entry = find_entry(stage->entries, stage->count, ids[i]);
        if (entry)
            entry->slot = NO_SLOT;
    }
    int kept = 0;
    for (int i = 0; i < stage->count; i++)
        if (stage->entries[i].slot != NO_SLOT)
            stage->entries[kept++] = stage->entries[i];
    stage->count = kept;
    return upload_entries(stage, stage->entries, kept, err);
}

void siftcu_point_stage_note_submit(siftcu_point_stage *stage)
{
    for (int i = 0; stage->has_new_entries && i < stage->count; i++)
        stage->entries[i].is_new = false;
    stage->has_new_entries = false;
}

void siftcu_point_stage_queue(siftcu_stage_queue *queue, const siftcu_point_stage *stage,
                              const siftcu_tracking_job *tracked, siftcu_chosen_point *report)
{
    if (!stage->capacity)
        return;
    const siftcu_points *points = &stage->points;
    const siftcu_frame *frame = &tracked->frame;
    const siftcu_points_job job = {*tracked, *points, report};
    queue->wait(queue, stage->followed);
    queue->run_steps(queue, SIFTCU_LIST_PLANNING, &job);
    queue->match(queue, stage->search,
                 &(siftcu_match_job){points->descriptors, frame->descriptors, &points->schedule->matched,
                                     frame->feature_count, match_capacity(stage), points->matches});
    queue->run_steps(queue, SIFTCU_LIST_POINTS, &job);
    queue->wait(queue, stage->reported);
    queue->run_steps(queue, SIFTCU_LIST_POINT_RESULTS, &job);
    queue->record(queue, stage->followed);
    queue->run_steps(queue, SIFTCU_LIST_POINT_REPORT, &job);
    queue->record(queue, stage->reported);
}
