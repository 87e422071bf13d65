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
    *features = (view_features){.context = context, .room = most_features(list)};
    const size_t room = features->room;
    void *memory = NULL;
    siftcu_error err;
    if (siftcu_alloc(context, SIFTCU_MEMORY_HOST, room * (SIFTCU_DESCRIPTOR_BYTES + sizeof(view_point)), &memory,
                     &err) != SIFTCU_OK)
        return report_error("%s", err.message);
    features->descriptors = memory;
    features->points = (view_point *)(features->descriptors + room * SIFTCU_DESCRIPTOR_BYTES);
    return true;
}

void view_features_free(view_features *features)
{
    if (features->descriptors)
        siftcu_free(features->context, SIFTCU_MEMORY_HOST, features->descriptors);
}

bool view_features_read(view_features *features, const view_list *list, int number, int count)
{
    const view *shot = &list->views[number];
    if (features->of == shot && features->count == count)
        return true;
    features->of = shot;
    features->count = count;
    return shelf_get(&list->store, shot->place, features->points, count * sizeof(view_point)) &&
           shelf_get(&list->store, shot->place + shot->count * (off_t)sizeof(view_point), features->descriptors,
                     (size_t)count * SIFTCU_DESCRIPTOR_BYTES);
}
