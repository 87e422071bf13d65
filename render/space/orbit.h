/* What the user has done to the view of the scene. All zeros is nothing. */
#ifndef RENDER_SPACE_ORBIT_H
#define RENDER_SPACE_ORBIT_H

#include "render/program.h"

#define ORBIT_USUAL_DIP 0.42 /* radians below the level, from which it tilts */

typedef struct orbit {
    double turn, tilt; /* in radians */
    double zoom;       /* its logarithm */
    vec2 pan;          /* in heights of the unzoomed screen, at the subject */
} orbit;

/* The shifts are the pointer's, on the screen. */
void orbit_turn(orbit *user, vec2 shift, const placement *screen);
void orbit_pan(orbit *user, vec2 shift, const placement *screen);
void orbit_zoom(orbit *user, double factor);

#endif
