/* The markers that stand in the scene, in every shot. When there are too many, the oldest goes. */
#ifndef RENDER_SPACE_MARKERS_H
#define RENDER_SPACE_MARKERS_H

#include "render/space/cloud.h"
#include "render/space/cone.h"
#include "render/space/infill.h"

enum { MOST_MARKERS = 64 };

typedef struct marker {
    int shot;
    double gap;                 /* in radians from its support, when it was placed; infinite if there was no depth */
    int retries;                /* keyframes at which a nearer support was sought */
    siftcu_scene_point support; /* as the cloud last had it */
    vec3 anchor;                /* where the support is taken to be */
    vec3 eye;                   /* from which it was placed */
    cone solid;
    bool is_on_point;
    int64_t point;       /* the id of the chosen point on which it was stood, */
    sightline first_ray; /* and that point's */
} marker;

/* It starts as all zeros. */
typedef struct markers {
    marker items[MOST_MARKERS]; /* the oldest first */
    int count;
    unsigned added;
} markers;

/* The angle between a spot and its support, as a marker's `gap`. */
double marker_gap(const siftcu_scene_spot *spot, const siftcu_odometry *camera);

/* Stands it on a spot that this camera sees, at a size that suits the picture. */
void marker_stand(marker *item, const siftcu_scene_spot *spot, const siftcu_odometry *camera);

/* Moves it as its support has moved. */
void marker_follow(marker *item, const cloud *points);

/* Moves it across the view, so that its support appears at a pixel. */
void marker_align(marker *item, vec2 pixel, const siftcu_odometry *camera);

/* Keeps it on its chosen point, which is seen at this pixel, and in time takes that point's own depth. */
void marker_keep_on_point(marker *item, vec2 pixel, const siftcu_odometry *camera);

/* Gives a marker with a colour, which has yet to be stood anywhere. */
marker *markers_add(markers *set);
void markers_remove(markers *set, const marker *item);

/* Lists those of a shot, from the furthest to the nearest. Gives how many. */
int markers_list(const markers *set, int shot, vec3 eye, const marker *list[MOST_MARKERS]);

#endif
