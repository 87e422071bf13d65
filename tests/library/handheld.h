/* Made tracks of a handheld camera before a wall, and what a stabiliser leaves of its motion. */
#ifndef SIFTCU_TESTS_HANDHELD_H
#define SIFTCU_TESTS_HANDHELD_H

#include "tests/library/calls.h"

enum { HANDHELD_WIDTH = 640, HANDHELD_HEIGHT = 360 };

typedef struct frame_span {
    int first, end;
} frame_span;

/* Lengths are in pixels, and speeds in pixels a frame. */
typedef struct handheld {
    int frames;
    int cut;            /* the first frame of another scene, or 0 */
    double shake;       /* the most that a frame is shifted. It is turned by as much at its side */
    double pan;         /* to the right, */
    frame_span panning; /* in these frames, or in all */
    double wobble;      /* of a rolling shutter: the most by which the top and bottom are skewed and bent */
    double noise;       /* of a track's position */
    int lifetime;       /* of a track, or 0 for ever */
    bool has_subject;   /* two thirds of the points jump about together, and are not background */
    bool drops_frames;  /* every twelfth frame comes a step late */
    bool jumbles_times; /* the second to the fifth come late, though the camera shows no sign of it */
    bool rounds_times;  /* to a hundredth of a second */
    frame_span blank;   /* frames with no points */
    frame_span lost;    /* frames with points, but no motion */
} handheld;

/* Where a frame shows a point of the wall. */
siftcu_vec2 handheld_project(const handheld *camera, int frame, siftcu_vec2 wall);

/* The steps of a thirtieth of a second that have passed by a frame. */
int handheld_steps(const handheld *camera, int frame);

siftcu_stabiliser *new_stabiliser(siftcu_stabiliser_params params);

/* Gives a result for each frame, and requires all that the header promises of them. */
const siftcu_steady_frame *stabilise_handheld(const handheld *camera, siftcu_stabiliser_params params);

/* One coordinate of the position in the original that a mesh shows at (x, y). */
double mesh_source(const siftcu_mesh *mesh, int axis, double x, double y);

/* Where a mesh shows a position of the original. */
siftcu_vec2 shown_at(const siftcu_mesh *mesh, siftcu_vec2 original);

#endif
