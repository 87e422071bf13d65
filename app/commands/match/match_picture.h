#ifndef APP_COMMANDS_MATCH_MATCH_PICTURE_H
#define APP_COMMANDS_MATCH_MATCH_PICTURE_H

#include "app/output/output.h"
#include "app/pipeline/pictures.h"

/* Draws the two pictures side by side, with their matches, as a PNG. A failure is the pictures' job's. */
void match_picture_write(output *out, pictures *set, const siftcu_fitted *fitted);

#endif
