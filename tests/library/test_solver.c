/* A solver's calls, and the arguments that it shares with an odometer. */
#include "tests/library/calls.h"
#include "tests/library/solves.h"
#include "tests/library/suites.h"

enum { FRAMES = 50 };

static footage film_orbit(int frames)
{
    return film_take((take){hall, orbit, frames, .lens = pinhole(450, -0.05)});
}

static uint64_t digest_of_solve(siftcu_context *context, const footage *film)
{
    siftcu_solver *solver = new_solver(context, with_lens(NULL));
    add_frames(solver, film, (frame_range){0, film->count});
    return digest_shot(solve_into(solver, 1));
}

/* There are enough points for the work to be shared out, and a break for the back end's matcher to bridge. */
START_TEST(neither_threads_nor_the_back_end_change_a_byte)
{
    const footage film =
        film_take((take){hall, orbit, 70, pinhole(450, 0), .points = 700, .blank = {30, 34}, .loses_tracks = true});
    const uint64_t wanted = digest_of_solve(new_cpu_context(1), &film);
    ck_assert_uint_eq(digest_of_solve(test_context(), &film), wanted);
    ck_assert_uint_eq(digest_of_solve(new_cpu_context(5), &film), wanted);
}
END_TEST

START_TEST(an_earlier_solve_leaves_no_trace)
{
    const footage film = film_orbit(FRAMES);
    siftcu_solver *solver = new_solver(test_context(), with_lens(NULL));
    const siftcu_sparse_model *model;
    add_frames(solver, &film, (frame_range){0, 23});
    ck_assert_int_eq(solve_into(solver, 1)->frame_count, 23);
    require_ok(siftcu_solver_choose_views(solver, 0, 5, &model, &err));
    add_frames(solver, &film, (frame_range){23, FRAMES});
    ck_assert_ptr_null(siftcu_solver_shot(solver, 0));
    const uint64_t wanted = digest_of_solve(test_context(), &film);
    for (int round = 0; round < 2; round++) {
        ck_assert_uint_eq(digest_shot(solve_into(solver, 1)), wanted);
        require_ok(siftcu_solver_choose_views(solver, 0, FRAMES, &model, &err));
        ck_assert_uint_eq(digest_shot(siftcu_solver_shot(solver, 0)), wanted);
    }
}
END_TEST

START_TEST(a_shot_takes_two_frames)
{
    const footage film = film_orbit(_i);
    const siftcu_shot *shot = siftcu_solver_shot(solved(&film, NULL, _i >= 2), 0);
    ck_assert_int_eq(shot ? shot->frame_count : 0, _i >= 2 ? _i : 0);
}
END_TEST

START_TEST(frames_with_too_few_points_give_no_shot)
{
    const footage film = film_take((take){hall, orbit, 10, pinhole(450, 0), .points = 5, .blank = {0, _i * 10}});
    solved(&film, NULL, 0);
}
END_TEST

START_TEST(track_ids_may_be_large)
{
    footage film = {.next_track = (1LL << (_i ? 40 : 31)) - 400};
    film_more(&film, (take){hall, orbit, FRAMES, .lens = pinhole(450, 0)});
    const siftcu_shot *shot = siftcu_solver_shot(solved(&film, NULL, 1), 0);
    const alignment found = align_path(&film, shot->frames, shot->frame_count);
    require_path("large ids", &found, 0.002, 0.15);
    ck_assert_double_gt(share_in_place(&film, &found, shot->points, shot->point_count, 0.4), 0.9);
}
END_TEST

/* ---- Progress ---- */

typedef struct listener {
    int calls, last_call;
    double done;
} listener;

static bool note_progress(void *user, double done)
{
    listener *heard = user;
    require(done >= heard->done && done <= 1, "%g follows %g", done, heard->done);
    heard->done = done;
    return ++heard->calls != heard->last_call;
}

START_TEST(a_solve_tells_its_progress_and_can_be_stopped)
{
    const footage film = film_orbit(FRAMES);
    siftcu_solver *solver = solved(&film, NULL, 1);
    const uint64_t wanted = digest_shot(siftcu_solver_shot(solver, 0));
    listener whole = {0};
    int shots;
    require_ok(siftcu_solver_solve(solver, note_progress, &whole, &shots, &err));
    require(whole.calls > 5 && whole.done > 0.9, "%d calls, up to %g", whole.calls, whole.done);
    const int stops[] = {1, whole.calls / 3, 2 * whole.calls / 3, whole.calls};
    for (int i = 0; i < COUNT_OF(stops); i++) {
        listener impatient = {.last_call = stops[i]};
        require_failure(siftcu_solver_solve(solver, note_progress, &impatient, &shots, &err), SIFTCU_ERROR_ARGUMENT,
                        "stopped");
        ck_assert(impatient.calls == stops[i] && shots == 0 && !siftcu_solver_shot(solver, 0));
    }
    ck_assert_uint_eq(digest_shot(solve_into(solver, 1)), wanted);
}
END_TEST

/* ---- Sparse models ---- */

static const siftcu_sparse_model *choose_views(siftcu_solver *solver, int views)
{
    const siftcu_sparse_model *model;
    require_ok(siftcu_solver_choose_views(solver, 0, views, &model, &err));
    return model;
}

static camera hastening(double time)
{
    return orbit(time * time / 100);
}

START_TEST(views_are_spread_over_the_motion_rather_than_the_time)
{
    enum { VIEWS = 7 };
    const footage film = film_take((take){hall, hastening, 80, .lens = pinhole(450, 0)});
    const siftcu_sparse_model *model = choose_views(solved(&film, NULL, 1), VIEWS);
    ck_assert(model->view_count == VIEWS && model->views[0].frame == 0 && model->views[VIEWS - 1].frame == 79);
    for (int i = 1; i < VIEWS; i++) {
        const double share = pow((double)model->views[i].frame / 79, 2);
        ck_assert_double_eq_tol(share, i / (VIEWS - 1.0), 0.04);
    }
}
END_TEST

static void require_ordered_observations(const siftcu_sparse_model *model)
{
    const siftcu_observation *next = model->observations, *end = next + model->observation_count;
    for (int point = 0; point < model->point_count; point++) {
        const siftcu_observation *first = next;
        for (; next < end && next->point == point; next++)
            require(next->view > (next > first ? next[-1].view : -1) && next->view < model->view_count,
                    "point %d has view %d out of order", point, next->view);
        require(next - first >= 2, "point %d is seen %d times", point, (int)(next - first));
    }
    ck_assert_ptr_eq(next, end);
}

static double mean_reprojection_error(const siftcu_sparse_model *model, const siftcu_lens *lens)
{
    double sum = 0;
    for (int i = 0; i < model->observation_count; i++) {
        const siftcu_observation seen = model->observations[i];
        const siftcu_vec2 at = true_projection(lens, &model->views[seen.view].pose, model->points[seen.point].position);
        sum += hypot(at.x - seen.x, at.y - seen.y);
    }
    return sum / model->observation_count;
}

START_TEST(a_sparse_model_reprojects_to_its_observations)
{
    static const int views[] = {2, 9, FRAMES + 1};
    const footage film = film_take((take){hall, orbit, FRAMES, pinhole(450, -0.05), .readout = {0, _i * 0.8}});
    siftcu_solver *solver = solved(&film, NULL, 1);
    for (int i = 0; i < COUNT_OF(views); i++) {
        const siftcu_sparse_model *model = choose_views(solver, views[i]);
        ck_assert_int_eq(model->view_count, siftcu_min(views[i], FRAMES));
        require_ordered_observations(model);
        if (views[i] == 2)
            continue; /* the two ends share hardly a track */
        ck_assert_int_gt(model->point_count, 200);
        ck_assert_double_lt(mean_reprojection_error(model, &siftcu_solver_shot(solver, 0)->lens), 0.25);
        const alignment found = align_path(&film, model->views, model->view_count);
        require_path("a sparse model", &found, 0.002, 0.15);
        ck_assert_double_gt(share_in_place(&film, &found, model->points, model->point_count, 0.4), 0.9);
    }
    ck_assert_int_eq(choose_views(solver, 1)->point_count, 0);
}
END_TEST

START_TEST(a_tripods_sparse_model_has_views_alone)
{
    const footage film = film_take((take){hall, panning, 30, .lens = pinhole(450, 0)});
    const siftcu_sparse_model *model = choose_views(solved(&film, NULL, 1), 6);
    ck_assert(model->view_count == 6 && model->point_count == 0 && model->observation_count == 0);
}
END_TEST

/* ---- Bad arguments ---- */

/* Tries both kinds of object. They must refuse alike. */
static siftcu_status create_with(siftcu_path_params params, siftcu_error *err)
{
    siftcu_solver *solver;
    siftcu_odometer *odometer;
    const siftcu_status status = siftcu_solver_create(&solver, test_context(), &params, err);
    ck_assert_int_eq(siftcu_odometer_create(&odometer, test_context(), &params, err), status);
    ck_assert(!solver && !odometer);
    return status;
}

START_TEST(bad_parameters_are_refused)
{
    const siftcu_path_params params = SIFTCU_PATH_DEFAULTS;
    require_refusal(params, size = 1, create_with(bad, &err), ARGUMENT, "siftcu_path_params");
    require_refusal(params, pixel_aspect = 0, create_with(bad, &err), ARGUMENT, "pixel_aspect");
    require_refusal(params, pixel_aspect = NAN, create_with(bad, &err), ARGUMENT, "pixel_aspect");
    require_refusal(params, focal = -1, create_with(bad, &err), ARGUMENT, "focal");
    require_refusal(params, focal = INFINITY, create_with(bad, &err), ARGUMENT, "focal");
    const siftcu_lens lens = pinhole(450, 0);
    require_refusal(lens, fx = 0, create_with(with_lens(&bad), &err), ARGUMENT, "focal");
    require_refusal(lens, distortion[7] = NAN, create_with(with_lens(&bad), &err), ARGUMENT, "finite");
    require_refusal(lens, picture.height = 0, create_with(with_lens(&bad), &err), ARGUMENT, "640x0");
    require_refusal(lens, projection = 2, create_with(with_lens(&bad), &err), ARGUMENT, "projection");
}
END_TEST

static void offer_bad_frames(siftcu_solver *solver, filmed_frame frame)
{
#define ADD siftcu_solver_add(solver, &bad.tracked, bad.picture, &err)
    require_refusal(frame, picture.width = 320, ADD, ARGUMENT, "640x360, not 320x360");
    require_refusal(frame, picture.width = -1, ADD, ARGUMENT, "cannot be");
    require_refusal(frame, tracked.count = -1, ADD, ARGUMENT, "-1 points");
    require_refusal(frame, tracked.memory = SIFTCU_MEMORY_DEVICE, ADD, ARGUMENT, "host memory");
    require_refusal(frame, tracked.points = NULL, ADD, ARGUMENT, "points");
    require_refusal(frame, tracked.errors = NULL, ADD, ARGUMENT, "errors");
    siftcu_track_point points[] = {frame.tracked.points[1], frame.tracked.points[0]};
    frame.tracked.points = points;
    require_refusal(frame, tracked.count = 2, ADD, ARGUMENT, "order of tracks");
    points[0].keypoint.x = NAN;
    require_refusal(frame, tracked.count = 1, ADD, ARGUMENT, "not finite");
#undef ADD
}

START_TEST(a_refused_frame_changes_nothing)
{
    const footage film = film_orbit(20);
    const siftcu_lens lens = pinhole(450, -0.05);
    siftcu_solver *solver = new_solver(test_context(), with_lens(&lens));
    add_frames(solver, &film, (frame_range){0, 10});
    offer_bad_frames(solver, film.frames[10]);
    add_frames(solver, &film, (frame_range){10, 20});
    ck_assert_uint_eq(digest_shot(solve_into(solver, 1)), digest_shot(siftcu_solver_shot(solved(&film, &lens, 1), 0)));
}
END_TEST

START_TEST(what_is_missing_is_refused)
{
    const footage film = film_orbit(10);
    siftcu_solver *solver = solved(&film, NULL, 1), *none;
    const siftcu_sparse_model *model;
    const siftcu_size size = film.frames->picture;
    require_failure(siftcu_solver_choose_views(solver, 1, 5, &model, &err), SIFTCU_ERROR_ARGUMENT, "no shot 1");
    require_failure(siftcu_solver_choose_views(solver, -1, 5, &model, &err), SIFTCU_ERROR_ARGUMENT, "no shot -1");
    require_failure(siftcu_solver_choose_views(solver, 0, 0, &model, &err), SIFTCU_ERROR_ARGUMENT, "at least 1");
    require_failure(siftcu_solver_choose_views(solver, 0, 5, NULL, &err), SIFTCU_ERROR_ARGUMENT, "model");
    require_failure(siftcu_solver_solve(solver, NULL, NULL, NULL, &err), SIFTCU_ERROR_ARGUMENT, "shots");
    require_failure(siftcu_solver_add(solver, NULL, size, &err), SIFTCU_ERROR_ARGUMENT, "frame");
    require_failure(siftcu_solver_add(NULL, &film.frames->tracked, size, &err), SIFTCU_ERROR_ARGUMENT, "solver");
    require_failure(siftcu_solver_create(&none, NULL, NULL, &err), SIFTCU_ERROR_ARGUMENT, "context");
    ck_assert(!model && !none && !siftcu_solver_shot(NULL, 0));
}
END_TEST

void add_solver_suite(void)
{
    begin_suite("solver");
    add_test(ON_BOTH, neither_threads_nor_the_back_end_change_a_byte, 1);
    add_test(ON_BOTH, an_earlier_solve_leaves_no_trace, 1);
    add_test(ON_BOTH, a_shot_takes_two_frames, 4);
    add_test(ON_BOTH, frames_with_too_few_points_give_no_shot, 2);
    add_test(ON_BOTH, track_ids_may_be_large, 2);
    add_test(ON_BOTH, a_solve_tells_its_progress_and_can_be_stopped, 1);
    add_test(ON_BOTH, views_are_spread_over_the_motion_rather_than_the_time, 1);
    add_test(ON_BOTH, a_sparse_model_reprojects_to_its_observations, 2);
    add_test(ON_BOTH, a_tripods_sparse_model_has_views_alone, 1);
    add_test(ON_CPU, bad_parameters_are_refused, 1);
    add_test(ON_CPU, a_refused_frame_changes_nothing, 1);
    add_test(ON_CPU, what_is_missing_is_refused, 1);
}
