/* What a solver makes of each kind of motion, lens and scene. */
#include "core/geometry/median.h"
#include "tests/library/solves.h"
#include "tests/library/suites.h"
#include "tests/support/random.h"

#include <stdio.h>

enum { FRAMES = 60 };

/* What a sound solve stays within: a share of the path, degrees, pixels and a share of the focal length. */
#define POSITION_ERROR 0.002
#define ROTATION_ERROR 0.15
#define PIXEL_ERROR 0.35
#define FOCAL_ERROR 0.015

#define USUAL_FOCAL 512.0 /* what is assumed of these pictures */

static const siftcu_shot *only_shot(const footage *film, const siftcu_lens *lens)
{
    return siftcu_solver_shot(solved(film, lens, 1), 0);
}

static alignment require_moving(const char *name, const footage *film, const siftcu_shot *shot, int frames)
{
    require(shot->kind == SIFTCU_SHOT_MOVING && shot->frame_count == frames && shot->error < PIXEL_ERROR,
            "%s: kind %d, with %d of %d frames and an error of %.2f px", name, shot->kind, shot->frame_count, frames,
            shot->error);
    const alignment found = align_path(film, shot->frames, frames);
    require_path(name, &found, POSITION_ERROR, ROTATION_ERROR);
    return found;
}

static void require_measured(const char *name, const siftcu_shot *shot, double focal)
{
    const double error = fabs(shot->lens.fy * shot->frames->pose.zoom / focal - 1);
    require(shot->lens_source == SIFTCU_LENS_MEASURED && error < FOCAL_ERROR && error < 4 * shot->focal_deviation,
            "%s: a focal length of %.1f for %.1f, from source %d, with a deviation of %.2f%%", name,
            shot->lens.fy * shot->frames->pose.zoom, focal, shot->lens_source, 100 * shot->focal_deviation);
}

static void require_turning(const char *name, const footage *film, const siftcu_shot *shot, double degrees)
{
    require(shot->kind == SIFTCU_SHOT_TURNING && shot->frame_count == film->count && shot->error < PIXEL_ERROR,
            "%s: kind %d, with %d frames and an error of %.2f px", name, shot->kind, shot->frame_count, shot->error);
    const alignment found = align_path(film, shot->frames, shot->frame_count);
    require_path(name, &found, POSITION_ERROR, degrees);
}

static void require_assumed(const siftcu_shot *shot, double focal, double tolerance)
{
    const siftcu_lens *lens = &shot->lens;
    require(shot->lens_source == SIFTCU_LENS_ASSUMED && fabs(lens->fy / focal - 1) < tolerance &&
                lens->projection == SIFTCU_PROJECTION_PINHOLE && fabs(lens->distortion[0]) < 0.02,
            "source %d: projection %d, with a focal length of %.1f and a k1 of %.3f", shot->lens_source,
            lens->projection, lens->fy, lens->distortion[0]);
}

/* ---- Moving cameras ---- */

static const struct {
    const char *name;
    camera_path *path;
    bool is_fisheye;
    double focal, k1;
} walks[] = {
    {"an orbit", orbit, false, 450, 0},
    {"sideways", sideways, false, 600, 0.05},
    {"forwards with turns", winding, false, 420, -0.08},
    {"a wide lens", orbit, false, 260, -0.04},
    {"a long lens", orbit, false, 1500, 0},
    {"a fisheye of 170 degrees", orbit, true, 225, -0.02},
    {"a fisheye going forwards", winding, true, 225, -0.02},
};

static take walk(int index)
{
    const siftcu_lens lens = (walks[index].is_fisheye ? fisheye : pinhole)(walks[index].focal, walks[index].k1);
    return (take){hall, walks[index].path, FRAMES, .lens = lens};
}

static void require_plain_walk(const char *name, const footage *film, const siftcu_shot *shot)
{
    const alignment found = require_moving(name, film, shot, FRAMES);
    const double share = share_in_place(film, &found, shot->points, shot->point_count, 0.4);
    require(shot->point_count > 200 && share > 0.9, "%s: %.0f%% of %d points are in place", name, 100 * share,
            shot->point_count);
    require(!shot->zooms && shot->readout.x == 0 && shot->readout.y == 0, "%s: zooms %d, with a readout of %g, %g",
            name, shot->zooms, shot->readout.x, shot->readout.y);
}

START_TEST(a_path_and_its_scene_are_found_with_a_given_lens)
{
    const take plan = walk(_i);
    const footage film = film_take(plan);
    const siftcu_shot *shot = only_shot(&film, &plan.lens);
    require_plain_walk(walks[_i].name, &film, shot);
    ck_assert_int_eq(shot->lens_source, SIFTCU_LENS_GIVEN);
    ck_assert(shot->lens.fx == plan.lens.fx && shot->lens.distortion[0] == walks[_i].k1 && shot->focal_deviation == 0);
}
END_TEST

START_TEST(an_unknown_lens_is_measured)
{
    const footage film = film_take(walk(_i));
    const siftcu_shot *shot = only_shot(&film, NULL);
    require_measured(walks[_i].name, shot, walks[_i].focal);
    require_plain_walk(walks[_i].name, &film, shot);
    ck_assert(!walks[_i].is_fisheye || shot->lens.projection == SIFTCU_PROJECTION_FISHEYE);
}
END_TEST

START_TEST(pixels_need_not_be_square)
{
    take plan = walk(0);
    siftcu_path_params params = SIFTCU_PATH_DEFAULTS;
    params.pixel_aspect = 4.0 / 3;
    plan.lens.fx /= params.pixel_aspect;
    const footage film = film_take(plan);
    siftcu_solver *solver = new_solver(test_context(), params);
    add_frames(solver, &film, (frame_range){0, FRAMES});
    const siftcu_shot *shot = solve_into(solver, 1);
    require_measured("wide pixels", shot, plan.lens.fy);
    require_moving("wide pixels", &film, shot, FRAMES);
}
END_TEST

START_TEST(the_world_is_level_and_of_the_stated_depth)
{
    const take plan = walk(0);
    const footage film = film_take(plan);
    const siftcu_shot *shot = only_shot(&film, &plan.lens);
    const alignment found = align_path(&film, shot->frames, shot->frame_count);
    ck_assert_double_gt(found.motion.rotation.m[8], cos(3 * DEGREE));
    double *distances = scratch_alloc(shot->point_count, sizeof *distances);
    for (int i = 0; i < shot->point_count; i++)
        distances[i] = siftcu_length(siftcu_minus(shot->points[i].position, shot->frames[FRAMES / 2].pose.centre));
    ck_assert_double_eq_tol(siftcu_median(distances, shot->point_count), SIFTCU_SCENE_DEPTH, 0.5);
}
END_TEST

static camera over_ground(double time)
{
    return (camera){{0.12 * time, 2 * sin(time / 20), 6}, .pan = time / 90, .tilt = -0.9 + 0.15 * sin(time / 12)};
}

START_TEST(a_flat_scene_is_solved)
{
    static const box ground[] = {{{-15, -10, 0}, {20, 20, 0}, .points = 4000}, {.points = 0}};
    const take plan = {ground, over_ground, FRAMES, .lens = pinhole(450, 0)};
    const footage film = film_take(plan);
    require_plain_walk("flat ground", &film, only_shot(&film, _i ? NULL : &plan.lens));
}
END_TEST

START_TEST(a_subject_before_a_wall_shows_parallax)
{
    static const box stage[] = {
        {{-14, 3, -3}, {14, 3, 7}, .points = 1500},
        {{-3, -2, 1}, {-1, -1, 3}, .points = 130, .layout = 1, .looks = 1},
        {.points = 0},
    };
    const take plan = {stage, sideways, 10, .lens = pinhole(500, 0)};
    const footage film = film_take(plan);
    ck_assert_int_eq(only_shot(&film, NULL)->kind, SIFTCU_SHOT_MOVING);
}
END_TEST

/* With _i, the points are further off than their errors say. */
START_TEST(errors_that_are_more_than_noise_widen_the_focal_deviation)
{
    const footage film = film_take((take){hall, orbit, FRAMES, .lens = pinhole(450, 0)});
    uint32_t seed = 1;
    for (int i = 0; _i && i < FRAMES; i++) {
        siftcu_track_point *points = (siftcu_track_point *)film.frames[i].tracked.points;
        for (int n = 0; n < film.frames[i].tracked.count; n++)
            points[n].keypoint.y += random_between(&seed, -1, 1);
    }
    const siftcu_shot *shot = only_shot(&film, NULL);
    require(_i ? shot->focal_deviation >= 0.04 : shot->focal_deviation < 0.02, "a deviation of %g",
            shot->focal_deviation);
    ck_assert(!shot->zooms);
}
END_TEST

static camera pacing(double time)
{
    return orbit(25 - 25 * cos(time / 12));
}

static int count_keyframes(const siftcu_shot *shot, frame_range range)
{
    int count = 0;
    for (int i = range.first; i < range.end; i++)
        count += shot->frames[i].is_keyframe;
    return count;
}

START_TEST(a_long_shot_whose_tracks_last_takes_fewer_keyframes)
{
    enum { PERIOD = 75, PERIODS = 5 };
    const footage film = film_take((take){hall, pacing, PERIODS * PERIOD, .lens = pinhole(450, 0)});
    const siftcu_shot *shot = only_shot(&film, NULL);
    require_moving("to and fro", &film, shot, film.count);
    require_measured("to and fro", shot, 450);
    const int early = count_keyframes(shot, (frame_range){0, PERIOD}),
              late = count_keyframes(shot, (frame_range){film.count - PERIOD, film.count});
    require(2 * late < early, "%d keyframes at first, and %d at last", early, late);
}
END_TEST

static camera driving(double time)
{
    return (camera){.centre = {0, 0.5 * time, 1.5}};
}

/* Stretching the road and the focal length together changes no picture. */
START_TEST(a_straight_road_leaves_the_lens_as_it_was_assumed)
{
    static const box street[] = {{{-6, -100, 0}, {6, 200, 9}, .points = 9000}, {.points = 0}};
    const footage film = film_take((take){street, driving, FRAMES, .lens = pinhole(420, 0)});
    siftcu_path_params params = SIFTCU_PATH_DEFAULTS;
    params.focal = _i ? 380 : 0;
    siftcu_solver *solver = new_solver(test_context(), params);
    add_frames(solver, &film, (frame_range){0, FRAMES});
    const siftcu_shot *shot = solve_into(solver, 1);
    require_assumed(shot, _i ? params.focal : USUAL_FOCAL, 0.1);
    require_moving("a road", &film, shot, FRAMES);
}
END_TEST

START_TEST(a_rolling_shutter_is_measured)
{
    static const siftcu_vec2 readouts[] = {{0, 0.7}, {-0.6, 0}};
    const take plan = {hall, shaking, FRAMES, pinhole(450, 0), .readout = readouts[_i]};
    const footage film = film_take(plan);
    const siftcu_shot *shot = only_shot(&film, NULL);
    require(hypot(shot->readout.x - plan.readout.x, shot->readout.y - plan.readout.y) < 0.07, "a readout of %.2f, %.2f",
            shot->readout.x, shot->readout.y);
    require_moving("a rolling shutter", &film, shot, FRAMES);
}
END_TEST

/* It has about a quarter of the tracks, and rises, as no still thing could seem to. */
static const box hall_with_mover[] = {
    {{-12, -12, 0}, {12, 12, 6}, .points = 3000, .layout = 1, .looks = 1},
    {{-2, -1, 0}, {0, 1, 2.5}, .points = 150, .layout = 2, .looks = 2},
    {{-1, -3, 0.2}, {0.5, -2, 1}, .points = 200, .layout = 3, .looks = 3, .velocity = {0.03, 0, 0.03}},
    {.points = 0},
};

START_TEST(a_thing_that_moves_is_left_out)
{
    const take plan = {hall_with_mover, _i ? sideways : orbit, FRAMES, .lens = pinhole(450, 0)};
    const footage film = film_take(plan);
    require_plain_walk("a mover", &film, only_shot(&film, NULL));
}
END_TEST

/* It looks away from all that it had seen, and walks on. */
static camera pausing(double time)
{
    const double walked = fmin(time, 25) + fmax(time - 65, 0), turned = fmin(fmax(time - 25, 0), 40);
    return (camera){{0.12 * walked - 3, -6, 1.6}, .pan = 1.2 * DEGREE * turned, .tilt = 0.05 * sin(time / 8)};
}

START_TEST(a_turn_on_the_spot_does_not_break_the_path)
{
    const take plan = {hall, pausing, 90, .lens = pinhole(450, 0)};
    const footage film = film_take(plan);
    require_moving("a pause", &film, only_shot(&film, _i ? NULL : &plan.lens), plan.frames);
}
END_TEST

/* ---- Cameras that stay ---- */

START_TEST(a_pan_from_a_tripod_gives_turns_and_the_lens)
{
    static const double focals[] = {450, 300, 1100};
    const footage film = film_take((take){hall, panning, FRAMES, .lens = pinhole(focals[_i], 0)});
    const siftcu_shot *shot = only_shot(&film, NULL);
    require_measured("a pan", shot, focals[_i]);
    require_turning("a pan", &film, shot, 0.3);
    ck_assert(!shot->zooms);
}
END_TEST

START_TEST(a_thing_that_moves_is_not_parallax)
{
    const take plan = {hall_with_mover, panning, FRAMES, .lens = pinhole(450, 0)};
    const footage film = film_take(plan);
    require_turning("a pan with a mover", &film, only_shot(&film, NULL), 0.3);
}
END_TEST

static camera standing(double time)
{
    (void)time;
    return (camera){.centre = {0, -7, 1.6}};
}

START_TEST(a_still_camera_is_named)
{
    const footage film = film_take((take){_i ? hall_with_mover : hall, standing, FRAMES, .lens = pinhole(450, 0)});
    const siftcu_shot *shot = only_shot(&film, NULL);
    ck_assert_int_eq(shot->kind, SIFTCU_SHOT_STILL);
    ck_assert_int_eq(shot->frame_count, FRAMES);
    require_assumed(shot, USUAL_FOCAL, 0.02);
    ck_assert_int_eq(shot->revisits, 0);
}
END_TEST

/* ---- Zooms ---- */

static camera zoomed(camera view, double time)
{
    view.log_zoom = log(1.5) * time / FRAMES;
    return view;
}

static camera zooming_still(double time)
{
    return zoomed(standing(time), time);
}

static camera zooming_pan(double time)
{
    return zoomed(panning(time), time);
}

static camera zooming_orbit(double time)
{
    return zoomed(orbit(time), time);
}

static void require_zooms(const footage *film, const siftcu_shot *shot)
{
    require(shot->zooms, "no zoom, in a shot of kind %d with an error of %.2f px", shot->kind, shot->error);
    for (const siftcu_posed_frame *posed = shot->frames; posed < shot->frames + shot->frame_count; posed++) {
        const double zoom = posed->pose.zoom / shot->frames->pose.zoom, truth = film->frames[posed->frame].truth.zoom;
        require(fabs(zoom / truth - 1) < 0.01, "frame %d zooms by %.3f, not %.3f", (int)posed->frame, zoom, truth);
    }
}

START_TEST(a_zoom_from_a_tripod_is_not_a_step_forwards)
{
    const footage film = film_take((take){hall, _i ? zooming_pan : zooming_still, FRAMES, .lens = pinhole(450, 0)});
    const siftcu_shot *shot = only_shot(&film, NULL);
    require_zooms(&film, shot);
    require_turning("a zoom", &film, shot, 0.3);
}
END_TEST

START_TEST(a_zoom_is_followed_while_the_camera_moves)
{
    const footage film = film_take((take){hall, zooming_orbit, FRAMES, .lens = pinhole(450, 0)});
    const siftcu_shot *shot = only_shot(&film, NULL);
    require_zooms(&film, shot);
    require_measured("a moving zoom", shot, 450);
    require_moving("a moving zoom", &film, shot, FRAMES);
}
END_TEST

/* ---- Cuts, breaks and loops ---- */

START_TEST(a_cut_gives_two_shots_with_a_lens_each)
{
    siftcu_lens second = pinhole(700, 0);
    if (_i)
        second = (siftcu_lens){{400, 600}, SIFTCU_PROJECTION_PINHOLE, 700, 700, 199.5, 299.5, {0}};
    footage film = film_take((take){hall, orbit, 45, .lens = pinhole(350, 0)});
    film_more(&film, (take){other_hall, orbit, FRAMES, .lens = second});
    const siftcu_solver *solver = solved(&film, NULL, 2);
    const siftcu_shot *later = siftcu_solver_shot(solver, 0), *earlier = siftcu_solver_shot(solver, 1);
    require_moving("before the cut", &film, earlier, 45);
    require_moving("after the cut", &film, later, FRAMES);
    require_measured("before the cut", earlier, 350);
    require_measured("after the cut", later, 700);
    ck_assert_int_eq(later->frames->frame, 45);
    ck_assert_int_eq(later->lens.picture.width, second.picture.width);
}
END_TEST

START_TEST(a_cut_to_another_lens_in_the_same_place_spoils_neither)
{
    footage film = film_take((take){hall, orbit, 45, .lens = pinhole(400, 0)});
    film_more(&film, (take){hall, later_orbit, FRAMES, .lens = pinhole(560, 0)});
    const siftcu_solver *solver = solved(&film, NULL, 2);
    require_measured("the longer lens", siftcu_solver_shot(solver, 0), 560);
    require_measured("the shorter lens", siftcu_solver_shot(solver, 1), 400);
}
END_TEST

START_TEST(tracks_carry_a_path_over_blank_frames)
{
    const take plan = {hall, orbit, FRAMES, pinhole(450, 0), .blank = {28, 32}, .is_undescribed = true};
    const footage film = film_take(plan);
    const siftcu_shot *shot = only_shot(&film, NULL);
    require_moving("blank frames", &film, shot, FRAMES - 4);
    ck_assert_int_eq(shot->frames[28].frame, 32);
}
END_TEST

START_TEST(a_place_that_is_seen_again_bridges_a_break)
{
    take plan = {hall, orbit, 80, pinhole(450, 0), .blank = {35, 43}, .loses_tracks = true};
    const footage film = film_take(plan);
    const siftcu_shot *shot = only_shot(&film, _i ? NULL : &plan.lens);
    require_moving("a break", &film, shot, 72);
    ck_assert_int_gt(shot->revisits, 0);

    plan.is_undescribed = true;
    const footage undescribed = film_take(plan);
    require_moving("after a break", &undescribed, siftcu_solver_shot(solved(&undescribed, &plan.lens, 2), 0), 37);
}
END_TEST

enum { LAP = 150 };

static camera circling(double time)
{
    const double angle = 2 * M_PI * time / LAP;
    return (camera){{-6 * sin(angle), 6 * cos(angle), 1.6}, .pan = angle};
}

/* How far the camera is from where it began after one lap, as a share of how far it was half way. */
static double gap_after_lap(const siftcu_shot *shot)
{
    ck_assert_int_gt(shot->frame_count, LAP);
    const siftcu_vec3 start = shot->frames->pose.centre;
    return siftcu_length(siftcu_minus(shot->frames[LAP].pose.centre, start)) /
           siftcu_length(siftcu_minus(shot->frames[LAP / 2].pose.centre, start));
}

/* Some gap stays, since the tracks that meet have each slipped by pixels. */
START_TEST(a_loop_takes_out_the_drift)
{
    take plan = {hall, circling, LAP + 10, pinhole(400, 0), .points = 150, .slip = 0.01};
    const footage film = film_take(plan);
    plan.is_undescribed = true;
    const footage undescribed = film_take(plan);
    const siftcu_shot *closed = only_shot(&film, &plan.lens), *open = only_shot(&undescribed, &plan.lens);
    require(closed->revisits > 0 && gap_after_lap(open) > 0.01 && gap_after_lap(closed) < gap_after_lap(open) / 5,
            "%d revisits leave a gap of %.4f, from %.4f", closed->revisits, gap_after_lap(closed), gap_after_lap(open));
    const alignment found = align_path(&film, closed->frames, closed->frame_count);
    require_path("a loop", &found, POSITION_ERROR, 1);
}
END_TEST

static camera along_the_fronts(double time)
{
    return (camera){{0.3 * time, -6, 1.6}, .pan = 0.1 * sin(time / 9)};
}

START_TEST(a_place_that_is_built_twice_is_no_loop)
{
    static const box terrace[] = {
        {{-6, 0, 0}, {6, 3, 4}, .points = 500, .layout = 1, .looks = 1},
        {{6, 0, 0}, {24, 3, 4}, .points = 750, .layout = 2, .looks = 2},
        {{24, 0, 0}, {36, 3, 4}, .points = 500, .layout = 1, .looks = 1},
        {.points = 0},
    };
    const take plan = {terrace, along_the_fronts, 100, .lens = pinhole(500, 0)};
    const footage film = film_take(plan);
    const siftcu_shot *shot = only_shot(&film, &plan.lens);
    require_moving("a terrace", &film, shot, plan.frames);
    ck_assert_int_eq(shot->revisits, 0);
}
END_TEST

START_TEST(the_same_things_in_other_places_join_no_shots)
{
    static const box rearranged[] = {{{-12, -12, 0}, {12, 12, 6}, .points = 3000, .layout = 9, .looks = 1},
                                     {.points = 0}};
    const siftcu_lens lens = pinhole(450, 0);
    footage film = film_take((take){hall, orbit, 30, .lens = lens});
    film_more(&film, (take){rearranged, orbit, 40, .lens = lens});
    require_moving("the second hall", &film, siftcu_solver_shot(solved(&film, &lens, 2), 0), 40);
}
END_TEST

/* ---- Random takes ---- */

static const struct {
    const char *name;
    camera_path *path;
    bool moves;
} motions[] = {
    {"orbit", orbit, true},     {"sideways", sideways, true}, {"winding", winding, true},
    {"pausing", pausing, true}, {"panning", panning, false},  {"zooming pan", zooming_pan, false},
};

static take random_take(uint32_t *seed, camera_path *path)
{
    const box *const sceneries[] = {hall, other_hall, hall_with_mover};
    take plan = {.scenery = sceneries[random_below(seed, 3)], .path = path};
    plan.frames = 20 + (int)random_below(seed, 50);
    plan.points = 80 + (int)random_below(seed, 300);
    const double focal = 240 * pow(4, random_between(seed, 0, 1));
    plan.lens = random_below(seed, 4) ? pinhole(focal, random_between(seed, -0.04f, 0.04f)) : fisheye(focal, 0);
    plan.readout.y = random_below(seed, 3) ? 0 : 0.6;
    return plan;
}

START_TEST(no_wrong_path_or_lens_is_passed_off)
{
    uint32_t seed = siftcu_hash(_i + 1);
    const int motion = _i % COUNT_OF(motions);
    const take plan = random_take(&seed, motions[motion].path);
    char name[160];
    (void)snprintf(name, sizeof name, "%s, %d frames, %d points, projection %d, focal %.0f, readout %g, mover %d",
                   motions[motion].name, plan.frames, plan.points, plan.lens.projection, plan.lens.fy, plan.readout.y,
                   plan.scenery == hall_with_mover);
    const footage film = film_take(plan);
    const siftcu_shot *shot = only_shot(&film, NULL);
    require((shot->kind == SIFTCU_SHOT_MOVING) == motions[motion].moves && shot->frame_count == plan.frames,
            "%s: kind %d, with %d frames", name, shot->kind, shot->frame_count);
    if (shot->lens_source == SIFTCU_LENS_ASSUMED)
        return;
    const double focal = shot->lens.fy * shot->frames->pose.zoom;
    require(fabs(focal / plan.lens.fy - 1) < 4 * shot->focal_deviation, "%s: measured as %.1f, to %.2f%%", name, focal,
            100 * shot->focal_deviation);
    const alignment found = align_path(&film, shot->frames, shot->frame_count);
    require_path(name, &found, 5 * POSITION_ERROR, 1);
}
END_TEST

void add_paths_suite(void)
{
    begin_suite("paths");
    add_test(ON_BOTH, a_path_and_its_scene_are_found_with_a_given_lens, COUNT_OF(walks));
    add_test(ON_BOTH, an_unknown_lens_is_measured, COUNT_OF(walks));
    add_test(ON_BOTH, pixels_need_not_be_square, 1);
    add_test(ON_BOTH, the_world_is_level_and_of_the_stated_depth, 1);
    add_test(ON_BOTH, a_flat_scene_is_solved, 2);
    add_test(ON_BOTH, a_subject_before_a_wall_shows_parallax, 1);
    add_test(ON_CPU, errors_that_are_more_than_noise_widen_the_focal_deviation, 2);
    add_test(ON_CPU, a_long_shot_whose_tracks_last_takes_fewer_keyframes, 1);
    add_test(ON_BOTH, a_straight_road_leaves_the_lens_as_it_was_assumed, 2);
    add_test(ON_BOTH, a_rolling_shutter_is_measured, 2);
    add_test(ON_BOTH, a_thing_that_moves_is_left_out, 2);
    add_test(ON_BOTH, a_turn_on_the_spot_does_not_break_the_path, 2);
    add_test(ON_BOTH, a_pan_from_a_tripod_gives_turns_and_the_lens, 3);
    add_test(ON_BOTH, a_thing_that_moves_is_not_parallax, 1);
    add_test(ON_BOTH, a_still_camera_is_named, 2);
    add_test(ON_BOTH, a_zoom_from_a_tripod_is_not_a_step_forwards, 2);
    add_test(ON_BOTH, a_zoom_is_followed_while_the_camera_moves, 1);
    add_test(ON_BOTH, a_cut_gives_two_shots_with_a_lens_each, 2);
    add_test(ON_BOTH, a_cut_to_another_lens_in_the_same_place_spoils_neither, 1);
    add_test(ON_BOTH, tracks_carry_a_path_over_blank_frames, 1);
    add_test(ON_BOTH, a_place_that_is_seen_again_bridges_a_break, 2);
    add_test(ON_BOTH, a_loop_takes_out_the_drift, 1);
    add_test(ON_BOTH, a_place_that_is_built_twice_is_no_loop, 1);
    add_test(ON_BOTH, the_same_things_in_other_places_join_no_shots, 1);
    add_test(ON_BOTH, no_wrong_path_or_lens_is_passed_off, COUNT_OF(motions) * test_rounds());
}
