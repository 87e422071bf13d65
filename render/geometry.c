#include "render/geometry.h"

#include <math.h>

siftcu_mat3 homography_onto(box area, int width, int height)
{
    const double x = area.width / width, y = area.height / height;
    return (siftcu_mat3){{x, 0, area.left + x / 2, 0, y, area.top + y / 2, 0, 0, 1}};
}

box box_between(vec2 a, vec2 b)
{
    return (box){fmin(a.x, b.x), fmin(a.y, b.y), fabs(a.x - b.x), fabs(a.y - b.y)};
}

bool quad_contains(const vec2 corners[4], vec2 place)
{
    int on_left = 0;
    for (int i = 0; i < 4; i++) {
        const vec2 a = corners[i], b = corners[(i + 1) % 4];
        on_left += (b.x - a.x) * (place.y - a.y) < (b.y - a.y) * (place.x - a.x);
    }
    return on_left == 0 || on_left == 4;
}
