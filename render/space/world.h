/* All that the frames' poses have shown: the scene's points, the camera's route and the markers. */
#ifndef RENDER_SPACE_WORLD_H
#define RENDER_SPACE_WORLD_H

#include "render/space/framing.h"
#include "render/space/infill.h"
#include "render/space/markers.h"

enum { WORLD_MOST_SEEN = 4096 };

/* It starts as all zeros, and is large. */
typedef struct world {
    cloud points;
    infill rays;
    route path;
    markers pins;
    framing frame;
    thumbnail colours;

    bool is_posed;          /* the current frame */
    bool was_posed;         /* it or any before, */
    siftcu_odometry camera; /* and the last that was, less its points */
    int frames_in_shot;

    /* What a pixel is located by: the odometer or, in a frame that comes again, the points that the frame sees. */
    const siftcu_odometer *odometer;
    siftcu_scene_point seen[WORLD_MOST_SEEN];
    siftcu_vec2 seen_at[WORLD_MOST_SEEN];
    int seen_count;
} world;

/* Accepts NULL. */
void world_destroy(world *space);

/* Takes the pose of the frame in the store. It leaves the window's framebuffer bound. */
bool world_load(world *space, const render_pose *pose, picture *video, const frame_store *store, siftcu_error *err);

/* Stands a marker on what a pixel of the current frame shows. NULL if that cannot be told. */
marker *world_add_marker(world *space, vec2 pixel);

/* Keeps one on each of these that is seen, as far as there is room. */
void world_mark_points(world *space, const siftcu_chosen_point *points, int count);

/* Keeps a few in view, for when there is nobody to click. */
void world_scatter_markers(world *space);

#endif
