#include "core/solving/optics.h"

/* A phone's main camera, as a share of the picture's longer side. */
#define USUAL_FOCAL 0.8

/* Standard deviations of the prior. The centre's is a share of that side, and the readout's is in frames. */
#define FOCAL_DEVIATION 0.5
#define CENTRE_DEVIATION 0.008
#define K1_DEVIATION 0.2
#define K2_DEVIATION 0.1
#define READOUT_DEVIATION 0.5
#define GIVEN_DEVIATION 0.05 /* of the radial terms of a lens that was calibrated */

/* A given lens is trimmed if it is off by so many deviations, which are wide. A live frame waits for that, so it takes
 * only so many views, points of each, and steps after the first. The first and last trims are at so many views. */
#define TRIM_DEVIATIONS 0.75
#define READOUT_DEVIATIONS 2.0 /* likewise for a rolling shutter, which no calibration gives */
#define FIRST_TRIM 16
#define LAST_TRIM 90
#define TRIMMED_VIEWS 40
#define TRIMMED_POINTS 60
#define TRIM_STEPS 1

#define BARREL_K1 (-0.15) /* beyond it, a pinhole's terms cannot be trusted to reach the corners */

/* A deviation within which a focal length needs no more work until the end. */
#define SETTLED_FOCAL 0.02

/* Calibrations come after half as many views again, up to the longest wait, and each takes only the last views. So
 * their time is linear, and bounded. */
enum { FIRST_CALIBRATION = 4, LONGEST_WAIT = 48, CALIBRATED_VIEWS = 64, LEAST_SETTLED_VIEWS = 28 };
#define POINTS_PER_VIEW 100
#define STEPS 8
#define TOLERANCE 0.005

void siftcu_assume_optics(siftcu_world *world, const siftcu_intake *intake, siftcu_size picture)
{
    const double aspect = intake->params.pixel_aspect, side = fmax(picture.width * aspect, picture.height);
    const double focal = intake->params.focal > 0 ? intake->params.focal : USUAL_FOCAL * side;
    const siftcu_lens usual = {picture, SIFTCU_PROJECTION_PINHOLE, focal / aspect,
                               focal,   (picture.width - 1) / 2.0, (picture.height - 1) / 2.0,
                               {0}};
    world->optics = (siftcu_optics){intake->has_lens ? intake->given : usual, {0, 0}};
    world->free_optics = intake->has_lens ? 0 : SIFTCU_FREE_FOCAL | SIFTCU_FREE_CENTRE | SIFTCU_FREE_DISTORTION;
    world->focal_deviation = intake->has_lens ? 0 : FOCAL_DEVIATION;
    world->next_calibration = FIRST_CALIBRATION;
    world->prior = (siftcu_optics_prior){world->optics,
                                         {FOCAL_DEVIATION, CENTRE_DEVIATION * side, CENTRE_DEVIATION * side,
                                          K1_DEVIATION, K2_DEVIATION, READOUT_DEVIATION, READOUT_DEVIATION}};
    if (intake->has_lens)
        world->prior.deviations[SIFTCU_K1] = world->prior.deviations[SIFTCU_K2] = GIVEN_DEVIATION;
    for (int term = 0; term < SIFTCU_TERMS; term++)
        world->prior.deviations[term] /= SIFTCU_OVERCONFIDENCE;
}

void siftcu_change_projection(siftcu_bundle *bundle, siftcu_projection projection)
{
    bundle->optics.lens = siftcu_convert_lens(&bundle->optics.lens, projection);
}

bool siftcu_is_due_to_calibrate(const siftcu_world *world)
{
    return world->view_count >= world->next_calibration;
}

/* A tripod's world is always due again, to be tested for parallax. */
static void schedule_calibration(siftcu_world *world)
{
    const bool is_settled = world->focal_deviation < SETTLED_FOCAL &&
                            world->view_count >= (world->free_optics ? LEAST_SETTLED_VIEWS : LAST_TRIM) &&
                            siftcu_may_move(world);
    const int wait = siftcu_min(world->view_count / 2, LONGEST_WAIT);
    world->next_calibration = is_settled ? INT32_MAX : world->view_count + wait;
}

siftcu_status siftcu_calibrate_world(siftcu_map *map, siftcu_world *world, unsigned free, siftcu_error *err)
{
    siftcu_bundle *bundle = &map->bundle;
    SIFTCU_TRY(siftcu_map_bundle_world(map, world, world->end_view - CALIBRATED_VIEWS, POINTS_PER_VIEW, err));
    bundle->free = free;
    SIFTCU_TRY(siftcu_adjust_bundle(bundle, STEPS, TOLERANCE, err));
    const siftcu_lens *lens = &bundle->optics.lens;
    if (free & SIFTCU_FREE_FOCAL && lens->projection == SIFTCU_PROJECTION_PINHOLE && lens->distortion[0] < BARREL_K1) {
        siftcu_change_projection(bundle, SIFTCU_PROJECTION_FISHEYE);
        SIFTCU_TRY(siftcu_adjust_bundle(bundle, STEPS, TOLERANCE, err));
    }
    siftcu_map_hold_scale(map, world);
    siftcu_map_end_bundle(map, world);
    world->focal_deviation = SIFTCU_OVERCONFIDENCE * bundle->deviations[SIFTCU_FOCAL];
    schedule_calibration(world);
    return SIFTCU_OK;
}

static bool is_clear_change(const siftcu_bundle *bundle, int term, double change, double deviations)
{
    return fabs(change) > deviations * SIFTCU_OVERCONFIDENCE * bundle->deviations[term];
}

static bool needs_trim(const siftcu_bundle *bundle, const siftcu_optics *before)
{
    const siftcu_optics *after = &bundle->optics;
    return is_clear_change(bundle, SIFTCU_K1, after->lens.distortion[0] - before->lens.distortion[0],
                           TRIM_DEVIATIONS) ||
           is_clear_change(bundle, SIFTCU_READOUT_X, after->readout.x - before->readout.x, READOUT_DEVIATIONS) ||
           is_clear_change(bundle, SIFTCU_READOUT_Y, after->readout.y - before->readout.y, READOUT_DEVIATIONS);
}

siftcu_status siftcu_trim_optics(siftcu_map *map, siftcu_world *world, siftcu_error *err)
{
    siftcu_bundle *bundle = &map->bundle;
    schedule_calibration(world);
    if (world->view_count < FIRST_TRIM)
        return SIFTCU_OK;
    SIFTCU_TRY(siftcu_map_bundle_world(map, world, world->end_view - TRIMMED_VIEWS, TRIMMED_POINTS, err));
    bundle->free = SIFTCU_FREE_DISTORTION | SIFTCU_FREE_READOUT;
    SIFTCU_TRY(siftcu_adjust_bundle(bundle, 1, TOLERANCE, err));
    if (!needs_trim(bundle, &world->optics))
        return SIFTCU_OK;
    SIFTCU_TRY(siftcu_adjust_bundle(bundle, TRIM_STEPS, TOLERANCE, err));
    siftcu_map_hold_scale(map, world);
    siftcu_map_end_bundle(map, world);
    return SIFTCU_OK;
}

siftcu_lens_source siftcu_lens_source_of(const siftcu_world *world)
{
    if (!world->free_optics)
        return SIFTCU_LENS_GIVEN;
    return world->focal_deviation < SIFTCU_MEASURED_FOCAL ? SIFTCU_LENS_MEASURED : SIFTCU_LENS_ASSUMED;
}
