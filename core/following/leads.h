/* Where a chosen point may be in the new frame, the likeliest place first. The more ground a lead covers, the likelier
 * it is to hold something else that looks alike, so the more it is doubted. */
#ifndef SIFTCU_CORE_FOLLOWING_LEADS_H
#define SIFTCU_CORE_FOLLOWING_LEADS_H

#include "core/following/identity.h"

typedef enum siftcu_lead_kind {
    SIFTCU_EXPECTED_LEAD, /* just where the camera and its own velocity take it, if it has kept to that lately */
    SIFTCU_NEARBY_LEAD,
    SIFTCU_REPEATED_LEAD, /* where its last step in the frame does, should the camera's motion be wrong or unknown */
    SIFTCU_LANDMARK_LEAD,
    SIFTCU_RANGE_LEAD, /* anywhere that it could have gone, as a ball does that bounces */
    SIFTCU_LEAD_KINDS,
} siftcu_lead_kind;

/* A scan of its range takes the most time by far, so it is spread over up to so many frames. It is whole only for a
 * point that was lost a moment ago, which is longer for one that moves by itself, and then only if there are few
 * points. Among many, the scan round a hidden point's prediction is spread too. */
enum {
    SIFTCU_MAX_NEARBY_PARTS = 4,
    SIFTCU_MAX_RANGE_PARTS = 8,
    SIFTCU_EAGER_MISSES = 1,
    SIFTCU_MOVERS_EAGER_MISSES = 16,
    SIFTCU_POINTS_PER_PART = 1024
};

/* A point that has been hidden for more than the first is seldom found, yet costs the most. So it is sought only as
 * often as the landmarks are matched, but at least once in the second. Both are in frames. */
enum { SIFTCU_BRIEF_MISSES = 4, SIFTCU_LONGEST_REST = 4 };

#define SIFTCU_STEADY_SPREAD 0.15f /* in radii: a fit converges from a prediction that is so good */

/* In radii: the reach of a scan round a prediction. */
#define SIFTCU_LEAST_REACH 1.0f
#define SIFTCU_MAX_REACH 2.5f

#define SIFTCU_SUDDEN_START 2.0f /* in radii, beyond its range: how far a thing at rest may be struck in a frame */

#define SIFTCU_NEAR_PREFERENCE 1.5f /* see siftcu_window */
#define SIFTCU_RANGE_PREFERENCE 0.3f

#define SIFTCU_MAX_DOUBT 6.0f
#define SIFTCU_FIRST_STEP_DOUBT 2.0f        /* of a new point's range, since it is not yet expected anywhere else */
#define SIFTCU_DOUBT_PER_SQUARE_SLACK 0.12f /* with the slack in radii */

typedef struct siftcu_lead {
    bool exists;
    siftcu_window window;
    siftcu_point due; /* where it would be if it kept to its cruise */
    float doubt;      /* the factor by which a find must be better than usual: at least 1 */
} siftcu_lead;

SIFTCU_STEP float siftcu_doubt_prediction(const siftcu_point_state *point)
{
    const float slack = point->course.slack / siftcu_patch_radius(point->course.warp);
    return fminf(1.0f + SIFTCU_DOUBT_PER_SQUARE_SLACK * slack * slack, SIFTCU_MAX_DOUBT);
}

SIFTCU_STEP siftcu_lead siftcu_nearby_lead(const siftcu_patch_source *source, const siftcu_point_state *point,
                                           siftcu_affine expected)
{
    const siftcu_course *course = &point->course;
    const float spread = (course->slack + sqrtf(point->unsteadiness)) / siftcu_patch_radius(expected);
    const float reach = fminf(fminf(SIFTCU_LEAST_REACH + spread, SIFTCU_MAX_REACH), 0.5f * point->clearance);
    siftcu_lead lead = {siftcu_is_in_picture(source, expected.x, expected.y),
                        {expected, 0.0f, reach, SIFTCU_NEAR_PREFERENCE, point->landmark.offset, 0, 1},
                        {expected.x, expected.y},
                        siftcu_doubt_prediction(point)};
    if (!course->misses) {
        lead.due.x += point->cruise.x - course->velocity.x;
        lead.due.y += point->cruise.y - course->velocity.y;
    }
    return lead;
}

SIFTCU_STEP int siftcu_count_parts(const siftcu_points_job *job, int most)
{
    return siftcu_min(siftcu_divide_up(job->points.counts->entries, SIFTCU_POINTS_PER_PART), most);
}

SIFTCU_STEP int siftcu_count_range_parts(const siftcu_points_job *job, const siftcu_point_state *point)
{
    const bool may_move = siftcu_moves_by_itself(&point->course) || !job->tracked.tracking.state->is_measured;
    if (point->course.misses > (may_move ? SIFTCU_MOVERS_EAGER_MISSES : SIFTCU_EAGER_MISSES))
        return SIFTCU_MAX_RANGE_PARTS;
    return siftcu_count_parts(job, SIFTCU_MAX_RANGE_PARTS);
}

SIFTCU_STEP int siftcu_frames_per_search(const siftcu_points *points, const siftcu_point_state *point)
{
    const int per_match = siftcu_divide_up(points->counts->slots, SIFTCU_LANDMARKS_PER_FRAME);
    return point->course.misses > SIFTCU_BRIEF_MISSES ? siftcu_min(per_match, SIFTCU_LONGEST_REST) : 1;
}

SIFTCU_STEP bool siftcu_is_sought(const siftcu_points *points, const siftcu_point_state *point)
{
    return points->schedule->frames_unmatched % siftcu_frames_per_search(points, point) == 0;
}

SIFTCU_STEP siftcu_lead siftcu_make_lead(int kind, const siftcu_points_job *points_job, int slot,
                                         siftcu_affine expected)
{
    const siftcu_tracking_job *job = &points_job->tracked;
    const siftcu_point_state *point = &points_job->points.states[slot];
    siftcu_lead lead = siftcu_nearby_lead(&job->source, point, expected);
    siftcu_window *window = &lead.window;
    const siftcu_affine last_seen = siftcu_last_seen(point, expected);
    const float range = point->range / siftcu_patch_radius(expected);
    const int misses = point->course.misses;
    if (kind == SIFTCU_EXPECTED_LEAD) {
        lead.exists &= !misses && window->reach < SIFTCU_LEAST_REACH + SIFTCU_STEADY_SPREAD;
        window->reach = 0.0f;
    } else if (kind == SIFTCU_NEARBY_LEAD) {
        window->parts = misses ? siftcu_count_parts(points_job, SIFTCU_MAX_NEARBY_PARTS) : 1;
    } else if (kind == SIFTCU_REPEATED_LEAD) {
        window->centre = siftcu_shift_patch(point->course.warp, point->step);
        lead.due.x = window->centre.x;
        lead.due.y = window->centre.y;
        lead.exists = !misses && siftcu_radii_between(expected, window->centre) > 0.5f * window->reach;
    } else if (kind == SIFTCU_LANDMARK_LEAD) {
        window->reach = 0.0f;
        lead.doubt = 1.0f;
        lead.exists = siftcu_locate_by_landmark(&window->centre, points_job, slot);
    } else if (kind == SIFTCU_RANGE_LEAD) {
        window->centre = last_seen;
        window->reach = range + SIFTCU_SUDDEN_START;
        window->preference = SIFTCU_RANGE_PREFERENCE;
        lead.doubt = point->observations > 1 || misses ? SIFTCU_MAX_DOUBT : SIFTCU_FIRST_STEP_DOUBT;
        const bool has_left = !lead.exists && point->course.standing >= 0 && job->tracking.state->is_measured;
        lead.exists = !has_left && siftcu_is_clear_of_border(&job->source, last_seen, -window->reach);
        window->parts = siftcu_count_range_parts(points_job, point);
    }
    window->part = misses / siftcu_frames_per_search(&points_job->points, point) % window->parts;
    return lead;
}

#endif
