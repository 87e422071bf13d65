#include "video/store.h"

#include "video/video.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct kept_frame {
    video_loan loan; /* first, so that each leads to the other */
    video_buffer buffer;
    video_store *store;
    bool in_use;
    struct kept_frame *next, *next_spare;
} kept_frame;

struct video_store {
    pthread_mutex_t lock; /* guards the rest, and the frames' `in_use` */
    kept_frame *all, *spare;
    int64_t in_use;
    bool closed; /* from then on `all` does not hold */
};

void video_loan_init(video_loan *loan, const video_frame *whole)
{
    *loan = (video_loan){
        .frame = {.index = whole->index,
                  .time = whole->time,
                  .duration = whole->duration,
                  .image = &loan->image,
                  .after_damage = whole->after_damage},
        .image = whole->image,
        .whole = whole,
    };
}

video_store *video_store_create(void)
{
    video_store *store = malloc(sizeof *store);
    if (store)
        *store = (video_store){.lock = PTHREAD_MUTEX_INITIALIZER};
    return store;
}

/* A closed store keeps no spares, and whoever leaves it empty frees it. */
static void unlock(video_store *store)
{
    for (kept_frame *kept; store->closed && (kept = store->spare); free(kept)) {
        store->spare = kept->next_spare;
        video_buffer_free(&kept->buffer);
    }
    const bool abandoned = store->closed && store->in_use == 0;
    pthread_mutex_unlock(&store->lock);
    if (abandoned)
        free(store);
}

void video_store_close(video_store *store)
{
    if (!store)
        return;
    pthread_mutex_lock(&store->lock);
    store->closed = true;
    unlock(store);
}

static kept_frame *find_spare(video_store *store)
{
    kept_frame *kept = store->spare;
    if (kept) {
        store->spare = kept->next_spare;
    } else if ((kept = malloc(sizeof *kept))) {
        *kept = (kept_frame){.store = store, .next = store->all};
        store->all = kept;
    }
    return kept;
}

const siftcu_video_frame *video_store_take(video_store *store, video_source *source)
{
    pthread_mutex_lock(&store->lock);
    kept_frame *kept = find_spare(store);
    if (kept) {
        kept->in_use = true;
        store->in_use++;
    }
    pthread_mutex_unlock(&store->lock);
    if (!kept)
        return NULL;
    video_source_exchange(source, &kept->buffer);
    video_loan_init(&kept->loan, &kept->buffer.frame);
    return &kept->loan.frame;
}

static void make_spare(video_store *store, kept_frame *kept)
{
    kept->in_use = false;
    store->in_use--;
    kept->next_spare = store->spare;
    store->spare = kept;
}

void siftcu_video_release(const siftcu_video_frame *frame)
{
    kept_frame *kept = (kept_frame *)frame;
    if (!kept)
        return;
    video_store *store = kept->store;
    pthread_mutex_lock(&store->lock);
    make_spare(store, kept);
    unlock(store);
}

void video_release_whole(const video_frame *whole)
{
    if (whole)
        siftcu_video_release((const siftcu_video_frame *)((const char *)whole - offsetof(kept_frame, buffer.frame)));
}

void video_store_release_all(video_store *store)
{
    for (kept_frame *kept = store->all; kept; kept = kept->next)
        if (kept->in_use)
            make_spare(store, kept);
}
