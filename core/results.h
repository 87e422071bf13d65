/* The buffers in which a matcher or an extractor, perhaps a tracker's, leaves its results. A caller who keeps a result
 * shares its buffer, and the object moves on to another. */
#ifndef SIFTCU_CORE_RESULTS_H
#define SIFTCU_CORE_RESULTS_H

#include "core/backend.h"

enum { SIFTCU_RESULT_BUFFERS = 4 }; /* the three that siftcu.h lets a caller keep at no cost, and the current one */

typedef enum siftcu_record { SIFTCU_KEYPOINTS, SIFTCU_MATCHES, SIFTCU_POINTS } siftcu_record;

typedef struct siftcu_results_shape {
    siftcu_record record;
    int capacity;
    bool described;
} siftcu_results_shape;

typedef struct siftcu_results {
    siftcu_context *context;
    siftcu_memory memory;
    siftcu_results_shape shape;
    struct siftcu_result_buffer *buffers[SIFTCU_RESULT_BUFFERS];
    int buffer_count;
    struct siftcu_result_buffer *current;
} siftcu_results;

/* Makes a buffer that nobody keeps the current one. */
siftcu_status siftcu_results_prepare(siftcu_results *results, siftcu_results_shape shape,
                                     siftcu_destination *destination, siftcu_error *err);

/* The current buffer's, as the caller sees them. */
siftcu_destination siftcu_results_arrays(const siftcu_results *results);

/* The current buffer holds `count` results. */
siftcu_status siftcu_results_keep(siftcu_results *results, int count, const siftcu_kept **kept, siftcu_error *err);

size_t siftcu_results_device_bytes(const siftcu_results *results);
void siftcu_results_uninit(siftcu_results *results);

#endif
