/* A camera's pose from points that are already placed. */
#ifndef SIFTCU_CORE_SOLVING_RESECTION_H
#define SIFTCU_CORE_SOLVING_RESECTION_H

#include "core/solving/map.h"

enum { SIFTCU_MAX_CORRESPONDENCES = 512 }; /* more would hardly improve a pose */

/* In standard deviations, and as a share of the picture's longer side: an outlier's error is past both. The second
 * allows for a lens that is not yet known, and for a rolling shutter. */
#define SIFTCU_OUTLIER_DEVIATIONS 4.0
#define SIFTCU_OUTLIER_SHARE 0.004

static inline double siftcu_outlier_error(const siftcu_lens *lens, siftcu_measurement measured)
{
    return fmax(SIFTCU_OUTLIER_DEVIATIONS / measured.weight,
                SIFTCU_OUTLIER_SHARE * siftcu_max(lens->picture.width, lens->picture.height));
}

static inline double siftcu_outlier_angle(const siftcu_lens *lens)
{
    return SIFTCU_OUTLIER_SHARE * siftcu_max(lens->picture.width, lens->picture.height) / lens->fy;
}

typedef struct siftcu_correspondence {
    siftcu_ray_point point;
    float variance; /* of its inverse depth. The larger, the less it says along its epipolar line */
    siftcu_measurement measured;
    bool is_inlier; /* as the last resection found it */
} siftcu_correspondence;

typedef struct siftcu_resection {
    const siftcu_optics *optics;
    unsigned free;
    int count;
    siftcu_correspondence pairs[SIFTCU_MAX_CORRESPONDENCES];

    int inliers;
    double error; /* their mean, in pixels */
} siftcu_resection;

/* Begins with those of the view's marks whose points are placed in the world: all, or an even share. */
void siftcu_correspond(siftcu_resection *resection, const siftcu_map *map, const siftcu_world *world,
                       const siftcu_view *view);

/* Likewise, with a camera's observations in a bundle. */
void siftcu_correspond_in_bundle(siftcu_resection *resection, const siftcu_bundle *bundle, int camera);

/* Only finds the inliers. */
void siftcu_judge_pose(siftcu_resection *resection, const siftcu_camera_pose *pose);

/* From a guess, by Gauss-Newton under a loss that narrows as the errors fall. */
void siftcu_refine_pose(siftcu_resection *resection, siftcu_camera_pose *pose);

/* With no guess but the zoom, by RANSAC on three points, and then as above. */
void siftcu_find_pose(siftcu_resection *resection, siftcu_camera_pose *pose);

/* The first and, if that leaves many outliers, the second. Gives whether enough points bear the pose out. */
bool siftcu_resect(siftcu_resection *resection, siftcu_camera_pose *pose);

#endif
