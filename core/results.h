/* The rooms in which a matcher or an extractor, perhaps a tracker's, leaves its results. A caller who keeps a result
 * shares its room, and the object moves on to another. */
#ifndef SIFTCU_CORE_RESULTS_H
#define SIFTCU_CORE_RESULTS_H

#include "core/backend.h"

enum { SIFTCU_ROOMS = 4 };

typedef enum siftcu_record { SIFTCU_KEYPOINTS, SIFTCU_MATCHES, SIFTCU_POINTS } siftcu_record;

typedef struct siftcu_room_shape {
    siftcu_record record;
    int capacity;
    bool described;
} siftcu_room_shape;

typedef struct siftcu_results {
    siftcu_context *context;
    siftcu_memory memory;
    siftcu_room_shape shape;
    struct siftcu_room *rooms[SIFTCU_ROOMS];
    int room_count;
    struct siftcu_room *current;
} siftcu_results;

/* Makes a room that nobody keeps the current one. */
siftcu_status siftcu_results_make_room(siftcu_results *results, siftcu_room_shape shape, siftcu_delivery *delivery,
                                       siftcu_error *err);

/* The current room's, as the caller sees them. */
siftcu_delivery siftcu_results_arrays(const siftcu_results *results);

/* The current room holds `count` results. */
siftcu_status siftcu_results_keep(siftcu_results *results, int count, const siftcu_kept **kept, siftcu_error *err);

size_t siftcu_results_device_bytes(const siftcu_results *results);
void siftcu_results_uninit(siftcu_results *results);

#endif
