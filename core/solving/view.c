#include "core/solving/view.h"

#include "core/arena.h"

static void carve(siftcu_view *view, siftcu_arena *arena, bool is_described)
{
    SIFTCU_CARVE(view->marks, arena, view->count);
    view->keypoints = is_described ? siftcu_carve(arena, view->count, sizeof *view->keypoints) : NULL;
    view->descriptors = is_described ? siftcu_carve(arena, view->count, SIFTCU_DESCRIPTOR_BYTES) : NULL;
    SIFTCU_CARVE(view->earlier, arena, view->count);
}

siftcu_status siftcu_view_reserve(siftcu_view *view, int count, bool is_described, siftcu_error *err)
{
    siftcu_arena arena = {0};
    carve(&(siftcu_view){.count = count}, &arena, is_described);
    SIFTCU_TRY(siftcu_extend_exactly(&view->buffer, arena.bytes, err));
    carve(view, &(siftcu_arena){view->buffer.memory, 0}, view->descriptors);
    return SIFTCU_OK;
}

void siftcu_view_lay_out(siftcu_view *view, int count, bool is_described)
{
    view->count = count;
    carve(view, &(siftcu_arena){view->buffer.memory, 0}, is_described);
}

void siftcu_view_copy(siftcu_view *to, const siftcu_view *from)
{
    const siftcu_buffer own = to->buffer;
    *to = *from;
    to->buffer = own;
    siftcu_view_lay_out(to, from->count, from->is_keyframe && from->descriptors);
    memcpy(to->marks, from->marks, from->count * sizeof *from->marks);
    if (to->descriptors) {
        memcpy(to->keypoints, from->keypoints, from->count * sizeof *from->keypoints);
        memcpy(to->descriptors, from->descriptors, (size_t)from->count * SIFTCU_DESCRIPTOR_BYTES);
    }
}

siftcu_features siftcu_view_features(const siftcu_view *view)
{
    siftcu_features features = SIFTCU_FEATURES_DEFAULTS;
    features.count = view->descriptors ? view->count : 0;
    features.keypoints = view->keypoints;
    features.descriptors = view->descriptors;
    return features;
}
