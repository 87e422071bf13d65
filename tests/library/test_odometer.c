/* Live poses, from made-up tracks. */
#include "tests/library/suites.h"
#include "tests/library/takes.h"

enum { FRAMES = 90 };

/* What a sound run stays within: a share of the path, and degrees. */
#define POSITION_ERROR 0.005
#define ROTATION_ERROR 0.5

/* What an odometer said of each frame, and the latest of each point. */
typedef struct journey {
    const footage *film;
    siftcu_odometer *odometer;
    siftcu_odometry *steps; /* their points are gone */
    int point_count;
    siftcu_scene_point *points;
} journey;

static void end_odometer(void *odometer)
{
    siftcu_odometer_destroy(odometer);
}

static void keep_point(journey *trip, siftcu_scene_point point)
{
    require(isfinite(siftcu_length(point.position) + point.error), "a point is not finite");
    int index = trip->point_count - 1;
    while (index >= 0 && trip->points[index].track != point.track)
        index--;
    trip->points[index < 0 ? trip->point_count++ : index] = point;
}

static journey travel(const footage *film, const siftcu_lens *lens)
{
    int tracks = 1;
    for (int i = 0; i < film->count; i++)
        tracks += film->frames[i].tracked.count - film->frames[i].tracked.matched;
    journey trip = {film, NULL, scratch_alloc(film->count, sizeof *trip.steps), 0,
                    scratch_alloc(tracks, sizeof *trip.points)};
    const siftcu_path_params params = with_lens(lens);
    require_ok(siftcu_odometer_create(&trip.odometer, test_context(), &params, &err));
    scratch_defer(end_odometer, trip.odometer);
    for (int i = 0; i < film->count; i++) {
        const siftcu_odometry *step;
        require_ok(siftcu_odometer_add(trip.odometer, &film->frames[i].tracked, film->frames[i].picture, &step, &err));
        require(step->posed.frame == i && (step->has_depth || !step->point_count), "frame %d is %d, with %d points", i,
                (int)step->posed.frame, step->point_count);
        trip.steps[i] = *step;
        for (int n = 0; n < step->point_count; n++)
            keep_point(&trip, step->points[n]);
    }
    return trip;
}

/* Each frame of the ranges must be posed, and all in one world. */
static alignment align_steps(const journey *trip, frame_range first, frame_range second)
{
    siftcu_posed_frame *frames = scratch_alloc(trip->film->count, sizeof *frames);
    int count = 0;
    for (int i = first.first; i < siftcu_max(first.end, second.end); i++) {
        if (i >= first.end && i < second.first)
            continue;
        const siftcu_odometry *step = &trip->steps[i];
        require(step->is_posed && step->shot == trip->steps[first.first].shot, "frame %d is posed %d, in shot %d", i,
                step->is_posed, step->shot);
        frames[count++] = step->posed;
    }
    return align_path(trip->film, frames, count);
}

static alignment require_steps(const char *name, const journey *trip, frame_range first, frame_range second)
{
    const alignment found = align_steps(trip, first, second);
    require_path(name, &found, POSITION_ERROR, ROTATION_ERROR);
    return found;
}

static const frame_range no_frames = {0, 0};

static const struct {
    const char *name;
    camera_path *path;
    bool is_fisheye;
    double focal;
} walks[] = {
    {"an orbit", orbit, false, 400},
    {"sideways", sideways, false, 650},
    {"forwards with turns", winding, false, 420},
    {"a fisheye", orbit, true, 225},
};

static take walk(int index)
{
    const siftcu_lens lens = (walks[index].is_fisheye ? fisheye : pinhole)(walks[index].focal, -0.02);
    return (take){hall, walks[index].path, FRAMES, .lens = lens};
}

START_TEST(every_frame_is_posed_as_it_comes)
{
    const take plan = walk(_i);
    const footage film = film_take(plan);
    const journey trip = travel(&film, &plan.lens);
    const alignment found = require_steps(walks[_i].name, &trip, (frame_range){0, FRAMES}, no_frames);
    const double share = share_in_place(&film, &found, trip.points, trip.point_count, 0.6);
    require(trip.point_count > 250 && share > 0.85, "%.0f%% of %d points are in place", 100 * share, trip.point_count);
    ck_assert(!trip.steps[0].has_depth && trip.steps[20].has_depth && trip.steps[FRAMES - 1].has_depth);
    ck_assert(trip.steps[0].shot == 0 && trip.steps[0].lens_source == SIFTCU_LENS_GIVEN);
}
END_TEST

START_TEST(an_unknown_lens_is_measured_on_the_way)
{
    const footage film = film_take(walk(_i));
    const journey trip = travel(&film, NULL);
    const siftcu_odometry *last = &trip.steps[FRAMES - 1];
    ck_assert_int_eq(trip.steps[0].lens_source, SIFTCU_LENS_ASSUMED);
    require(last->lens_source == SIFTCU_LENS_MEASURED && fabs(last->lens.fy / walks[_i].focal - 1) < 0.03,
            "%s: a focal length of %.1f, from source %d", walks[_i].name, last->lens.fy, last->lens_source);
    require_steps(walks[_i].name, &trip, (frame_range){FRAMES / 2, FRAMES}, no_frames);
}
END_TEST

START_TEST(a_tripod_shows_no_depth)
{
    const take plan = {hall, panning, FRAMES, .lens = pinhole(450, 0)};
    const footage film = film_take(plan);
    const journey trip = travel(&film, _i ? NULL : &plan.lens);
    for (int i = 0; i < FRAMES; i++)
        require(!trip.steps[i].has_depth, "frame %d has depth", i);
    ck_assert_double_lt(align_steps(&trip, (frame_range){_i * FRAMES / 2, FRAMES}, no_frames).rotation_error, 1);
}
END_TEST

static camera setting_off(double time)
{
    return time < 30 ? (camera){orbit(0).centre, .pan = (30 - time) * DEGREE, .tilt = orbit(0).tilt} : orbit(time - 30);
}

START_TEST(depth_comes_when_the_camera_sets_off)
{
    const take plan = {hall, setting_off, FRAMES, .lens = pinhole(450, 0)};
    const footage film = film_take(plan);
    const journey trip = travel(&film, &plan.lens);
    ck_assert(!trip.steps[30].has_depth && trip.steps[45].has_depth);
    require_steps("setting off", &trip, (frame_range){0, FRAMES}, no_frames);
}
END_TEST

START_TEST(the_path_goes_on_after_blank_frames)
{
    const take plan = {hall, orbit, FRAMES, pinhole(450, 0), .blank = {40, 45}, .is_undescribed = true};
    const footage film = film_take(plan);
    const journey trip = travel(&film, &plan.lens);
    for (int i = 40; i < 45; i++)
        ck_assert(!trip.steps[i].is_posed);
    require_steps("blank frames", &trip, (frame_range){0, 40}, (frame_range){45, FRAMES});
}
END_TEST

START_TEST(it_finds_itself_again_after_a_loss)
{
    take plan = {hall, orbit, FRAMES, pinhole(450, 0), .blank = {40, 48}, .loses_tracks = true};
    const footage film = film_take(plan);
    const journey trip = travel(&film, &plan.lens);
    require_steps("a loss", &trip, (frame_range){0, 40}, (frame_range){51, FRAMES});

    plan.is_undescribed = true;
    const footage undescribed = film_take(plan);
    const journey lost = travel(&undescribed, &plan.lens);
    ck_assert_int_eq(lost.steps[51].shot, 1);
    require_steps("a new start", &lost, (frame_range){51, FRAMES}, no_frames);
}
END_TEST

START_TEST(a_shot_comes_back_with_its_place)
{
    const siftcu_lens lens = pinhole(450, 0);
    footage film = film_take((take){hall, orbit, 40, .lens = lens});
    film_more(&film, (take){other_hall, sideways, 30, .lens = lens});
    film_more(&film, (take){hall, later_orbit, 30, .lens = lens});
    const journey trip = travel(&film, &lens);
    ck_assert_int_eq(trip.steps[40].shot, 1);
    require_steps("the other hall", &trip, (frame_range){40, 70}, no_frames);
    require_steps("the return", &trip, (frame_range){0, 40}, (frame_range){70, 100});
}
END_TEST

START_TEST(a_change_of_size_begins_a_shot_with_a_lens_to_fit)
{
    const siftcu_lens upright = {{400, 600}, SIFTCU_PROJECTION_PINHOLE, 480, 480, 199.5, 299.5, {0}};
    footage film = film_take((take){hall, orbit, 20, .lens = pinhole(450, 0)});
    film_more(&film, (take){hall, orbit, 20, .lens = upright});
    const journey trip = travel(&film, NULL);
    for (int i = 20; i < 40; i++)
        ck_assert(trip.steps[i].is_posed && trip.steps[i].shot == 1 && trip.steps[i].lens.picture.height == 600);
}
END_TEST

static camera over_ground(double time)
{
    return (camera){{0.1 * time, 0, 3}, .tilt = -0.3};
}

static const box ground[] = {{{-15, 0, 0}, {20, 14, 0}, .points = 3000}, {.points = 0}};

START_TEST(flat_ground_is_enough)
{
    const take plan = {ground, over_ground, FRAMES, .lens = pinhole(450, 0)};
    const footage film = film_take(plan);
    const journey trip = travel(&film, &plan.lens);
    require_steps("flat ground", &trip, (frame_range){0, FRAMES}, no_frames);
}
END_TEST

/* The scale is taken from the supporting point, since the spot need only agree with the scene around it. */
START_TEST(a_pixel_is_located_on_its_surface)
{
    const take plan = {ground, over_ground, 40, .lens = pinhole(450, 0)};
    const footage film = film_take(plan);
    const journey trip = travel(&film, &plan.lens);
    const siftcu_camera_pose *truth = &film.frames[39].truth, *pose = &trip.steps[39].posed.pose;
    const siftcu_vec3 wanted = {4.5, 7, 0};
    siftcu_scene_spot spot;
    ck_assert(siftcu_odometer_locate(trip.odometer, true_projection(&plan.lens, truth, wanted), &spot));
    const siftcu_vec3 support = true_position(&film, spot.support.track);
    alignment found = align_steps(&trip, (frame_range){39, 40}, no_frames);
    found.scale = siftcu_length(siftcu_minus(support, truth->centre)) /
                  siftcu_length(siftcu_minus(spot.support.position, pose->centre));
    found.motion.translation =
        siftcu_along(truth->centre, siftcu_rotate(&found.motion.rotation, pose->centre), -found.scale);
    ck_assert_double_lt(siftcu_length(siftcu_minus(to_truth(&found, spot.position), wanted)), 0.15);
    ck_assert_double_gt(siftcu_rotate(&found.motion.rotation, spot.normal).z, cos(5 * DEGREE));
    ck_assert_double_lt(siftcu_length(siftcu_minus(support, wanted)), 2);

    ck_assert(!siftcu_odometer_locate(trip.odometer, (siftcu_vec2){320, 0}, &spot)); /* the sky */
    ck_assert(!siftcu_odometer_locate(trip.odometer, (siftcu_vec2){NAN, 200}, &spot));
}
END_TEST

START_TEST(nothing_is_located_without_a_pose)
{
    const footage film = film_take((take){hall, orbit, _i ? 21 : 1, pinhole(450, 0), .blank = {_i * 20, 21}});
    const journey trip = travel(&film, NULL);
    ck_assert(!trip.steps[film.count - 1].is_posed && trip.steps[film.count - 1].lens.fx > 0);
    ck_assert(!siftcu_odometer_locate(trip.odometer, (siftcu_vec2){320, 180}, &(siftcu_scene_spot){0}));
}
END_TEST

static camera hurrying(double time)
{
    return orbit(3 * time);
}

/* It remembers 256 keyframes and 131072 track ids, of which it keeps 31 bits. A late loss searches what is left. */
START_TEST(a_long_run_outlasts_what_is_remembered)
{
    enum { LONG = 700, LOSS = 640 };
    const take plan = {hall,
                       hurrying,
                       LONG,
                       pinhole(450, 0),
                       .points = 100,
                       .blank = {LOSS, LOSS + 2},
                       .loses_tracks = true,
                       .track_step = 120};
    footage film = {.next_track = INT32_MAX - 100000};
    film_more(&film, plan);
    const journey trip = travel(&film, &plan.lens);
    int keyframes = 0;
    for (int i = 0; i < LOSS; i++)
        keyframes += trip.steps[i].posed.is_keyframe;
    ck_assert_int_gt(keyframes, 300);
    ck_assert_int_gt(film.next_track, INT32_MAX + 200000LL);
    for (int first = 0; first + 80 <= LOSS; first += 80)
        require_steps("a long run", &trip, (frame_range){first, first + 80}, no_frames);
    const alignment found = align_steps(&trip, (frame_range){LOSS - 30, LOSS}, (frame_range){LOSS + 5, LONG});
    require_path("a late loss", &found, POSITION_ERROR, 2 * ROTATION_ERROR);
    ck_assert_double_gt(share_in_place(&film, &found, trip.points + trip.point_count - 100, 100, 0.8), 0.8);
}
END_TEST

START_TEST(bad_arguments_are_refused)
{
    const take plan = {hall, orbit, 3, .lens = pinhole(450, 0)};
    const footage film = film_take(plan);
    siftcu_odometer *odometer = travel(&film, &plan.lens).odometer;
    const filmed_frame *frame = &film.frames[2];
    const siftcu_odometry *step;
    require_failure(siftcu_odometer_add(odometer, &frame->tracked, (siftcu_size){64, 36}, &step, &err),
                    SIFTCU_ERROR_ARGUMENT, "640x360, not 64x36");
    ck_assert_ptr_null(step);
    require_failure(siftcu_odometer_add(odometer, NULL, frame->picture, &step, &err), SIFTCU_ERROR_ARGUMENT, "frame");
    require_failure(siftcu_odometer_add(odometer, &frame->tracked, frame->picture, NULL, &err), SIFTCU_ERROR_ARGUMENT,
                    "odometry");
    ck_assert(!siftcu_odometer_locate(NULL, (siftcu_vec2){0, 0}, &(siftcu_scene_spot){0}));
}
END_TEST

/* The first frames are posed before it is known. */
START_TEST(a_rolling_shutter_is_allowed_for)
{
    const take plan = {hall, shaking, 2 * FRAMES, pinhole(450, 0), .readout = {0, 0.8}};
    const footage film = film_take(plan);
    const journey trip = travel(&film, _i ? NULL : &plan.lens);
    const frame_range later = {FRAMES, 2 * FRAMES};
    const alignment found = align_steps(&trip, later, later);
    require_path("a rolling shutter", &found, POSITION_ERROR, 0.75); /* without it, 2.4% and 1.3 degrees or more */
}
END_TEST

void add_odometer_suite(void)
{
    begin_suite("odometer");
    add_test(ON_CPU, a_rolling_shutter_is_allowed_for, 2);
    add_test(ON_BOTH, every_frame_is_posed_as_it_comes, COUNT_OF(walks));
    add_test(ON_BOTH, an_unknown_lens_is_measured_on_the_way, COUNT_OF(walks));
    add_test(ON_BOTH, a_tripod_shows_no_depth, 2);
    add_test(ON_BOTH, depth_comes_when_the_camera_sets_off, 1);
    add_test(ON_BOTH, the_path_goes_on_after_blank_frames, 1);
    add_test(ON_BOTH, it_finds_itself_again_after_a_loss, 1);
    add_test(ON_BOTH, a_shot_comes_back_with_its_place, 1);
    add_test(ON_BOTH, a_change_of_size_begins_a_shot_with_a_lens_to_fit, 1);
    add_test(ON_BOTH, flat_ground_is_enough, 1);
    add_test(ON_BOTH, a_pixel_is_located_on_its_surface, 1);
    add_test(ON_BOTH, nothing_is_located_without_a_pose, 2);
    add_test(ON_BOTH, a_long_run_outlasts_what_is_remembered, 1);
    add_test(ON_CPU, bad_arguments_are_refused, 1);
}
