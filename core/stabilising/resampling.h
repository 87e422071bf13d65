/* Reading a plane through a mesh, for both back ends. */
#ifndef SIFTCU_CORE_STABILISING_RESAMPLING_H
#define SIFTCU_CORE_STABILISING_RESAMPLING_H

#include "core/maths.h"
#include "siftcu.h"

enum { SIFTCU_MESH_CELLS = SIFTCU_MESH_SIDE - 1, SIFTCU_TAPS = 4, SIFTCU_MAX_CHANNELS = 4 };

/* A mesh in the terms of one plane. Pixel (x, y) lies first_cell + cells_per_pixel (x, y) cells into it. */
typedef struct siftcu_plane_mesh {
    float first_cell[2], cells_per_pixel[2];
    float vertices[SIFTCU_MESH_SIDE][SIFTCU_MESH_SIDE][2];
} siftcu_plane_mesh;

/* It is small enough to be a kernel's argument. The plane's strides are filled in. */
typedef struct siftcu_warp_job {
    siftcu_warp_plane plane;
    siftcu_plane_mesh mesh;
} siftcu_warp_job;

SIFTCU_MATH int siftcu_sample_bytes(const siftcu_warp_plane *plane)
{
    return plane->bits > 8 ? 2 : 1;
}

SIFTCU_MATH size_t siftcu_row_bytes(const siftcu_warp_plane *plane)
{
    return (size_t)plane->width * plane->channels * siftcu_sample_bytes(plane);
}

/* The outermost cells go on past the mesh's edge. */
SIFTCU_MATH int siftcu_find_cell(const siftcu_plane_mesh *mesh, int axis, int pixel)
{
    return siftcu_clamp((int)(mesh->first_cell[axis] + mesh->cells_per_pixel[axis] * (float)pixel), 0,
                        SIFTCU_MESH_CELLS - 1);
}

/* Within a cell, a row of the result comes from a straight line: pixel x from start + slope x. */
typedef struct siftcu_source_line {
    float start[2], slope[2];
} siftcu_source_line;

SIFTCU_MATH siftcu_source_line siftcu_find_source_line(const siftcu_plane_mesh *mesh, int column, int y)
{
    const int row = siftcu_find_cell(mesh, 1, y);
    const float down = mesh->first_cell[1] + mesh->cells_per_pixel[1] * (float)y - (float)row;
    siftcu_source_line line;
    SIFTCU_UNROLL
    for (int axis = 0; axis < 2; axis++) {
        const float top_left = mesh->vertices[row][column][axis], top_right = mesh->vertices[row][column + 1][axis];
        const float left = top_left + down * (mesh->vertices[row + 1][column][axis] - top_left);
        const float right = top_right + down * (mesh->vertices[row + 1][column + 1][axis] - top_right);
        line.start[axis] = left + (right - left) * (mesh->first_cell[0] - (float)column);
        line.slope[axis] = (right - left) * mesh->cells_per_pixel[0];
    }
    return line;
}

/* The filter along one axis. Its taps may lie up to two pixels outside the plane. */
typedef struct siftcu_taps {
    int first;
    float fraction; /* of a pixel, past the second tap */
} siftcu_taps;

SIFTCU_MATH siftcu_taps siftcu_find_taps(const siftcu_source_line *line, int axis, int x, int size)
{
    const float position = line->start[axis] + line->slope[axis] * (float)x;
    const float inside = siftcu_lesser(siftcu_greater(position, 0.0f), (float)(size - 1));
    const siftcu_taps taps = {(int)inside - 1, inside - (float)(int)inside};
    return taps;
}

/* Catmull and Rom's cubic, which keeps a ramp exactly, and so moves no edge. */
SIFTCU_MATH void siftcu_weigh_taps(float fraction, float weights[SIFTCU_TAPS])
{
    const float rest = 1.0f - fraction, both = -0.5f * fraction * rest;
    weights[0] = both * rest;
    weights[3] = both * fraction;
    weights[1] = rest - 2.0f * weights[0] + weights[3];
    weights[2] = fraction - 2.0f * weights[3] + weights[0];
}

/* Rounds a filtered sample to the plane's bits, and clips the filter's overshoot. */
SIFTCU_MATH int siftcu_round_sample(float value, int bits, int shift)
{
    return siftcu_clamp((int)(value * (1.0f / (float)(1 << shift)) + 0.5f), 0, (1 << bits) - 1) << shift;
}

#endif
