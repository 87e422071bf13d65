/* Taking in the caller's structs, and the checks that several objects share. */
#ifndef SIFTCU_CORE_ARGUMENTS_H
#define SIFTCU_CORE_ARGUMENTS_H

#include "core/error.h"

/* Copies a caller's struct over one of ours that holds the defaults, which stand for any fields that the caller's
 * version lacks, and for all of them if `theirs` is NULL. Both begin with their size. growth.c keeps fields out of
 * what was any version's padding. */
siftcu_status siftcu_adopt(void *ours, const void *theirs, const char *type, siftcu_error *err);

siftcu_status siftcu_check_memory(siftcu_memory memory, siftcu_error *err);
siftcu_status siftcu_check_ratio(float ratio, siftcu_error *err);

/* Checks all but the pointers. The others also require keypoints, or descriptors. */
siftcu_status siftcu_adopt_features(siftcu_features *features, const siftcu_features *given, siftcu_error *err);
siftcu_status siftcu_adopt_keypoints(siftcu_features *features, const siftcu_features *given, siftcu_error *err);
siftcu_status siftcu_adopt_descriptors(siftcu_features *features, const siftcu_features *given, siftcu_error *err);

/* Returns an argument error from the calling function if the pointer is NULL. */
#define SIFTCU_REQUIRE(pointer, err)                                                                                   \
    do {                                                                                                               \
        if (!(pointer))                                                                                                \
            return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "%s must not be NULL", #pointer);                           \
    } while (0)

#endif
