#include "app/commands/track/export/keys.h"

#include <stdlib.h>
#include <sys/param.h>

enum { FIRST_CAPACITY = 4096 };

static bool grow(key_list *list)
{
    if (list->capacity == KEYS_MAX)
        return false;
    const int capacity = MIN(MAX(2 * list->capacity, FIRST_CAPACITY), KEYS_MAX);
    key *keys = reallocarray(list->keys, capacity, sizeof *keys);
    if (!keys)
        return false;
    list->keys = keys;
    list->capacity = capacity;
    return true;
}

bool keys_add(key_list *list, key added)
{
    if (list->count == list->capacity && !grow(list))
        return false;
    list->keys[list->count++] = added;
    return true;
}

static int compare_keys(const void *first, const void *second)
{
    const key *a = first, *b = second;
    if (a->id != b->id)
        return a->id < b->id ? -1 : 1;
    if (a->corner != b->corner)
        return a->corner < b->corner ? -1 : 1;
    return (a->frame > b->frame) - (a->frame < b->frame);
}

void keys_sort(key_list *list)
{
    if (list->count > 0)
        qsort(list->keys, list->count, sizeof *list->keys, compare_keys);
}

void keys_free(key_list *list)
{
    free(list->keys);
    *list = (key_list){0};
}

bool keys_next_curve(const key_list *list, curve *current)
{
    if (list->count == 0)
        return false;
    const key *begin = current->end ? current->end : list->keys, *end = begin;
    while (end < list->keys + list->count && end->id == begin->id && end->corner == begin->corner)
        end++;
    *current = (curve){begin, end};
    return end > begin;
}

bool keys_next_surface(const key_list *list, curve corners[KEY_CORNERS])
{
    curve current = corners[KEY_CORNERS - 1];
    for (int i = 0; i < KEY_CORNERS; i++) {
        if (!keys_next_curve(list, &current))
            return false;
        corners[i] = current;
    }
    return true;
}
