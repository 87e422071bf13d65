#include "cpu/shortlist.h"

#include "core/sift/ranking.h"
#include "cpu/memory.h"

#include <stdlib.h>

siftcu_status siftcu_shortlist_init(siftcu_shortlist *list, int capacity, size_t *total_bytes, siftcu_error *err)
{
    *list = (siftcu_shortlist){.capacity = capacity, .lock = PTHREAD_MUTEX_INITIALIZER};
    return siftcu_cpu_reserve(&list->entries, 2 * sizeof *list->entries * capacity, total_bytes, err);
}

void siftcu_shortlist_uninit(siftcu_shortlist *list)
{
    free(list->entries);
}

void siftcu_shortlist_clear(siftcu_shortlist *list)
{
    list->count = 0;
    list->least_key = 0;
}

static void swap(siftcu_ranked *a, siftcu_ranked *b)
{
    const siftcu_ranked held = *a;
    *a = *b;
    *b = held;
}

/* Puts one entry in its final position, which it returns, with the better ones before it. Keys are too random for a
 * branch to be predicted, so every entry is swapped. */
static int partition(siftcu_ranked *entries, int first, int end)
{
    const int last = end - 1;
    swap(&entries[first + (int)((uint64_t)siftcu_hash(first + end) * (end - first) >> 32)], &entries[last]);
    const uint64_t pivot = entries[last].key;
    int split = first;
    for (int i = first; i < last; i++) {
        const bool better = entries[i].key > pivot;
        swap(&entries[i], &entries[split]);
        split += better;
    }
    swap(&entries[last], &entries[split]);
    return split;
}

static void drop_the_worst(siftcu_shortlist *list)
{
    for (int first = 0; list->count > list->capacity;) {
        const int split = partition(list->entries, first, list->count);
        if (split < list->capacity) {
            first = split + 1;
        } else {
            list->count = split;
            list->least_key = list->entries[split].key;
        }
    }
}

void siftcu_shortlist_add(siftcu_shortlist *list, const siftcu_ranked *entries, int count)
{
    pthread_mutex_lock(&list->lock);
    for (int i = 0; i < count; i++) {
        if (entries[i].key >= list->least_key)
            list->entries[list->count++] = entries[i];
        if (list->count == 2 * list->capacity)
            drop_the_worst(list);
    }
    pthread_mutex_unlock(&list->lock);
}

/* Not qsort, which allocates. */
static void sort(siftcu_ranked *entries, int first, int end) // NOLINT(misc-no-recursion)
{
    while (end - first > 1) {
        const int split = partition(entries, first, end);
        sort(entries, first, split);
        first = split + 1;
    }
}

void siftcu_shortlist_sort(siftcu_shortlist *list)
{
    drop_the_worst(list);
    sort(list->entries, 0, list->count);
}
