#include "app/commands/colmap/view_features.h"

#include "app/cli/report.h"

static int most_features(const view_list *list)
{
    int most = 1;
    for (int i = 0; i < list->count; i++)
        most = list->views[i].count > most ? list->views[i].count : most;
    return most;
}

bool view_features_init(view_features *features, siftcu_context *context, const view_list *list)
{
    *features = (view_features){.context = context, .capacity = most_features(list)};
    const size_t capacity = features->capacity;
    void *memory = NULL;
    siftcu_error err;
    if (siftcu_alloc(context, SIFTCU_MEMORY_HOST, capacity * (SIFTCU_DESCRIPTOR_BYTES + sizeof(siftcu_keypoint)),
                     &memory, &err) != SIFTCU_OK)
        return report_error("%s", err.message);
    features->descriptors = memory;
    features->points = (siftcu_keypoint *)(features->descriptors + capacity * SIFTCU_DESCRIPTOR_BYTES);
    return true;
}

void view_features_free(view_features *features)
{
    if (features->descriptors)
        siftcu_free(features->context, SIFTCU_MEMORY_HOST, features->descriptors);
}

bool view_features_read(view_features *features, const view_list *list, int number)
{
    const colmap_view *view = &list->views[number];
    const size_t count = features->count = view->count, point_bytes = count * sizeof(siftcu_keypoint);
    return spill_file_read(&list->spill, view->offset, features->points, point_bytes) &&
           spill_file_read(&list->spill, view->offset + (off_t)point_bytes, features->descriptors,
                           count * SIFTCU_DESCRIPTOR_BYTES);
}

siftcu_features view_features_lend(const view_features *features)
{
    return (siftcu_features){sizeof(siftcu_features), .count = features->count, .keypoints = features->points,
                             .descriptors = features->descriptors};
}
