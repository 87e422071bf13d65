#include "render/geometry.h"

#include <math.h>

warp warp_onto(box area, int width, int height)
{
    const double x = area.width / width, y = area.height / height;
    return (warp){{{x, 0, area.left + x / 2}, {0, y, area.top + y / 2}, {0, 0, 1}}};
}

static double cofactor(const warp *of, int row, int column)
{
    const double *a = of->m[(row + 1) % 3], *b = of->m[(row + 2) % 3];
    return a[(column + 1) % 3] * b[(column + 2) % 3] - a[(column + 2) % 3] * b[(column + 1) % 3];
}

warp warp_invert(warp forward)
{
    double determinant = 0;
    for (int column = 0; column < 3; column++)
        determinant += forward.m[0][column] * cofactor(&forward, 0, column);
    warp inverse;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            inverse.m[column][row] = cofactor(&forward, row, column) / determinant;
    return inverse;
}

vec2 warp_apply(warp map, vec2 point)
{
    double mapped[3];
    for (int row = 0; row < 3; row++)
        mapped[row] = map.m[row][0] * point.x + map.m[row][1] * point.y + map.m[row][2];
    return (vec2){mapped[0] / mapped[2], mapped[1] / mapped[2]};
}

box box_between(vec2 a, vec2 b)
{
    return (box){fmin(a.x, b.x), fmin(a.y, b.y), fabs(a.x - b.x), fabs(a.y - b.y)};
}
