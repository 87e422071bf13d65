#include "render/space/orbit.h"

#include <math.h>

#define STEEPEST_DIP 1.55 /* just short of straight down */
#define TURN_PER_HEIGHT 4 /* radians for a drag of the screen's height */
#define MOST_ZOOM 4.0     /* its logarithm, each way */

void orbit_turn(orbit *user, vec2 shift, const placement *screen)
{
    const double rate = TURN_PER_HEIGHT / screen->viewport.y;
    user->turn -= rate * shift.x;
    user->tilt =
        fmin(fmax(user->tilt + rate * shift.y, -STEEPEST_DIP - ORBIT_USUAL_DIP), STEEPEST_DIP - ORBIT_USUAL_DIP);
}

void orbit_pan(orbit *user, vec2 shift, const placement *screen)
{
    const double rate = exp(-user->zoom) / screen->viewport.y;
    user->pan = (vec2){user->pan.x + rate * shift.x, user->pan.y + rate * shift.y};
}

void orbit_zoom(orbit *user, double factor)
{
    user->zoom = fmin(fmax(user->zoom + log(factor), -MOST_ZOOM), MOST_ZOOM);
}
