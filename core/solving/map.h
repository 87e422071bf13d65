/* Keyframes and the points that they see.
 *
 * Both are kept in rings, by a keyframe's number and by a point's track. A solver's rings hold everything, and an
 * odometer's forget the oldest. A point's marks are linked from each keyframe back to the one before. */
#ifndef SIFTCU_CORE_SOLVING_MAP_H
#define SIFTCU_CORE_SOLVING_MAP_H

#include "core/solving/bundle.h"
#include "core/solving/view.h"

/* Keyframes whose poses have one frame of reference and one lens. */
typedef struct siftcu_world {
    int id;
    int first_view, end_view; /* between which there may be others' */
    int view_count;
    bool is_joined;       /* with another, by a place that both saw */
    unsigned free_pose;   /* the SIFTCU_FREE_ terms of its cameras. Without a shift, its points are directions */
    bool is_live;         /* its first keyframes are only a frame apart */
    bool has_baseline;    /* its cameras seem far enough apart to tell depths by, */
    bool has_depth;       /* and that cannot be the work of a wrong lens */
    double inverse_depth; /* of the points that it saw last, on average */
    double first_inverse_depth;
    double misfit; /* of its last window */

    siftcu_optics optics;
    siftcu_optics_prior prior;
    unsigned free_optics;
    double focal_deviation; /* as a shot's */
    double first_focal;     /* with which its first views were mapped */
    int next_calibration;   /* at so many views */
    int contested_views;    /* as of the last contest of its lens */
    int revisits;

    /* As a shot's, once it is refined. */
    double outlier_share;
    int64_t weak_frame;
    bool exceeds_noise; /* its errors do, under the camera that fits it best */
} siftcu_world;

static inline bool siftcu_may_move(const siftcu_world *world)
{
    return world->free_pose & SIFTCU_FREE_SHIFT;
}

typedef struct siftcu_map_point {
    int track;          /* negative in an empty slot */
    int same_as;        /* an earlier track of the same point, or its own */
    siftcu_link latest; /* its last mark */
    int world;          /* in which it is placed, if any */
    int stamp;          /* the last bundle that was offered it */
    int failures;       /* how often it has not fitted */
    siftcu_ray_point at;
    float variance; /* of its inverse depth */
    float usual;    /* the inverse depth of the scene around it, when it was placed */
    float error;    /* the mean, in pixels, as of its last adjustment */
} siftcu_map_point;

typedef struct siftcu_map {
    siftcu_view *views;
    siftcu_map_point *points;
    int view_capacity, point_capacity; /* powers of two */
    int first_view, end_view;

    siftcu_bundle bundle, trial; /* of the adjustment at hand, and of an alternative to it */
    siftcu_bundle incumbent;     /* of a world that is being mapped again */
    /* What the tracker takes for foreground never moves a camera. But that may be strong parallax, such as a statue's
     * before a wall, so once the cameras are settled it gets its points too, if they fit for long. */
    bool admits_foreground;
    int stamp;
    int bundled_view; /* that of its first camera */
} siftcu_map;

/* It holds at least so many. Uninit it whether or not this succeeds. */
siftcu_status siftcu_map_init(siftcu_map *map, int views, int points, siftcu_pool *pool, siftcu_error *err);
void siftcu_map_uninit(siftcu_map *map);

static inline siftcu_view *siftcu_map_view(const siftcu_map *map, int number)
{
    return &map->views[number & (map->view_capacity - 1)];
}

/* NULL if no keyframe has the track, or it is forgotten. */
static inline siftcu_map_point *siftcu_map_point_of(const siftcu_map *map, int track)
{
    for (;;) {
        siftcu_map_point *point = &map->points[track & (map->point_capacity - 1)];
        if (point->track != track)
            return NULL;
        if (point->same_as == track)
            return point;
        track = point->same_as;
    }
}

/* NULL unless it is placed in that world. */
static inline siftcu_map_point *siftcu_placed_point(const siftcu_map *map, const siftcu_mark *mark, int world)
{
    siftcu_map_point *point = siftcu_map_point_of(map, mark->track);
    return point && point->world == world ? point : NULL;
}

static inline bool siftcu_may_place(const siftcu_map_point *point, const siftcu_world *world)
{
    return point->world == world->id || point->world == SIFTCU_NO_WORLD;
}

/* An inverse depth is good enough to show if its deviation is under this share of it. */
#define SIFTCU_CLOUD_DEVIATION 0.05

static inline bool siftcu_has_depth(const siftcu_ray_point *point, double variance)
{
    return point->inverse_depth > 0 && variance < pow(SIFTCU_CLOUD_DEVIATION * point->inverse_depth, 2);
}

static inline bool siftcu_is_in_cloud(const siftcu_map_point *point, const siftcu_world *world)
{
    return point->world == world->id && siftcu_has_depth(&point->at, point->variance);
}

/* Tracks are numbered as they begin, so a world's lie in a span of the ring. */
typedef struct siftcu_span {
    int first, count;
} siftcu_span;

siftcu_span siftcu_tracks_of(const siftcu_map *map, const siftcu_world *world);

static inline siftcu_map_point *siftcu_point_in_span(const siftcu_map *map, siftcu_span span, int index)
{
    return &map->points[((unsigned)span.first + index) & (map->point_capacity - 1)];
}

static inline siftcu_link siftcu_earlier_link(const siftcu_map *map, siftcu_link link)
{
    return siftcu_map_view(map, link.view)->earlier[link.mark];
}

static inline const siftcu_mark *siftcu_linked_mark(const siftcu_map *map, siftcu_link link)
{
    return &siftcu_map_view(map, link.view)->marks[link.mark];
}

/* These add a keyframe. The first uses the view's own arrays, and leaves it in no world. */
void siftcu_map_borrow_view(siftcu_map *map, const siftcu_view *view);
siftcu_status siftcu_map_copy_view(siftcu_map *map, const siftcu_view *view, siftcu_error *err);

/* Forgets keyframes that were borrowed, and makes room for so many. The points keep their places. */
siftcu_status siftcu_map_clear_views(siftcu_map *map, int views, siftcu_error *err);

/* Makes one point of two, with the first's place. */
void siftcu_map_merge_points(siftcu_map *map, siftcu_map_point *kept, siftcu_map_point *dropped);

/* Begins a bundle of the world's views from `first` up to `end`, with room for so many points. Those from `first_free`
 * are free, but for the world's first. The optics are fixed. */
siftcu_status siftcu_map_begin_bundle(siftcu_map *map, const siftcu_world *world, int first, int first_free, int end,
                                      int points, siftcu_error *err);

/* Adds a point with its marks from `latest` back, if it has two in the bundle's views. One that is not placed is
 * expected at the world's usual depth. Gives NULL if it was left out. */
siftcu_bundle_point *siftcu_map_bundle_point(siftcu_map *map, const siftcu_world *world, siftcu_map_point *point,
                                             siftcu_link latest);

/* A bundle of the world's views from `first` on, which are all free, with points until each view has so many.
 * Those that are not placed are triangulated. Each is expected to stay at its depth. */
siftcu_status siftcu_map_bundle_world(siftcu_map *map, const siftcu_world *world, int first, int points_per_view,
                                      siftcu_error *err);

/* With one camera fixed, only the priors of the depths give a bundle its scale, and they change as points come and go.
 * This undoes that, once the world has depth, so that the poses and points that it has given out stay true. */
void siftcu_map_hold_scale(siftcu_map *map, const siftcu_world *world);

/* Takes back the poses, the optics and the points, which are then placed. */
void siftcu_map_end_bundle(siftcu_map *map, siftcu_world *world);

static inline siftcu_map_point *siftcu_bundled_point(const siftcu_map *map, const siftcu_bundle_point *point)
{
    return &map->points[point->name];
}

#endif
