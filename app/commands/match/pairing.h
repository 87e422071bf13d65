/* The matches between two pictures, and the model that --model names, fitted to them. */
#ifndef APP_COMMANDS_MATCH_PAIRING_H
#define APP_COMMANDS_MATCH_PAIRING_H

#include "app/pipeline/pictures.h"

typedef struct pairing {
    int count; /* of each array, in the order of the first picture's features */
    siftcu_pair *pairs;
    float *distances;
    bool *inliers;
    siftcu_model model; /* a homography, whatever was asked for, if there is no parallax */
    siftcu_fit fit;
} pairing;

/* A failure is the pictures' job's. Free the pairing whether or not this succeeds. */
bool pairing_find(pairing *found, pictures *set);
void pairing_free(pairing *found);

#endif
