#include "app/commands/colmap/shelf.h"

#include "app/cli/report.h"

#include <math.h>
#include <stdlib.h>

/* It takes this share of a GPU's memory. On the CPU there is no upload to save, and it takes the least. */
#define MEMORY_SHARE 0.05
#define LEAST_BYTES 64e6

enum { MAX_PAIRS = 64 }; /* at once */

bool shelf_init(shelf *self, siftcu_context *context, const view_list *list)
{
    *self = (shelf){.list = list};
    if (!view_features_init(&self->read, context, list))
        return false;
    const double view_bytes = (double)self->read.capacity * (SIFTCU_DESCRIPTOR_BYTES + sizeof(siftcu_keypoint));
    const double budget = fmax(MEMORY_SHARE * (double)siftcu_context_describe(context)->memory_bytes, LEAST_BYTES);
    self->slot_count = (int)fmax(2, fmin(list->count, budget / view_bytes));
    self->slots = calloc(self->slot_count, sizeof *self->slots);
    if (!self->slots)
        return report_error("out of memory");
    siftcu_gallery_params params = SIFTCU_GALLERY_DEFAULTS;
    params.ratio = list->opts->ratio;
    siftcu_error err;
    if (siftcu_gallery_create(&self->gallery, context, &params, &err) != SIFTCU_OK)
        return report_error("%s", err.message);
    return true;
}

void shelf_free(shelf *self)
{
    siftcu_gallery_destroy(self->gallery);
    view_features_free(&self->read);
    free(self->slots);
}

static bool holds(const shelf_slot *slot, int view)
{
    return slot->last_use && slot->view == view;
}

/* The one that has the view, or else the first of those that were used longest ago. */
static int choose_slot(const shelf *self, int view)
{
    int stalest = 0;
    for (int i = 0; i < self->slot_count; i++) {
        if (holds(&self->slots[i], view))
            return i;
        stalest = self->slots[i].last_use < self->slots[stalest].last_use ? i : stalest;
    }
    return stalest;
}

static bool bring_in(shelf *self, int number, int slot)
{
    const colmap_view *view = &self->list->views[number];
    if (!view_features_read(&self->read, self->list, number))
        return false;
    const siftcu_features features = view_features_lend(&self->read);
    const siftcu_size picture = {view->camera.width, view->camera.height};
    siftcu_error err;
    if (siftcu_gallery_set(self->gallery, slot, &features, picture, &err) != SIFTCU_OK)
        return report_error("%s: %s", view->name, err.message);
    return true;
}

int shelf_fetch(shelf *self, int view)
{
    const int slot = choose_slot(self, view);
    if (!holds(&self->slots[slot], view) && !bring_in(self, view, slot))
        return -1;
    self->slots[slot] = (shelf_slot){view, ++self->uses};
    return slot;
}

int shelf_match(shelf *self, const siftcu_view_pair *pairs, int wanted, const siftcu_matched_pair **matched)
{
    siftcu_view_pair shelved[MAX_PAIRS];
    const int count = (int)fmin(wanted, fmin(MAX_PAIRS, self->slot_count - 1));
    for (int i = 0; i < count; i++) {
        shelved[i] = pairs[i];
        if ((shelved[i].second = shelf_fetch(self, pairs[i].second)) < 0 ||
            (shelved[i].first = shelf_fetch(self, pairs[i].first)) < 0)
            return 0;
    }
    siftcu_error err;
    if (siftcu_gallery_match(self->gallery, shelved, count, matched, &err) == SIFTCU_OK)
        return count;
    report_error("%s", err.message);
    return 0;
}
