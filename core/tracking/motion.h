/* The first steps of tracking a frame: the camera's motion from the reference, and so the frame's status. A distinct
 * match is one that passed the ratio test. */
#ifndef SIFTCU_CORE_TRACKING_MOTION_H
#define SIFTCU_CORE_TRACKING_MOTION_H

#include "core/geometry/pairing.h"
#include "core/tracking/grid.h"
#include "core/tracking/proximity.h"

/* A feature is salient if it stands out from noise. */
enum {
    SIFTCU_MIN_SALIENT = 8,         /* in a frame that is not blank: as many as a homography needs */
    SIFTCU_MIN_TEXTURE = 64,        /* features, in a blank frame that may be faint texture rather than noise */
    SIFTCU_AMPLE_SALIENT = 64,      /* which would match their own scene however dim or soft */
    SIFTCU_DETAIL_DROP = 16,        /* a frame with this many times less than the reference is blurred or dimmed */
    SIFTCU_MATCH_DROP = 4,          /* a frame with this many times fewer than the reference had may follow a cut */
    SIFTCU_MAX_LOST_FRAMES = 20,    /* after which one that is not blank is a new scene after all */
    SIFTCU_MAX_FLASH_FRAMES = 4,    /* likewise, for one that has ample features and yet matches nothing */
    SIFTCU_DISTINCT_MATCHES = 4,    /* with fewer inliers than one feature in so many, the picture may be a pattern */
    SIFTCU_SCENE_MATCHES = 12,      /* within a scene, at least one feature in so many has a match */
    SIFTCU_UNVERIFIED_DISCOUNT = 4, /* so many matches count as one if no model bears them out */
};

#define SIFTCU_NOISE_CEILING 0.01f /* on response times scale, which is about the same for noise at every scale */
#define SIFTCU_DETAIL_SCALE 0.006f /* of the picture's diagonal: blur leaves nothing so fine */
#define SIFTCU_DETAIL_STEPS 4.0f   /* of the first octave's pixels: so that a small picture has fine features too */

typedef struct siftcu_content {
    bool blank, ample;
    float detail; /* the sum of the fine features' responses */
} siftcu_content;

SIFTCU_STEP int siftcu_count_matched(const siftcu_tracking_job *job, const siftcu_registration *registration)
{
    return siftcu_min(*job->frame.feature_count, registration->capacity);
}

SIFTCU_STEP int siftcu_count_matchable(const siftcu_tracking_job *job)
{
    return siftcu_min(*job->frame.feature_count, *job->tracking.reference.count);
}

/* For a block. The pairs lead to this frame, whose features were the queries. */
SIFTCU_STEP void siftcu_pair_up(const siftcu_tracking_job *job, const siftcu_registration *registration)
{
    const siftcu_matched_features matched = {job->frame.features, registration->keypoints, registration->matches,
                                             siftcu_count_matched(job, registration), registration->capacity};
    siftcu_pair_matches(&registration->fitting, matched, SIFTCU_CANDIDATE_FIRST, NULL);
}

/* Turns the matches with the reference into pairs of positions, and begins the grids' next generation.
 * Threads: one block. A thread takes a run of features, and a prefix sum keeps the pairs in order.
 * Memory:  reads the matches twice, and the reference's keypoints scattered. */
SIFTCU_STEP void siftcu_pair_with_reference(const siftcu_tracking_job *job)
{
    siftcu_pair_up(job, &job->tracking.reference);
    if (siftcu_block_thread() == 0)
        job->tracking.state->generation++;
}

/* Tries RANSAC's samples, and enters the pairs in their grid, for tracks that do not move with the camera.
 * Threads: wide. A CUDA warp to a sample, whose lanes share out the scoring; then a thread to a pair.
 * Memory:  a sample reads up to 512 pairs. Its score and a pair's cell are each one atomic maximum. */
SIFTCU_STEP void siftcu_hypothesise_motion(const siftcu_tracking_job *job, siftcu_part part)
{
    const siftcu_tracking *tracking = &job->tracking;
    const siftcu_fitting *fitting = &tracking->reference.fitting;
    siftcu_search_homographies(fitting, part);
    SIFTCU_FOR_EACH (i, fitting->ransac.state->count, part)
        siftcu_grid_insert(&tracking->pair_grid, fitting->pairs[i].x1, fitting->pairs[i].y1,
                           tracking->state->generation, i);
}

/* For a block. */
SIFTCU_STEP siftcu_content siftcu_measure_content(const siftcu_tracking_job *job)
{
    enum { SALIENT, DETAIL, SUMS };
    const siftcu_tracking *tracking = &job->tracking;
    const float diagonal = hypotf((float)tracking->width, (float)tracking->height);
    const float fine = fmaxf(SIFTCU_DETAIL_SCALE * diagonal, SIFTCU_DETAIL_STEPS * tracking->first_step);
    const int features = siftcu_count_matched(job, &tracking->reference);
    double sums[SUMS] = {0};
    SIFTCU_FOR_BLOCK (i, features) {
        const float response = job->frame.features[i].response, scale = job->frame.features[i].scale;
        sums[SALIENT] += response * scale > SIFTCU_NOISE_CEILING;
        sums[DETAIL] += scale < fine ? response : 0.0f;
    }
    SIFTCU_BLOCK_SUM(sums);
    const siftcu_content content = {sums[SALIENT] < SIFTCU_MIN_SALIENT, sums[SALIENT] >= SIFTCU_AMPLE_SALIENT,
                                    (float)sums[DETAIL]};
    return content;
}

/* For a block. A logo or a caption outlasts a cut: most matches vanish at once, and the rest have not moved. */
SIFTCU_STEP bool siftcu_is_only_overlay(const siftcu_tracking *tracking, const siftcu_fitting *fitting,
                                        const siftcu_fit *fit)
{
    if (SIFTCU_MATCH_DROP * tracking->reference.fitting.ransac.state->count >= tracking->state->reference_pairs)
        return false;
    int own = 0, stationary;
    SIFTCU_FOR_BLOCK (i, fit->pairs)
        own += hypotf(fitting->pairs[i].x2 - fitting->pairs[i].x1, fitting->pairs[i].y2 - fitting->pairs[i].y1) <
               fitting->ransac.threshold;
    siftcu_block_exclusive_sum(own, &stationary);
    return 2 * stationary > fit->inliers;
}

SIFTCU_STEP bool siftcu_is_same_scene(const siftcu_tracking_job *job, const siftcu_fit *distinct)
{
    const int matches = distinct->found ? distinct->pairs : distinct->pairs / SIFTCU_UNVERIFIED_DISCOUNT;
    return matches * SIFTCU_SCENE_MATCHES > siftcu_count_matchable(job);
}

/* For a block: the fit to the distinct matches, a better one by proximity, or none. */
SIFTCU_STEP siftcu_fit siftcu_choose_motion(const siftcu_tracking_job *job, const siftcu_fit *distinct,
                                            siftcu_content content)
{
    const siftcu_tracking *tracking = &job->tracking;
    if (!content.blank && distinct->inliers * SIFTCU_DISTINCT_MATCHES < siftcu_count_matchable(job)) {
        const siftcu_fit by_proximity = siftcu_fit_by_proximity(job, distinct);
        if (by_proximity.found && !siftcu_is_only_overlay(tracking, &tracking->proximity, &by_proximity))
            return by_proximity;
    }
    const bool overlay = distinct->found && !siftcu_is_same_scene(job, distinct) &&
                         siftcu_is_only_overlay(tracking, &tracking->reference.fitting, distinct);
    return overlay ? siftcu_no_fit(distinct->pairs) : *distinct;
}

/* From the reference to a new frame, given the state that the last frame left. */
SIFTCU_MATH int siftcu_count_frames_back(const siftcu_tracking_state *state)
{
    if (!state->has_reference)
        return 0;
    return state->is_next_reference ? 1 : siftcu_saturating_add(state->frames_back, 1);
}

/* The status of a frame that has no motion. */
SIFTCU_MATH siftcu_motion_status siftcu_classify_break(const siftcu_tracking_state *state, siftcu_content content,
                                                       bool same_scene)
{
    if (!state->has_reference)
        return SIFTCU_MOTION_FIRST;
    if (content.blank || state->reference_is_blank)
        return SIFTCU_MOTION_LOST;
    const bool may_recover = same_scene || content.detail * SIFTCU_DETAIL_DROP < state->reference_detail;
    const int max_lost = content.ample && !same_scene ? SIFTCU_MAX_FLASH_FRAMES : SIFTCU_MAX_LOST_FRAMES;
    return may_recover && state->frames_back < max_lost ? SIFTCU_MOTION_LOST : SIFTCU_MOTION_CUT;
}

/* Refines the best hypothesis, and decides the frame's status and whether it is the next reference.
 * Threads: one block, which shares out the pairs and sums over them. The first thread then updates the state.
 * Memory:  reads the features once, and the pairs for each refinement and test. Matching by proximity reads more. */
SIFTCU_STEP void siftcu_estimate_motion(const siftcu_tracking_job *job)
{
    siftcu_tracking_state *state = job->tracking.state;
    const siftcu_content content = siftcu_measure_content(job);
    const siftcu_fit distinct = siftcu_best_homography(&job->tracking.reference.fitting);
    const siftcu_fit fit = siftcu_choose_motion(job, &distinct, content);
    siftcu_block_sync();
    if (siftcu_block_thread() > 0)
        return;

    state->frames_back = siftcu_count_frames_back(state);
    const siftcu_motion_status status =
        fit.found ? SIFTCU_MOTION_OK : siftcu_classify_break(state, content, siftcu_is_same_scene(job, &distinct));
    job->report->status = status;
    job->report->frames_back = state->frames_back;
    job->report->motion = fit;
    state->motion = siftcu_narrow_matrix(fit.matrix);
    /* Faint texture looks like noise until two frames of it match, which they can only once one is the reference. */
    const bool promising = !content.blank || *job->frame.feature_count >= SIFTCU_MIN_TEXTURE;
    state->is_next_reference =
        status != SIFTCU_MOTION_LOST ||
        (promising && (state->reference_is_blank || state->frames_back >= SIFTCU_MAX_LOST_FRAMES));
    if (!state->is_next_reference)
        return;
    state->has_reference = true;
    state->reference_is_blank = content.blank && !fit.found;
    state->reference_detail = content.detail;
    state->reference_pairs = distinct.pairs;
    state->carried_count = fit.found ? state->track_count : 0;
}

#endif
