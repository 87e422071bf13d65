/* A room on the host is plain memory, pinned only while its object may deliver there. So a result that is kept for long
 * ties up neither pinned memory nor a context. */
#include "core/results.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

/* A room with more to spare than this, as when all features are asked for, is not worth keeping. */
enum { MOST_SPARE_BYTES = 4 << 20 };

typedef struct siftcu_room {
    siftcu_kept kept;
    atomic_int owners;
    siftcu_context *context;
    siftcu_delivery arrays;   /* as the caller sees them */
    siftcu_delivery delivery; /* and as the back end does */
} siftcu_room;

static const size_t record_bytes[] = {
    [SIFTCU_KEYPOINTS] = sizeof(siftcu_keypoint),
    [SIFTCU_MATCHES] = sizeof(siftcu_match),
    [SIFTCU_POINTS] = sizeof(siftcu_track_point),
};

static const float untimed[SIFTCU_STAGE_COUNT];

static siftcu_delivery carve(siftcu_arena *arena, siftcu_room_shape shape)
{
    siftcu_delivery arrays = {siftcu_carve(arena, shape.capacity, record_bytes[shape.record]), NULL};
    if (shape.described)
        arrays.descriptors = siftcu_carve(arena, shape.capacity, SIFTCU_DESCRIPTOR_BYTES);
    return arrays;
}

/* In whole pages, since pinning takes no less. */
static size_t measure(siftcu_room_shape shape)
{
    siftcu_arena arena = {0};
    carve(&arena, shape);
    return (arena.bytes / getpagesize() + 1) * getpagesize();
}

static siftcu_status allocate(const siftcu_results *results, size_t bytes, void **out, siftcu_error *err)
{
    if (results->memory == SIFTCU_MEMORY_DEVICE)
        return siftcu_alloc(results->context, SIFTCU_MEMORY_DEVICE, bytes, out, err);
    return siftcu_allocate_aligned(out, getpagesize(), bytes, err);
}

static siftcu_status create_room(siftcu_room **out, const siftcu_results *results, siftcu_room_shape shape,
                                 siftcu_error *err)
{
    siftcu_room *room;
    SIFTCU_TRY(siftcu_calloc(&room, 1, sizeof *room, err));
    void *memory;
    const siftcu_status status = allocate(results, measure(shape), &memory, err);
    if (status != SIFTCU_OK) {
        free(room);
        return status;
    }
    room->owners = 1;
    room->context = results->context;
    room->arrays = carve(&(siftcu_arena){memory, 0}, shape);
    room->kept = (siftcu_kept){
        .matches = shape.record == SIFTCU_MATCHES ? memory : NULL,
        .points = shape.record == SIFTCU_POINTS ? memory : NULL,
        .features = {.size = sizeof(siftcu_features),
                     .memory = results->memory,
                     .keypoints = shape.record == SIFTCU_KEYPOINTS ? memory : NULL,
                     .descriptors = room->arrays.descriptors,
                     .stage_ms = untimed},
    };
    *out = room;
    return SIFTCU_OK;
}

void siftcu_release(const siftcu_kept *kept)
{
    siftcu_room *room = (siftcu_room *)kept;
    if (!room || --room->owners)
        return;
    if (kept->features.memory == SIFTCU_MEMORY_DEVICE)
        siftcu_free(room->context, SIFTCU_MEMORY_DEVICE, room->arrays.records);
    else
        free(room->arrays.records);
    free(room);
}

static bool needs_pinning(const siftcu_results *results)
{
    return results->memory == SIFTCU_MEMORY_HOST && results->context->ops->pin;
}

static siftcu_status add_room(siftcu_results *results, siftcu_error *err)
{
    siftcu_room *room;
    SIFTCU_TRY(create_room(&room, results, results->shape, err));
    siftcu_context *context = results->context;
    void *memory = room->arrays.records;
    const siftcu_status status =
        needs_pinning(results) ? context->ops->pin(context, memory, measure(results->shape), &memory, err) : SIFTCU_OK;
    if (status != SIFTCU_OK) {
        siftcu_release(&room->kept);
        return status;
    }
    room->delivery = carve(&(siftcu_arena){memory, 0}, results->shape);
    results->rooms[results->room_count++] = room;
    return SIFTCU_OK;
}

void siftcu_results_uninit(siftcu_results *results)
{
    while (results->room_count) {
        siftcu_room *room = results->rooms[--results->room_count];
        if (needs_pinning(results))
            results->context->ops->unpin(results->context, room->arrays.records);
        siftcu_release(&room->kept);
    }
}

static bool is_kept(const siftcu_room *room)
{
    return room->owners > 1;
}

siftcu_status siftcu_results_make_room(siftcu_results *results, siftcu_room_shape shape, siftcu_delivery *delivery,
                                       siftcu_error *err)
{
    if (shape.capacity != results->shape.capacity)
        siftcu_results_uninit(results);
    results->shape = shape;
    int index = 0;
    while (index < results->room_count && is_kept(results->rooms[index]))
        index++;
    if (index == results->room_count)
        SIFTCU_TRY(add_room(results, err));
    results->current = results->rooms[index];
    *delivery = results->current->delivery;
    return SIFTCU_OK;
}

siftcu_delivery siftcu_results_arrays(const siftcu_results *results)
{
    return results->current->arrays;
}

/* One room always stays the object's own. */
static bool can_share_room(const siftcu_results *results, siftcu_room_shape used)
{
    int others_kept = 0;
    for (int i = 0; i < results->room_count; i++)
        others_kept += results->rooms[i] != results->current && is_kept(results->rooms[i]);
    return others_kept < SIFTCU_ROOMS - 1 && measure(results->shape) - measure(used) <= MOST_SPARE_BYTES;
}

static siftcu_status copy(const siftcu_results *results, void *to, const void *from, size_t bytes, siftcu_error *err)
{
    if (results->memory == SIFTCU_MEMORY_DEVICE)
        return siftcu_copy(results->context, to, from, bytes, err);
    memcpy(to, from, bytes); // NOLINT(clang-analyzer-core.NonNullParamChecker): only a room being measured has none
    return SIFTCU_OK;
}

static siftcu_status keep_copy(const siftcu_results *results, siftcu_room_shape used, const siftcu_kept **kept,
                               siftcu_error *err)
{
    siftcu_room *room;
    SIFTCU_TRY(create_room(&room, results, used, err));
    const siftcu_delivery to = room->arrays, from = results->current->arrays;
    const size_t count = room->kept.features.count = used.capacity;
    siftcu_status status = copy(results, to.records, from.records, count * record_bytes[used.record], err);
    if (status == SIFTCU_OK && used.described)
        status = copy(results, to.descriptors, from.descriptors, count * SIFTCU_DESCRIPTOR_BYTES, err);
    if (status == SIFTCU_OK)
        *kept = &room->kept;
    else
        siftcu_release(&room->kept);
    return status;
}

siftcu_status siftcu_results_keep(siftcu_results *results, int count, const siftcu_kept **kept, siftcu_error *err)
{
    const siftcu_room_shape used = {results->shape.record, count, results->shape.described};
    if (!can_share_room(results, used))
        return keep_copy(results, used, kept, err);
    siftcu_room *room = results->current;
    if (room->owners++ == 1) /* otherwise it is set, and another thread may be reading it */
        room->kept.features.count = count;
    *kept = &room->kept;
    return SIFTCU_OK;
}

size_t siftcu_results_device_bytes(const siftcu_results *results)
{
    return results->memory == SIFTCU_MEMORY_DEVICE ? results->room_count * measure(results->shape) : 0;
}
