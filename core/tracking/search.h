/* Searching the new frame for a patch. Every step here is for a CUDA warp.
 *
 * A patch is sought where the guide takes it, where it would be if all went on as in the last frame, and where the SIFT
 * matches around it went. Only the alignment of its own template decides, so nothing assumes that the world is flat or
 * still, or that the camera's motion can be told. */
#ifndef SIFTCU_CORE_TRACKING_SEARCH_H
#define SIFTCU_CORE_TRACKING_SEARCH_H

#include "core/tracking/alignment.h"
#include "core/tracking/guide.h"

enum { SIFTCU_MAX_STARTS = 4 }; /* more find few patches, and the slowest search holds up the frame */

/* In radii. An alignment that travels further has left the basin of convergence, and found something else. */
#define SIFTCU_MAX_TRAVEL 0.4f

/* The ratio of a patch's axes. Beyond it, the pyramid's round blur no longer suits the patch. */
#define SIFTCU_MAX_ANISOTROPY 3.0f

#define SIFTCU_SAME_START 0.15f /* in radii: starts this close converge to the same point, so only one is tried */
#define SIFTCU_SAME_SHIFT 0.4f  /* in radii: matches whose shifts are this close bear each other out */

/* The shares of a template's largest residual below which no other start is tried. A new patch has no velocity yet, so
 * its prediction needs more proof. */
#define SIFTCU_SURE_SHARE 0.5f
#define SIFTCU_SURE_SHARE_IF_NEW 0.1f

/* A later start is less likely to be the right one, so it must cut the residual to this share. */
#define SIFTCU_BETTER_SHARE 0.5f

/* A dormant patch's prediction has drifted, and may lie on a similar one, so it is allowed this share of the residual.
 */
#define SIFTCU_DORMANT_SHARE 0.5f

/* Where a motion of the camera and its own velocity take a patch from the reference. */
SIFTCU_MATH siftcu_affine siftcu_predict_patch(const siftcu_course *course, const siftcu_matrix *motion, int frames)
{
    const siftcu_point shift = {course->velocity.x * (float)frames, course->velocity.y * (float)frames};
    return siftcu_shift_patch(siftcu_project_patch(motion, course->warp), shift);
}

/* The result is found only if it converged, and is plausible. */
SIFTCU_STEP siftcu_alignment siftcu_try_start(const siftcu_tracking_job *job, const siftcu_template *templ,
                                              siftcu_affine start)
{
    siftcu_alignment result = {false, start, 0.0f, 0.0f};
    if (!siftcu_is_in_view(&job->tracking, start))
        return result;
    result = siftcu_align(templ, &job->source, start);
    const siftcu_affine warp = result.warp;
    /* With the warp's singular values a and b, these are a b and a^2 + b^2. A mirrored patch fails both tests. */
    const float area = siftcu_affine_determinant(warp);
    const float axes = siftcu_square_distance(warp.ux, warp.uy) + siftcu_square_distance(warp.vx, warp.vy);
    result.found =
        result.found && result.residual < templ->max_residual &&
        siftcu_square_distance(warp.x - start.x, warp.y - start.y) < SIFTCU_MAX_TRAVEL * SIFTCU_MAX_TRAVEL * area &&
        axes < (SIFTCU_MAX_ANISOTROPY + 1.0f / SIFTCU_MAX_ANISOTROPY) * area && siftcu_is_in_view(&job->tracking, warp);
    return result;
}

/* Where the matches in the cells around a patch would take it. A set of cells has a bit for each. */
typedef struct siftcu_local_flow {
    unsigned found; /* the cells that have a match; the others' places mean nothing */
    siftcu_point places[SIFTCU_NEIGHBOURS];
} siftcu_local_flow;

/* `motion` tells how the step from a match to the patch has turned and grown. */
SIFTCU_STEP siftcu_local_flow siftcu_read_local_flow(const siftcu_tracking *tracking, const siftcu_matrix *motion,
                                                     siftcu_affine warp)
{
    const siftcu_point projected = siftcu_project(motion, warp.x, warp.y);
    siftcu_local_flow flow;
    flow.found = 0;
    for (int i = 0; i < SIFTCU_NEIGHBOURS; i++) {
        const int index = siftcu_grid_lookup(&tracking->pair_grid, warp.x, warp.y, i);
        const bool found = index != SIFTCU_EMPTY_CELL;
        /* Without a branch, the loads of all the cells overlap. */
        const siftcu_pair pair = tracking->reference.fitting.pairs[found ? index : 0];
        const siftcu_point expected = siftcu_project(motion, pair.x1, pair.y1);
        flow.places[i].x = projected.x + pair.x2 - expected.x;
        flow.places[i].y = projected.y + pair.y2 - expected.y;
        flow.found |= (unsigned)found << i;
    }
    return flow;
}

/* The cells whose place is within a distance of this one. */
SIFTCU_MATH unsigned siftcu_cells_leading_to(const siftcu_local_flow *flow, float x, float y, float distance)
{
    unsigned cells = 0;
    for (int i = 0; i < SIFTCU_NEIGHBOURS; i++)
        cells |= (unsigned)(siftcu_square_distance(flow->places[i].x - x, flow->places[i].y - y) < distance * distance)
                 << i;
    return cells & flow->found;
}

/* Moves the start to a place that the matches around the patch suggest, and that has not been tried. A lone match may
 * be false, and lead to a similar patch, so it counts only in the patch's own cell. */
SIFTCU_STEP bool siftcu_next_local_start(siftcu_affine *start, unsigned *tried, const siftcu_local_flow *flow,
                                         float radius)
{
    unsigned next = 0;
    for (int i = 0; i < SIFTCU_NEIGHBOURS; i++) {
        const siftcu_point place = flow->places[i];
        const unsigned cell = 1u << i;
        const unsigned agreeing = siftcu_cells_leading_to(flow, place.x, place.y, SIFTCU_SAME_SHIFT * radius);
        if ((cell & agreeing & ~*tried) && (agreeing != cell || i == SIFTCU_OWN_CELL)) {
            next = cell;
            start->x = place.x;
            start->y = place.y;
        }
    }
    *tried |= next;
    return next;
}

/* Tries one start after another until a result is sure. A patch that is likelier to have left the picture is not sought
 * elsewhere, where only a similar one could be. */
SIFTCU_STEP siftcu_alignment siftcu_search_for(const siftcu_tracking_job *job, const siftcu_guide *guide,
                                               const siftcu_course *course, const siftcu_template *templ)
{
    const siftcu_tracking_state *state = job->tracking.state;
    const siftcu_matrix *likelier = guide->is_sure ? &guide->motion : &state->motion;
    const siftcu_matrix *other = guide->found && !guide->is_sure ? &guide->motion : &state->motion;
    const siftcu_affine first = siftcu_predict_patch(course, likelier, state->frames_back);
    const float radius = siftcu_patch_radius(course->warp), same = SIFTCU_SAME_START * radius;
    const float allowed = templ->max_residual * (course->misses ? SIFTCU_DORMANT_SHARE : 1.0f);
    const float sure = templ->max_residual * (course->standing ? SIFTCU_SURE_SHARE : SIFTCU_SURE_SHARE_IF_NEW);
    siftcu_alignment best = {false, first, 0.0f, 0.0f};
    if (guide->is_sure && !siftcu_is_in_view(&job->tracking, first))
        return best;
    siftcu_affine start = first;
    unsigned tried = 0;
    for (int attempt = 0; attempt < SIFTCU_MAX_STARTS; attempt++) {
        const siftcu_alignment result = siftcu_try_start(job, templ, start);
        if (result.found && result.residual < (best.found ? SIFTCU_BETTER_SHARE * best.residual : allowed))
            best = result;
        if (best.found && best.residual < sure)
            return best;
        if (attempt == 0) {
            start = siftcu_predict_patch(course, other, state->frames_back);
            if (siftcu_square_distance(start.x - first.x, start.y - first.y) > same * same)
                continue;
        }
        if (course->misses)
            return best;
        const siftcu_matrix *shape = guide->found ? &guide->motion : &state->motion;
        const siftcu_local_flow flow = siftcu_read_local_flow(&job->tracking, shape, course->warp);
        tried |= siftcu_cells_leading_to(&flow, first.x, first.y, same) |
                 siftcu_cells_leading_to(&flow, start.x, start.y, same);
        start = siftcu_project_patch(shape, course->warp);
        if (!siftcu_next_local_start(&start, &tried, &flow, radius))
            return best;
    }
    return best;
}

#endif
