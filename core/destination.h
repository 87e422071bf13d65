/* Where a back end leaves one call's results. A GPU can write there, whichever memory it is. */
#ifndef SIFTCU_CORE_DESTINATION_H
#define SIFTCU_CORE_DESTINATION_H

#include <stdint.h>

typedef struct siftcu_destination {
    void *records;        /* keypoints, matches or points */
    uint8_t *descriptors; /* or NULL if there are to be none */
    float *errors;        /* of points; otherwise NULL */
} siftcu_destination;

#endif
