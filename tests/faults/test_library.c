/* Each of the library's allocations fails in turn. */
#include "tests/faults/injector.h"
#include "tests/library/calls.h"
#include "tests/library/takes.h"

enum { WIDTH = 112, HEIGHT = 84, PAIRS = 12, MANY_FEATURES = 1100, CYCLES = 1000, KEPT = 4 };

/* One run through a use of the library. */
typedef struct trial {
    bool gives_up; /* at the failure, where otherwise it calls again */
    int failures;
    uint64_t digest; /* of the results */
    siftcu_context *context;
    siftcu_extractor *extractor;
    siftcu_matcher *matcher;
    siftcu_fitter *fitter;
    siftcu_places *places;
    siftcu_gallery *gallery;
    siftcu_tracker *tracker;
    siftcu_solver *solver;
    siftcu_odometer *odometer;
    siftcu_stabiliser *stabiliser;
    siftcu_warper *warper;
    void *blocks[2];               /* by siftcu_memory */
    const siftcu_kept *kept[KEPT]; /* the last of which is a copy */
} trial;

typedef void use(trial *run);

static int allocations, failing_allocation; /* counted from 1 */
static const char *failed_function;
static siftcu_image first_frame, second_frame, small_frame;
static footage broken_walk;

bool allocation_fails(const char *function)
{
    /* It is for the processor's name, which a context can do without. */
    if (strcmp(function, "fopen64") == 0 || ++allocations != failing_allocation)
        return false;
    failed_function = function;
    return true;
}

static bool failed(trial *run, siftcu_status status, const siftcu_error *err, const char *call)
{
    if (status == SIFTCU_OK)
        return false;
    require(failed_function && !run->failures++, "%s failed with memory to spare, after allocation %d: %s", call,
            failing_allocation, err->message);
    require(status == SIFTCU_ERROR_MEMORY && (strstr(err->message, "memory") || strstr(err->message, "threads")),
            "%s gave status %d, '%s', for a failed %s", call, (int)status, err->message, failed_function);
    return true;
}

/* `call` passes `&err`. */
#define attempt(call)                                                                                                  \
    for (siftcu_error err = {""}; failed(run, call, &err, #call);)                                                     \
        if (run->gives_up)                                                                                             \
    return

static void digest(trial *run, const void *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        run->digest = run->digest * 1000003 + ((const uint8_t *)bytes)[i];
}

static void digest_features(trial *run, const siftcu_features *features)
{
    require(features->count > 0, "no features");
    digest(run, features->keypoints, features->count * sizeof *features->keypoints);
    digest(run, features->descriptors, (size_t)features->count * SIFTCU_DESCRIPTOR_BYTES);
}

static void allocate(trial *run)
{
    for (siftcu_memory memory = SIFTCU_MEMORY_HOST; memory <= SIFTCU_MEMORY_DEVICE; memory++)
        attempt(siftcu_alloc(run->context, memory, 1000, &run->blocks[memory], &err));
}

static void extract(trial *run)
{
    siftcu_extractor_params params = extraction(100, false);
    params.time_stages = true;
    attempt(siftcu_extractor_create(&run->extractor, run->context, &params, &err));
    const siftcu_image images[] = {first_frame, small_frame};
    for (int i = 0; i < COUNT_OF(images); i++) {
        const siftcu_features *features;
        attempt(siftcu_extract(run->extractor, &images[i], &features, &err));
        digest_features(run, features);
        const siftcu_level *level;
        attempt(siftcu_extractor_read_level(run->extractor, 1, &level, &err));
        digest(run, level->pixels, sizeof *level->pixels * level->width * level->height);
    }
}

static void keep(trial *run)
{
    const siftcu_extractor_params params = extraction(100, false);
    attempt(siftcu_extractor_create(&run->extractor, run->context, &params, &err));
    for (int i = 0; i < KEPT; i++) {
        const siftcu_features *features;
        attempt(siftcu_extract(run->extractor, i % 2 ? &second_frame : &first_frame, &features, &err));
        attempt(siftcu_extractor_keep(run->extractor, &run->kept[i], &err));
    }
    for (int i = 0; i < KEPT; i++)
        digest_features(run, &run->kept[i]->features);
}

/* The second set makes the matcher grow. */
static void match(trial *run)
{
    attempt(siftcu_matcher_create(&run->matcher, run->context, NULL, &err));
    siftcu_features few = SIFTCU_FEATURES_DEFAULTS, many = few;
    few.descriptors = many.descriptors = noise_picture(SIFTCU_DESCRIPTOR_BYTES, MANY_FEATURES, 0, 90, 1).pixels;
    few.count = 5;
    for (many.count = 100; many.count <= MANY_FEATURES; many.count += MANY_FEATURES - 100) {
        const siftcu_match *matches;
        attempt(siftcu_match_features(run->matcher, &few, &many, &matches, &err));
        for (int i = 0; i < few.count; i++)
            require(matches[i].index == i, "query %d matched %d", i, matches[i].index);
    }
}

/* The views make the index grow, and then thin. */
static void recognise(trial *run)
{
    enum { VIEWS = 5, VOTERS = 8 };
    const siftcu_keypoint keypoints[VOTERS] = {0};
    const uint8_t *descriptors = noise_picture(SIFTCU_DESCRIPTOR_BYTES, VIEWS * VOTERS, 0, 90, 1).pixels;
    attempt(siftcu_places_create(&run->places, run->context, VOTERS, 3 * VOTERS, &err));
    for (int view = 0; view < VIEWS; view++) {
        const siftcu_features features = {sizeof features, .count = VOTERS, .keypoints = keypoints,
                                          .descriptors = descriptors + view * VOTERS * SIFTCU_DESCRIPTOR_BYTES};
        int votes[VIEWS];
        attempt(siftcu_places_add(run->places, &features, &err));
        attempt(siftcu_places_vote(run->places, &features, view + 1, votes, &err));
        require(votes[view] >= VOTERS / 2, "view %d has %d votes", view, votes[view]);
        digest(run, votes, (view + 1) * sizeof *votes);
    }
}

static void fit(trial *run)
{
    siftcu_pair pairs[PAIRS];
    for (int i = 0; i < PAIRS; i++) {
        const float x = (float)(i * 37 % 100), y = (float)(i * i * 13 % 90);
        pairs[i] = (siftcu_pair){x, y, x + 3, y + 2};
    }
    siftcu_fit found;
    attempt(siftcu_fit_pairs(run->context, NULL, pairs, PAIRS, &found, NULL, &err));
    require(found.inliers == PAIRS, "%d inliers", found.inliers);
    const siftcu_fitted *fitted;
    attempt(siftcu_fitter_create(&run->fitter, run->context, NULL, &err));
    attempt(siftcu_fitter_fit_pairs(run->fitter, NULL, pairs, PAIRS, &fitted, &err));
    require(fitted->fit.inliers == PAIRS, "%d inliers from a fitter", fitted->fit.inliers);
}

/* One pair, so that the allocations come in one order. */
static void verify(trial *run)
{
    const siftcu_extractor_params params = extraction(100, false);
    attempt(siftcu_extractor_create(&run->extractor, run->context, &params, &err));
    attempt(siftcu_gallery_create(&run->gallery, run->context, NULL, &err));
    for (int view = 0; view < 2; view++) {
        const siftcu_features *features;
        attempt(siftcu_extract(run->extractor, view ? &second_frame : &first_frame, &features, &err));
        attempt(siftcu_gallery_set(run->gallery, view, features, (siftcu_size){WIDTH, HEIGHT}, &err));
    }
    const siftcu_matched_pair *matched;
    attempt(siftcu_gallery_match(run->gallery, &(siftcu_view_pair){0, 1, 0}, 1, &matched, &err));
    require(matched->fitted->fit.pairs > 0, "no matches");
    digest(run, matched->candidates, matched->fitted->fit.pairs * sizeof *matched->candidates);
}

static void start_tracker(trial *run, int frames_in_flight)
{
    const siftcu_extractor_params features = extraction(50, false);
    siftcu_tracker_params params = SIFTCU_TRACKER_DEFAULTS;
    params.extraction = &features;
    params.frames_in_flight = frames_in_flight;
    params.describe_points = true;
    attempt(siftcu_tracker_create(&run->tracker, run->context, &params, &err));
}

static void receive(trial *run, siftcu_motion_status status, bool with_target)
{
    const siftcu_tracked_frame *frame;
    require_ok(siftcu_tracker_receive(run->tracker, &frame, &err));
    require(frame->count > 0 && frame->status == status && frame->target.found == with_target,
            "%d points, status %d, target %d", frame->count, frame->status, frame->target.found);
    for (int i = 0; i < frame->count; i++) {
        digest(run, &frame->points[i].track, sizeof frame->points[i].track);
        digest(run, &frame->points[i].keypoint, sizeof frame->points[i].keypoint);
    }
    digest(run, frame->descriptors, (size_t)frame->count * SIFTCU_DESCRIPTOR_BYTES);
}

/* The target and the change of size each come with a frame in flight. */
static void track(trial *run)
{
    start_tracker(run, 2);
    if (!run->tracker)
        return;
    attempt(siftcu_tracker_submit(run->tracker, &first_frame, &err));
    attempt(siftcu_tracker_set_target(run->tracker, &first_frame, &err));
    attempt(siftcu_tracker_submit(run->tracker, &second_frame, &err));
    receive(run, SIFTCU_MOTION_FIRST, false);
    attempt(siftcu_tracker_submit(run->tracker, &small_frame, &err));
    receive(run, SIFTCU_MOTION_OK, true);
    receive(run, SIFTCU_MOTION_FIRST, false);
}

static void receive_choices(trial *run, int points, int surfaces)
{
    const siftcu_tracked_frame *frame;
    require_ok(siftcu_tracker_receive(run->tracker, &frame, &err));
    require(frame->chosen_count == points && frame->surface_count == surfaces && frame->target.found &&
                frame->chosen[0].sighting == SIFTCU_SIGHTING_SEEN,
            "%d chosen points, %d surfaces, target %d", frame->chosen_count, frame->surface_count, frame->target.found);
    digest(run, frame->chosen, points * sizeof *frame->chosen);
    for (int i = 0; i < surfaces; i++)
        digest(run, frame->surfaces[i].corners, sizeof frame->surfaces[i].corners);
}

/* The lists change with a frame in flight. The crowd makes the buffers grow, and is outside so as to cost no time. */
static void follow(trial *run)
{
    const siftcu_choice point = {0, 50.3f, 40.6f};
    const float corners[8] = {30, 20, 80, 20, 80, 60, 30, 60};
    siftcu_choice crowd[MANY_FEATURES];
    for (int i = 0; i < MANY_FEATURES; i++)
        crowd[i] = (siftcu_choice){1 + i, -9.0f, -9.0f};
    start_tracker(run, 2);
    if (!run->tracker)
        return;
    attempt(siftcu_tracker_add_points(run->tracker, &point, 1, &err));
    attempt(siftcu_tracker_add_region(run->tracker, 0, corners, &err));
    attempt(siftcu_tracker_add_region(run->tracker, 1, corners, &err));
    attempt(siftcu_tracker_submit(run->tracker, &first_frame, &err));
    attempt(siftcu_tracker_add_points(run->tracker, crowd, MANY_FEATURES, &err));
    attempt(siftcu_tracker_remove_points(run->tracker, &crowd[0].id, 1, &err));
    attempt(siftcu_tracker_remove_surface(run->tracker, 1, &err));
    attempt(siftcu_tracker_add_target(run->tracker, 0, &first_frame, &err));
    attempt(siftcu_tracker_submit(run->tracker, &second_frame, &err));
    receive_choices(run, 1, 2);
    receive_choices(run, MANY_FEATURES, 1);
}

static void solve(trial *run)
{
    attempt(siftcu_solver_create(&run->solver, run->context, NULL, &err));
    for (const filmed_frame *frame = broken_walk.frames; frame < broken_walk.frames + broken_walk.count; frame++)
        attempt(siftcu_solver_add(run->solver, &frame->tracked, frame->picture, &err));
    int shots;
    attempt(siftcu_solver_solve(run->solver, NULL, NULL, &shots, &err));
    ck_assert_int_eq(shots, 1);
    const siftcu_sparse_model *model;
    attempt(siftcu_solver_choose_views(run->solver, 0, broken_walk.count, &model, &err));
    run->digest = digest_points(digest_shot(siftcu_solver_shot(run->solver, 0)), model->points, model->point_count);
}

/* A frame that finds no memory may be lost, so the results may differ. But the camera is found again. */
static void pose_live(trial *run)
{
    attempt(siftcu_odometer_create(&run->odometer, run->context, NULL, &err));
    const siftcu_odometry *odometry = NULL;
    for (const filmed_frame *frame = broken_walk.frames; frame < broken_walk.frames + broken_walk.count; frame++) {
        siftcu_error err;
        const siftcu_status status =
            siftcu_odometer_add(run->odometer, &frame->tracked, frame->picture, &odometry, &err);
        if (failed(run, status, &err, "a live frame") && run->gives_up)
            return;
    }
    require(!odometry || (odometry->is_posed && odometry->has_depth), "lost after allocation %d", failing_allocation);
}

static void stabilise(trial *run)
{
    siftcu_stabiliser_params params = SIFTCU_STABILISER_DEFAULTS;
    params.look_ahead = 0.2;
    attempt(siftcu_stabiliser_create(&run->stabiliser, &params, &err));
    for (int i = 0; i < broken_walk.count; i++) {
        const filmed_frame *frame = &broken_walk.frames[i];
        attempt(siftcu_stabiliser_add(run->stabiliser, &frame->tracked, frame->picture, i / 30.0, &err));
        for (const siftcu_steady_frame *steady; (steady = siftcu_stabiliser_next(run->stabiliser));)
            digest(run, &steady->mesh, sizeof steady->mesh);
    }
}

/* The second picture is the larger. Every vertex is at the top left pixel. */
static void warp(trial *run)
{
    static uint8_t result[WIDTH * HEIGHT];
    attempt(siftcu_warper_create(&run->warper, run->context, &err));
    const siftcu_image images[] = {small_frame, first_frame};
    for (const siftcu_image *image = images; image < images + COUNT_OF(images); image++) {
        const siftcu_mesh mesh = {.picture = {image->width, image->height}};
        const siftcu_warp_plane plane = {image->pixels,           result,        .width = image->width,
                                         .height = image->height, .channels = 1, .bits = 8};
        attempt(siftcu_warper_submit(run->warper, &mesh, &plane, 1, NULL, &err));
        require_ok(siftcu_warper_wait(run->warper, &err));
        ck_assert_int_eq(result[image->width * image->height - 1], *(const uint8_t *)image->pixels);
    }
}

static use *const uses[] = {allocate, extract, keep,  match,     recognise, fit, verify,
                            track,    follow,  solve, pose_live, stabilise, warp};

static void use_new_context(trial *run, use *work)
{
    const siftcu_context_params params = {sizeof params, on_cuda() ? SIFTCU_BACKEND_CUDA : SIFTCU_BACKEND_CPU, 0, 3};
    attempt(siftcu_context_create(&run->context, &params, &err));
    work(run);
}

static trial run_trial(use *work, int failing, bool gives_up)
{
    allocations = 0;
    failing_allocation = failing;
    failed_function = NULL;
    trial run = {.gives_up = gives_up};
    use_new_context(&run, work);
    siftcu_warper_destroy(run.warper);
    siftcu_stabiliser_destroy(run.stabiliser);
    siftcu_odometer_destroy(run.odometer);
    siftcu_solver_destroy(run.solver);
    siftcu_tracker_destroy(run.tracker);
    siftcu_matcher_destroy(run.matcher);
    siftcu_fitter_destroy(run.fitter);
    siftcu_places_destroy(run.places);
    siftcu_gallery_destroy(run.gallery);
    siftcu_extractor_destroy(run.extractor);
    for (int i = 0; i < KEPT; i++)
        siftcu_release(run.kept[i]);
    for (siftcu_memory memory = SIFTCU_MEMORY_HOST; memory <= SIFTCU_MEMORY_DEVICE; memory++)
        siftcu_free(run.context, memory, run.blocks[memory]);
    siftcu_context_destroy(run.context);
    require(run.failures == (failing > 0), "the failure of allocation %d, %s, went unreported", failing,
            failed_function);
    require(!ledger_count(), "%d leaks after allocation %d failed", ledger_count(), failing);
    return run;
}

static void make_frames(void)
{
    first_frame = picture_image(texture_picture(WIDTH, HEIGHT, 1));
    second_frame = picture_image(moved_texture(WIDTH, HEIGHT, 1, (motion){0.0f, 1.0f, {1.0f, 1.0f}}));
    small_frame = picture_image(texture_picture(WIDTH / 2, HEIGHT / 2, 2));
    broken_walk =
        film_take((take){hall, sideways, 17, pinhole(450, 0), .points = 60, .blank = {7, 8}, .loses_tracks = true});
}

static void sweep(use *work, bool gives_up)
{
    make_frames();
    const uint64_t wanted = run_trial(work, 0, false).digest;
    const int count = allocations;
    ck_assert_int_gt(count, 2);
    for (int failing = 1; failing <= count; failing++) {
        const uint64_t got = run_trial(work, failing, gives_up).digest;
        require(gives_up || got == wanted, "other results after allocation %d, %s, failed", failing, failed_function);
    }
}

START_TEST(a_failed_call_can_be_made_again)
{
    sweep(uses[_i], false);
}
END_TEST

START_TEST(all_can_be_destroyed_after_a_failed_call)
{
    sweep(uses[_i], true);
}
END_TEST

typedef struct reception {
    int frames;
    int64_t tracks;
} reception;

/* Only the second frame goes on from the one before. The others' tracks are all new, and take the next ids. */
static void receive_around_a_restart(trial *run, reception *so_far)
{
    const siftcu_tracked_frame *frame;
    require_ok(siftcu_tracker_receive(run->tracker, &frame, &err));
    const bool goes_on = so_far->frames++ == 1;
    ck_assert_int_eq(frame->status, goes_on ? SIFTCU_MOTION_OK : SIFTCU_MOTION_FIRST);
    ck_assert_int_gt(frame->count, 0);
    if (!goes_on)
        ck_assert_int_eq(frame->points[0].track, so_far->tracks);
    so_far->tracks += frame->count - frame->matched;
}

/* Tracks two frames, offers one of another size, and goes on without it if there is no memory for it. */
static void track_past_a_refusal(trial *run, int frames_in_flight)
{
    start_tracker(run, frames_in_flight);
    if (!run->tracker)
        return;
    reception so_far = {0};
    for (int sent = 0; sent < 2; sent++) {
        attempt(siftcu_tracker_submit(run->tracker, sent ? &second_frame : &first_frame, &err));
        if (frames_in_flight == 1)
            receive_around_a_restart(run, &so_far);
    }
    siftcu_error refusal;
    if (failed(run, siftcu_tracker_submit(run->tracker, &small_frame, &refusal), &refusal, "the change of size"))
        submit_frame(run->tracker, second_frame);
    while (so_far.frames < 3)
        receive_around_a_restart(run, &so_far);
}

static void refuse_with_one_in_flight(trial *run)
{
    track_past_a_refusal(run, 1);
}

static void refuse_with_three_in_flight(trial *run)
{
    track_past_a_refusal(run, 3);
}

START_TEST(tracks_restart_right_after_a_frame_that_found_no_memory)
{
    sweep(_i ? refuse_with_three_in_flight : refuse_with_one_in_flight, false);
}
END_TEST

static void track_one_frame(trial *run)
{
    start_tracker(run, 2);
    attempt(siftcu_tracker_submit(run->tracker, &small_frame, &err));
    receive(run, SIFTCU_MOTION_FIRST, false);
}

START_TEST(cycles_of_create_and_destroy_leave_nothing)
{
    make_frames();
    const uint64_t wanted = run_trial(track_one_frame, 0, false).digest;
    for (int cycle = 1; cycle < CYCLES; cycle++)
        require(run_trial(track_one_frame, 0, false).digest == wanted, "other results in cycle %d", cycle);
}
END_TEST

static size_t bytes_to_match(int count)
{
    siftcu_features set = SIFTCU_FEATURES_DEFAULTS;
    set.descriptors = noise_picture(SIFTCU_DESCRIPTOR_BYTES, count, 0, 90, 1).pixels;
    set.count = count;
    test_context();
    const size_t before = buffer_bytes;
    ck_assert_int_eq(match_once(set, set)[count - 1].index, count - 1);
    return buffer_bytes - before;
}

START_TEST(a_matchers_memory_grows_with_its_sets_not_with_their_product)
{
    const size_t small = bytes_to_match(5000), large = bytes_to_match(50000);
    require(small < large && large <= 12 * small, "%zu bytes, and %zu for ten times as many", small, large);
}
END_TEST

int main(void)
{
    begin_suite("faults");
    add_test(ON_BOTH, a_failed_call_can_be_made_again, COUNT_OF(uses));
    add_test(ON_BOTH, all_can_be_destroyed_after_a_failed_call, COUNT_OF(uses));
    add_test(ON_BOTH, tracks_restart_right_after_a_frame_that_found_no_memory, 2);
    add_test(ON_BOTH, cycles_of_create_and_destroy_leave_nothing, 1);
    begin_suite("huge-sets");
    add_test(ON_BOTH, a_matchers_memory_grows_with_its_sets_not_with_their_product, 1);
    return run_suites();
}
