/* The matches between two pictures, and the model that --model names, fitted to them. */
#ifndef APP_COMMANDS_MATCH_PAIRING_H
#define APP_COMMANDS_MATCH_PAIRING_H

#include "app/pipeline/pictures.h"

typedef struct pairing {
    siftcu_matcher *matcher;
    siftcu_fitter *fitter;
    const siftcu_match *matches; /* for each of the first picture's features */
    const siftcu_fitted *fitted; /* a homography, whatever was asked for, if there is no parallax */
} pairing;

/* A failure is the pictures' job's. Free the pairing whether or not this succeeds. */
bool pairing_find(pairing *found, pictures *set);
void pairing_free(pairing *found);

#endif
