/* The camera's motion: the homography that most of the picture's area agrees with, where a part counts for more the
 * longer it has been background. The data are a pair for each witness, and one for each probe. */
#ifndef SIFTCU_CORE_TRACKING_CAMERA_H
#define SIFTCU_CORE_TRACKING_CAMERA_H

#include "core/geometry/homography.h"
#include "core/tracking/guide.h"
#include "core/tracking/parallax.h"
#include "core/tracking/patch.h"
#include "core/tracking/witnesses.h"

enum {
    SIFTCU_MIN_CAMERA_INLIERS = 3,    /* one more than a similarity needs */
    SIFTCU_AMPLE_CAMERA_INLIERS = 12, /* with fewer, they must be most of the pairs */
};

#define SIFTCU_MOVER_VOTE 0.03f /* of a patch that is not background, where one of full standing has 1 */

/* A track is far more precise than the inlier threshold, which allows for lenses, and only so is a slow pan told from a
 * display over it. These are the share of the threshold at which a pair gives half its support, the support that any
 * inlier adds, and the share that is the scale of the errors which the refinement trusts. */
#define SIFTCU_CAMERA_PRECISION 0.06f
#define SIFTCU_INLIER_SUPPORT 0.5f
#define SIFTCU_CAMERA_SCALE_SHARE 0.2f

/* In pixels. A pair is allowed as much squared error again for a step of this length, since a lens, a rolling shutter
 * and parallax all grow with it, and for this looseness, up to a limit. */
#define SIFTCU_LONG_STEP 8.0f
#define SIFTCU_LOOSE_PIXELS 0.7f
#define SIFTCU_MAX_LOOSE_ALLOWANCES 8.0f

/* Per square pixel, of the belief that a corner of the picture moves as a similarity would take it. That settles what
 * a few pairs leave open, and is nothing beside many. */
#define SIFTCU_SIMILARITY_PRIOR 6.0f

/* Of the diagonal: the inliers' root-mean-square distance from their centre. Less is one object, not a scene. */
#define SIFTCU_MIN_CAMERA_SPREAD 0.08f

SIFTCU_MATH siftcu_pair_weight siftcu_weigh_pair(const siftcu_course *course, siftcu_alignment alignment)
{
    const float steps =
        siftcu_squared_step(siftcu_pair_of(course->warp, alignment.warp)) / (SIFTCU_LONG_STEP * SIFTCU_LONG_STEP);
    const float looseness = alignment.looseness * siftcu_patch_radius(alignment.warp) / SIFTCU_LOOSE_PIXELS;
    const siftcu_pair_weight weight = {
        course->standing < 0 ? SIFTCU_MOVER_VOTE : (float)(course->standing + 1) / (SIFTCU_FULL_STANDING + 1),
        1.0f / (1.0f + steps + siftcu_lesser(looseness * looseness, SIFTCU_MAX_LOOSE_ALLOWANCES))};
    return weight;
}

SIFTCU_STEP float siftcu_camera_error(const void *data, const siftcu_hypothesis *hypothesis, int index)
{
    return ((const siftcu_fitting *)data)->weights[index].strictness * siftcu_homography_error(data, hypothesis, index);
}

SIFTCU_STEP float siftcu_camera_support(const void *data, const siftcu_hypothesis *hypothesis, int index)
{
    const siftcu_fitting *fitting = (const siftcu_fitting *)data;
    const float error = siftcu_camera_error(data, hypothesis, index);
    const float share = error / (fitting->ransac.threshold * fitting->ransac.threshold);
    const float half = SIFTCU_CAMERA_PRECISION * SIFTCU_CAMERA_PRECISION;
    const float support = half / (half + share) + SIFTCU_INLIER_SUPPORT * (1.0f - share);
    return share < 1.0f ? fitting->weights[index].vote * support : 0.0f;
}

SIFTCU_STEP siftcu_solution siftcu_refine_camera(const void *data, const siftcu_hypothesis *hypothesis, float scale)
{
    const siftcu_fitting *fitting = (const siftcu_fitting *)data;
    siftcu_dlt dlt = siftcu_sum_inliers(fitting, hypothesis, siftcu_homography_residual, scale);
    const siftcu_matrix similarity = siftcu_narrow_matrix(siftcu_dlt_similarity(&dlt, &fitting->centring).m);
    const siftcu_centre middle = fitting->centring.first;
    for (int corner = 0; corner < 4; corner++) {
        const float x = corner & 1 ? (float)(2 * middle.x) : 0.0f, y = corner & 2 ? (float)(2 * middle.y) : 0.0f;
        const siftcu_point to = siftcu_project(&similarity, x, y);
        const siftcu_pair expected = {x, y, to.x, to.y};
        siftcu_dlt_add(&dlt, &fitting->centring, expected, SIFTCU_SIMILARITY_PRIOR);
    }
    siftcu_mat3 homography = siftcu_dlt_homography(&dlt, &fitting->centring);
    siftcu_normalise_matrix(homography.m);
    return siftcu_solution_of(homography);
}

SIFTCU_STEP siftcu_estimator siftcu_camera_estimator(void)
{
    const siftcu_estimator estimator = {SIFTCU_HOMOGRAPHY_SAMPLE,    SIFTCU_TWO_VIEW_PARAMETERS,
                                        siftcu_solve_similarity_too, siftcu_camera_error,
                                        siftcu_refine_camera,        siftcu_camera_support};
    return estimator;
}

/* Tries RANSAC's samples and, if the frame is the next reference, keeps its features.
 * Threads: wide. A CUDA warp to a sample, whose lanes share out the scoring.
 * Memory:  each of a sample's two solutions reads all the pairs, which are about 500. */
SIFTCU_STEP void siftcu_hypothesise_camera(const siftcu_tracking_job *job, siftcu_part part)
{
    const siftcu_fitting *fitting = &job->tracking.camera;
    siftcu_ransac_search(&fitting->ransac, siftcu_camera_estimator(), fitting, 0, fitting->ransac.max_samples, part);
    if (job->tracking.state->is_next_reference)
        siftcu_keep_features(job, part);
}

/* For a block, all of whom get the answer. Tracks are so precise that one refinement is enough. */
SIFTCU_STEP siftcu_fit siftcu_fit_camera(const siftcu_tracking *tracking)
{
    const siftcu_fitting *fitting = &tracking->camera;
    const siftcu_estimator estimator = siftcu_camera_estimator();
    const siftcu_solution solution = siftcu_refine_camera(fitting, siftcu_best_hypothesis(&fitting->ransac),
                                                          SIFTCU_CAMERA_SCALE_SHARE * fitting->ransac.threshold);
    const siftcu_inliers inliers = siftcu_sum_up_inliers(fitting, estimator, &solution, siftcu_homography_error);
    const siftcu_fit fit = siftcu_fit_of(fitting, &solution, &inliers);
    const float least_spread = SIFTCU_MIN_CAMERA_SPREAD * hypotf((float)tracking->width, (float)tracking->height);
    const bool is_proven = fit.inliers >= SIFTCU_MIN_CAMERA_INLIERS &&
                           (fit.inliers >= SIFTCU_AMPLE_CAMERA_INLIERS || 2 * fit.inliers > fit.pairs) &&
                           siftcu_spread(inliers.sums, fit.inliers) > least_spread;
    return is_proven ? fit : siftcu_no_fit(fit.pairs);
}

/* For a block: fits the camera's motion, and reports the frame's status. */
SIFTCU_STEP void siftcu_report_motion(const siftcu_tracking_job *job, bool has_hypothesis)
{
    const siftcu_tracking *tracking = &job->tracking;
    siftcu_tracking_state *state = tracking->state;
    const siftcu_fit fit =
        has_hypothesis ? siftcu_fit_camera(tracking) : siftcu_no_fit(tracking->camera.ransac.state->count);
    if (siftcu_block_thread() > 0)
        return;
    const siftcu_motion_status fresh = state->frames_back ? SIFTCU_MOTION_CUT : SIFTCU_MOTION_FIRST;
    job->report->status = fit.found ? SIFTCU_MOTION_OK : state->starts_afresh ? fresh : SIFTCU_MOTION_LOST;
    job->report->frames_back = state->frames_back;
    job->report->motion = fit;
    state->is_measured = fit.found;
    const siftcu_mat3 unmoved = SIFTCU_MAT3_IDENTITY;
    if (state->is_next_reference)
        state->motion = siftcu_narrow_matrix(fit.found ? fit.matrix : unmoved.m);
}

enum { SIFTCU_MOTION_TASK, SIFTCU_PARALLAX_TASK, SIFTCU_CAMERA_TASKS };

/* Finds the camera's motion and its parallax, both from the best hypothesis.
 * Threads: a block for each, which shares out the pairs and sums over them. Its first thread then updates the state.
 * Memory:  reads the pairs for each refinement, and for each hypothesis of the epipole. */
SIFTCU_STEP void siftcu_estimate_camera(const siftcu_tracking_job *job)
{
    const siftcu_tracking *tracking = &job->tracking;
    const siftcu_ransac *ransac = &tracking->camera.ransac;
    const bool has_hypothesis =
        tracking->state->is_next_reference && !tracking->state->starts_afresh && siftcu_best_score(ransac) > 0.0f;
    SIFTCU_FOR_BLOCKS (task, SIFTCU_CAMERA_TASKS) {
        if (task == SIFTCU_MOTION_TASK) {
            siftcu_report_motion(job, has_hypothesis);
        } else if (has_hypothesis) {
            const siftcu_matrix rough = siftcu_matrix_of(siftcu_best_hypothesis(ransac));
            const siftcu_parallax parallax = siftcu_find_parallax(tracking, &rough);
            if (siftcu_block_thread() == 0)
                tracking->state->parallax = parallax;
        }
    }
}

#endif
