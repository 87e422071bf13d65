/* The first steps of a turn: the camera's motion from the reference, and so the frame's status. */
#ifndef SIFTCU_CORE_TRACKING_MOTION_H
#define SIFTCU_CORE_TRACKING_MOTION_H

#include "core/geometry/ransac.h"
#include "core/tracking/grid.h"

enum {
    SIFTCU_LEAST_DETAIL = 16,  /* a frame with less is as good as blank */
    SIFTCU_DETAIL_DROP = 16,   /* a frame with this many times less than the reference is blurred or dimmed */
    SIFTCU_PATIENCE = 30,      /* frames, after which one that is not blank is a new scene after all */
    SIFTCU_SCENE_MATCHES = 12, /* within a scene, at least one feature in so many has a match */
};

#define SIFTCU_DETAIL_RESPONSE 0.005f /* well above a sensor's noise */
#define SIFTCU_DETAIL_SCALE 0.006f    /* of the picture's diagonal: blur leaves nothing so fine */
#define SIFTCU_OVERLAY_AREA 0.08f     /* of the picture: matches within less may be a logo or a caption */

SIFTCU_STEP int siftcu_count_matched(const siftcu_turn *turn, const siftcu_counterpart *counterpart)
{
    return siftcu_min(*turn->feature_count, counterpart->capacity);
}

/* For a crew: turns matches into pairs, in order, and readies them for fitting. */
SIFTCU_STEP void siftcu_pair_up(const siftcu_turn *turn, const siftcu_counterpart *counterpart)
{
    const int features = siftcu_count_matched(turn, counterpart);
    int own = 0, count;
    SIFTCU_FOR_STRETCH (i, features)
        own += counterpart->matches[i].index >= 0;
    int place = siftcu_crew_sum_below(own, &count);
    SIFTCU_FOR_STRETCH (i, features) {
        const int match = counterpart->matches[i].index;
        if (match < 0)
            continue;
        const siftcu_pair pair = {counterpart->keypoints[match].x, counterpart->keypoints[match].y, turn->features[i].x,
                                  turn->features[i].y};
        counterpart->fitting.pairs[place++] = pair;
    }
    siftcu_crew_wait();
    siftcu_centre_pairs(&counterpart->fitting, count);
}

SIFTCU_STEP void siftcu_pair_with_reference(const siftcu_turn *turn)
{
    siftcu_pair_up(turn, &turn->tracking.reference);
    if (siftcu_crew_member() == 0)
        turn->tracking.state->stamp++;
}

/* Also files the pairs by place, for tracks that do not move with the camera. */
SIFTCU_STEP void siftcu_guess_motion(const siftcu_turn *turn, siftcu_part part)
{
    const siftcu_tracking *tracking = &turn->tracking;
    const siftcu_fitting *fitting = &tracking->reference.fitting;
    siftcu_guess_models(fitting, SIFTCU_MODEL_HOMOGRAPHY, part);
    SIFTCU_FOR_EACH (i, fitting->state->count, part)
        siftcu_claim(&tracking->pair_grid, fitting->pairs[i].x1, fitting->pairs[i].y1, tracking->state->stamp, i);
}

/* For a crew: how many of the frame's features are both fine and clear. */
SIFTCU_STEP int siftcu_measure_detail(const siftcu_turn *turn)
{
    const siftcu_tracking *tracking = &turn->tracking;
    const float finest = SIFTCU_DETAIL_SCALE * hypotf((float)tracking->width, (float)tracking->height);
    const float fine = fmaxf(finest, 4.0f * tracking->first_step);
    const int features = siftcu_count_matched(turn, &tracking->reference);
    int own = 0, detail;
    SIFTCU_FOR_CREW (i, features)
        own += (turn->features[i].response > SIFTCU_DETAIL_RESPONSE) & (turn->features[i].scale < fine);
    siftcu_crew_sum_below(own, &detail);
    return detail;
}

SIFTCU_STEP siftcu_motion_status siftcu_judge_motion(const siftcu_turn *turn, const siftcu_verdict *verdict, int detail)
{
    const siftcu_tracking *tracking = &turn->tracking;
    const siftcu_tracking_state *state = tracking->state;
    if (!state->has_reference)
        return SIFTCU_MOTION_FIRST;

    const siftcu_spread spread = verdict->spread;
    const float area = 12.0f * sqrtf((float)(spread.xx * spread.yy - spread.xy * spread.xy)); /* of an even rectangle */
    const bool widespread = area > SIFTCU_OVERLAY_AREA * (float)tracking->width * (float)tracking->height;
    const int features = siftcu_min(siftcu_count_matched(turn, &tracking->reference), *tracking->reference.count);
    const int borne_out = verdict->fit.found ? verdict->fit.pairs : verdict->fit.pairs / 4;
    const bool same_scene = borne_out * SIFTCU_SCENE_MATCHES > features;
    if (verdict->fit.found && (widespread || same_scene))
        return SIFTCU_MOTION_OK;

    const bool blank = detail < SIFTCU_LEAST_DETAIL || state->reference_detail < SIFTCU_LEAST_DETAIL;
    const bool may_pass = same_scene || detail * SIFTCU_DETAIL_DROP < state->reference_detail;
    return blank || (may_pass && state->frames_back < SIFTCU_PATIENCE) ? SIFTCU_MOTION_LOST : SIFTCU_MOTION_CUT;
}

SIFTCU_STEP void siftcu_settle_motion(const siftcu_turn *turn)
{
    const siftcu_verdict verdict = siftcu_refine_model(&turn->tracking.reference.fitting, SIFTCU_MODEL_HOMOGRAPHY);
    const int detail = siftcu_measure_detail(turn);
    if (siftcu_crew_member() > 0)
        return;

    siftcu_tracking_state *state = turn->tracking.state;
    state->frames_back = !state->has_reference ? 0 : state->adopted ? 1 : state->frames_back + 1;
    const siftcu_motion_status status = siftcu_judge_motion(turn, &verdict, detail);
    const siftcu_fit none = {false, verdict.fit.pairs, 0, 0.0f, {0}};
    turn->report->status = status;
    turn->report->frames_back = state->frames_back;
    turn->report->motion = status == SIFTCU_MOTION_OK ? verdict.fit : none;

    /* A blank reference is not worth waiting for. */
    state->adopted = status != SIFTCU_MOTION_LOST || state->reference_detail < SIFTCU_LEAST_DETAIL;
    state->follows = status == SIFTCU_MOTION_OK;
    state->motion = siftcu_narrow_matrix(verdict.fit.matrix);
    state->has_reference = true;
    if (state->adopted)
        state->reference_detail = detail;
    if (state->adopted && !state->follows)
        state->track_count = 0;
}

#endif
