/* The verdict on a frame: more of the reference's scene, another scene, or too little to go by.
 *
 * The scene has changed when much of it has gone, and what is left proves nothing. If it went at once, that is when all
 * that is left stays put, as a caption does. If it went by degrees, in a dissolve or a wipe, it is when none of its
 * veteran tracks is left; something that passes in front leaves some. */
#ifndef SIFTCU_CORE_TRACKING_VERDICT_H
#define SIFTCU_CORE_TRACKING_VERDICT_H

#include "core/tracking/survey.h"

enum {
    SIFTCU_MIN_SCENE_CELLS = 25,  /* fewer are one thing before a plain wall, which may just have been missed */
    SIFTCU_MIN_SCENE_PROBES = 10, /* likewise, if so few see contrast in either frame: one thing may touch nine */
    SIFTCU_VETERAN_AGE = 30,      /* in frames, or as old as the shot: longer than most dissolves */
    SIFTCU_CONTRAST_DROP = 4, /* a frame with this many times less than the reference is too dark or blurred to judge */
    SIFTCU_WITNESS_DROP = 5,  /* one with this many times fewer has lost the tracks */
    SIFTCU_MIN_PATIENCE = 4,  /* frames, to wait for one that can be measured: more than a flash or a jolt lasts */
    SIFTCU_MAX_PATIENCE = 20, /* likewise, if they show next to nothing */
};

/* Shares of the scene. */
#define SIFTCU_MAX_REMNANT 0.55f  /* if no more is left, much has gone */
#define SIFTCU_SUDDEN_LOSS 0.45f  /* if this much went in one frame, it went at once */
#define SIFTCU_MAX_OVERLAY 0.4f   /* more that stays put is the scene, with something before it */
#define SIFTCU_INTACT_SHARE 0.9f  /* this much of noise would not last for a frame */
#define SIFTCU_CHANCE_SHARE 0.08f /* this much may seem to be there by chance */

#define SIFTCU_CHANCE_VETERANS 0.05f /* of those expected */

/* Of the probes that see contrast. A fainter scene loses most of its tracks to the codec whenever the exposure changes,
 * so any remnant of it beyond chance will do. */
#define SIFTCU_MIN_BOLD_SHARE 0.38f

/* Veterans are missed less by this share in each frame, and by this for each diagonal that the picture moves. */
#define SIFTCU_VETERAN_DECAY 0.02f
#define SIFTCU_VETERAN_DECAY_PER_DIAGONAL 8.0f

/* Detail is an energy, and so falls with the square. */
SIFTCU_MATH bool siftcu_shows_little(const siftcu_survey *frame, const siftcu_survey *reference)
{
    return SIFTCU_CONTRAST_DROP * frame->contrast < reference->contrast ||
           SIFTCU_CONTRAST_DROP * SIFTCU_CONTRAST_DROP * frame->detail < reference->detail;
}

/* The most that there have been lately, less what time, the camera's motion and blur excuse. */
SIFTCU_STEP float siftcu_expect_veterans(const siftcu_tracking *tracking, const siftcu_survey *frame)
{
    const float diagonals = frame->step / hypotf((float)tracking->width, (float)tracking->height);
    const float share = 1.0f - SIFTCU_VETERAN_DECAY - SIFTCU_VETERAN_DECAY_PER_DIAGONAL * diagonals;
    const float remembered =
        siftcu_shows_little(frame, &tracking->state->survey) ? 0.0f : share * tracking->state->expected_veterans;
    return fmaxf(remembered, (float)frame->veterans);
}

SIFTCU_STEP bool siftcu_has_changed(const siftcu_tracking_state *state, const siftcu_survey *frame, float veterans)
{
    const bool is_plain = siftcu_max(state->survey.contrast, frame->contrast) < SIFTCU_MIN_SCENE_PROBES;
    if (state->is_doubtful || is_plain || frame->cells < SIFTCU_MIN_SCENE_CELLS || frame->held > SIFTCU_MAX_REMNANT)
        return false;
    if (frame->held < SIFTCU_CHANCE_SHARE)
        return true;
    if ((float)state->survey.bold < SIFTCU_MIN_BOLD_SHARE * (float)state->survey.contrast)
        return false;
    const bool at_once = frame->held < fminf(state->survey.held - SIFTCU_SUDDEN_LOSS, SIFTCU_MAX_OVERLAY);
    return (at_once && frame->moving < SIFTCU_CHANCE_SHARE) ||
           (veterans > SIFTCU_MIN_SCENE_CELLS && (float)frame->veterans < SIFTCU_CHANCE_VETERANS * veterans);
}

/* Whether enough of the same scene goes on into a frame to carry the tracks, or the reference has nothing to wait for.
 */
SIFTCU_STEP bool siftcu_can_go_on(const siftcu_tracking *tracking, const siftcu_survey *frame)
{
    const siftcu_survey *reference = &tracking->state->survey;
    return tracking->camera.ransac.state->count >= SIFTCU_AMPLE_CAMERA_INLIERS ||
           SIFTCU_WITNESS_DROP * frame->witnesses > reference->witnesses || !reference->contrast;
}

/* Whether to pass over a frame that settles nothing, and keep the reference for a better one. The less it shows, the
 * less is lost by that. */
SIFTCU_STEP bool siftcu_is_worth_waiting(const siftcu_tracking_job *job, const siftcu_survey *frame)
{
    const siftcu_tracking_state *state = job->tracking.state;
    if (*job->frame.feature_count == 0)
        return true;
    const int patience = state->survey.contrast / siftcu_max(frame->contrast, 1);
    return state->track_count > 0 &&
           state->frames_back < siftcu_clamp(patience, SIFTCU_MIN_PATIENCE, SIFTCU_MAX_PATIENCE);
}

/* Surveys the frame, and decides whether it is the next reference and whether the tracks go on into it.
 * Threads: one block. A thread to a feature, to a cell and to a probe in turn; the first then updates the state.
 * Memory:  each witness's track and alignment, scattered. */
SIFTCU_STEP void siftcu_judge_frame(const siftcu_tracking_job *job)
{
    const siftcu_survey frame = siftcu_survey_frame(job);
    if (siftcu_block_thread() > 0)
        return;
    const siftcu_tracking *tracking = &job->tracking;
    siftcu_tracking_state *state = tracking->state;
    const float veterans = siftcu_expect_veterans(tracking, &frame);
    const bool is_first = !state->frames_back, has_changed = siftcu_has_changed(state, &frame, veterans);
    const bool is_settled =
        is_first || (has_changed ? !siftcu_shows_little(&frame, &state->survey) : siftcu_can_go_on(tracking, &frame));
    const bool is_next_reference = is_settled || !siftcu_is_worth_waiting(job, &frame);
    const bool afresh = is_first || (is_next_reference && has_changed);
    state->is_next_reference = is_next_reference;
    state->starts_afresh = afresh;
    state->carried_count = afresh ? 0 : state->track_count;
    if (!is_next_reference)
        return;
    state->is_doubtful = afresh ? !is_settled : state->is_doubtful && frame.held < SIFTCU_INTACT_SHARE;
    state->veteran_age =
        afresh ? 0 : siftcu_min(siftcu_saturating_add(state->veteran_age, state->frames_back), SIFTCU_VETERAN_AGE);
    state->expected_veterans = afresh ? 0.0f : veterans;
    state->survey = frame;
}

#endif
