#include "core/stabilising/lock.h"

#include "core/geometry/dlt.h"
#include "core/stabilising/weights.h"

#define OUTLIER_WIDTH 1.5 /* in median residuals */
#define GRID_WEIGHT 0.01  /* of the expected motion, against a point's 1 */

/* The lock lets go when a corner is so many of the crop's margins from its place. It holds again once the camera has
 * kept within one margin for so many seconds. */
#define REACH 3.0
#define REST 1.0
#define ZOOM_REACH 0.125 /* of those, since a zoom takes from the margin on every side */

#define EASING 0.25 /* in seconds: the time constant of letting go */

enum {
    MIN_ANCHORS = 12,
    TRUSTED_AGE = 1000, /* in frames. Up to it, an older anchor counts for more, being nearer to the first frame */
};

static bool is_anchored_background(const siftcu_trail *trail)
{
    return trail->seen && trail->anchored && trail->is_background;
}

static void add_pair(siftcu_dlt *dlt, siftcu_vec2 from, siftcu_vec2 to, double weight)
{
    const siftcu_centring as_they_are = {{0, 0, 1}, {0, 0, 1}};
    siftcu_dlt_add(dlt, &as_they_are, (siftcu_pair){(float)from.x, (float)from.y, (float)to.x, (float)to.y}, weight);
}

static siftcu_mat3 refit(siftcu_mat3 to_view, const siftcu_canvas *canvas, siftcu_trail_sample *sample)
{
    for (int i = 0; i < sample->count; i++) {
        const siftcu_trail *trail = sample->trails[i];
        const siftcu_vec2 shown = SIFTCU_PROJECTION(to_view.m, trail->positions[2].x, trail->positions[2].y);
        sample->squares[i] = pow(shown.x - trail->anchor.x, 2) + pow(shown.y - trail->anchor.y, 2);
    }
    siftcu_reweigh(sample, OUTLIER_WIDTH);
    siftcu_dlt dlt = {0};
    for (int i = 0; i < sample->count; i++) {
        const siftcu_trail *trail = sample->trails[i];
        add_pair(&dlt, trail->positions[2], trail->anchor, sample->weights[i] * sample->weights[i] * trail->anchored);
    }
    for (int index = 0; index < SIFTCU_GRID_POINTS; index++) {
        double weight;
        const siftcu_vec2 point = siftcu_grid_point(canvas, index, &weight);
        add_pair(&dlt, point, siftcu_mat3_project(to_view, point), GRID_WEIGHT * weight * sample->trails[0]->anchored);
    }
    return siftcu_dlt_homography(&dlt, &(siftcu_centring){{0, 0, 1}, {0, 0, 1}});
}

static void fit_to_anchors(siftcu_lock *lock, const siftcu_canvas *canvas, const siftcu_trails *trails)
{
    siftcu_trail_sample sample;
    siftcu_sample_trails(&sample, trails, is_anchored_background);
    for (int round = 0; round < SIFTCU_REWEIGHTINGS && sample.count >= MIN_ANCHORS; round++)
        lock->to_view = refit(lock->to_view, canvas, &sample);
}

static bool is_within(const siftcu_lock *lock, const siftcu_canvas *canvas, double margins)
{
    const double reach = margins * (1 - canvas->crop);
    const double zoom = sqrt(3) * siftcu_correction_like(canvas, lock->to_view).amplitudes[SIFTCU_ZOOM];
    if (!(fabs(zoom) <= ZOOM_REACH * reach))
        return false;
    for (int corner = 0; corner < 4; corner++) {
        const siftcu_vec2 from = {corner % 2 ? canvas->half.x : -canvas->half.x,
                                  corner / 2 ? canvas->half.y : -canvas->half.y};
        const siftcu_vec2 to = siftcu_mat3_project(lock->to_view, from);
        if (!(fabs(to.x - from.x) <= reach * canvas->half.x && fabs(to.y - from.y) <= reach * canvas->half.y))
            return false;
    }
    return true;
}

static void start_afresh(siftcu_lock *lock, siftcu_trails *trails, double wait)
{
    *lock = (siftcu_lock){.to_view = SIFTCU_MAT3_IDENTITY, .wait = wait, .leftover = lock->held};
    for (int i = 0; i < trails->count; i++)
        trails->trails[i].anchored = 0;
}

static void set_anchors(const siftcu_lock *lock, siftcu_trails *trails)
{
    for (int i = 0; i < trails->count; i++) {
        siftcu_trail *trail = &trails->trails[i];
        if (!trail->seen)
            continue;
        if (!trail->anchored)
            trail->anchor = siftcu_mat3_project(lock->to_view, trail->positions[2]);
        trail->anchored = siftcu_min(trail->anchored + 1, TRUSTED_AGE);
    }
}

/* A path that aimed far outside the crop would distort the picture to get there. */
static siftcu_correction aim_within_margin(const siftcu_lock *lock, const siftcu_canvas *canvas)
{
    siftcu_correction aim = siftcu_correction_like(canvas, lock->to_view);
    const double margins[] = {(1 - canvas->crop) * canvas->half.x, (1 - canvas->crop) * canvas->half.y};
    for (int mode = SIFTCU_SHIFT_X; mode <= SIFTCU_SHIFT_Y; mode++)
        aim.amplitudes[mode] = fmin(fmax(aim.amplitudes[mode], -margins[mode]), margins[mode]);
    return aim;
}

siftcu_correction siftcu_lock_follow(siftcu_lock *lock, const siftcu_canvas *canvas, siftcu_trails *trails,
                                     const siftcu_frame_step *step, double seconds)
{
    if (step->is_known) {
        lock->to_view = siftcu_multiply_3x3(lock->to_view, siftcu_mat3_invert(step->motion));
        fit_to_anchors(lock, canvas, trails);
    }
    if (!is_within(lock, canvas, lock->wait > 0 ? 1 : REACH))
        start_afresh(lock, trails, REST);
    else if (lock->wait > seconds)
        lock->wait -= seconds;
    else if (lock->wait > 0)
        start_afresh(lock, trails, 0);
    set_anchors(lock, trails);
    lock->held = lock->wait > 0 ? (siftcu_correction){0} : aim_within_margin(lock, canvas);
    const double fading = exp(-seconds / EASING);
    for (int mode = 0; mode < SIFTCU_MODES; mode++) {
        lock->leftover.amplitudes[mode] *= fading;
        lock->held.amplitudes[mode] += lock->leftover.amplitudes[mode];
    }
    return lock->held;
}

void siftcu_lock_shift(siftcu_lock *lock, siftcu_trails *trails, siftcu_vec2 shift)
{
    lock->to_view = siftcu_multiply_3x3(siftcu_similarity(1, 0, 0, 0, shift.x, shift.y), lock->to_view);
    for (int i = 0; i < trails->count; i++) {
        trails->trails[i].anchor.x += shift.x;
        trails->trails[i].anchor.y += shift.y;
    }
}
