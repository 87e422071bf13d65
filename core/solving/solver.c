/* Keeps a video's frames, and takes them through each stage of a solve. */
#include "core/backend.h"
#include "core/solving/loops.h"
#include "core/solving/refinement.h"
#include "core/solving/reopening.h"
#include "core/solving/segment.h"
#include "core/solving/sparse_model.h"

#include <stdlib.h>

#define MAX_THREADS 16 /* with more, waking them takes what they gain */
enum { MAX_TRACKS = 1 << 28 };

/* How much of a solve's time has gone when each stage ends. */
#define MAPPED 0.4
#define CLOSED 0.5
#define REFINED 0.95

/* What a solve makes. Start from zeros. */
typedef struct solution {
    siftcu_pool *pool;
    siftcu_map map;
    int world_end;
    siftcu_world *worlds; /* by id */
    int shot_count;
    siftcu_solved_shot *shots;
    siftcu_model_store sparse;
} solution;

struct siftcu_solver {
    siftcu_context *context;
    siftcu_intake intake;
    int64_t first_track;
    siftcu_buffer views;
    siftcu_footage footage; /* whose last view is still the intake's current one, and so may change */
    solution solved;
};

siftcu_status siftcu_solver_create(siftcu_solver **out, siftcu_context *context, const siftcu_path_params *params,
                                   siftcu_error *err)
{
    SIFTCU_REQUIRE(out, err);
    *out = NULL;
    SIFTCU_REQUIRE(context, err);
    siftcu_intake intake;
    SIFTCU_TRY(siftcu_intake_init(&intake, params, err));
    intake.is_sparing = true;
    SIFTCU_TRY(siftcu_calloc(out, 1, sizeof **out, err));
    **out = (siftcu_solver){.context = context, .intake = intake, .first_track = INT64_MAX};
    return SIFTCU_OK;
}

static void discard_solution(siftcu_solver *solver)
{
    solution *solved = &solver->solved;
    for (int i = 0; i < solved->shot_count; i++)
        siftcu_release_shot(&solved->shots[i]);
    free(solved->shots);
    free(solved->worlds);
    free(solver->footage.posed);
    solver->footage.posed = NULL;
    siftcu_model_store_uninit(&solved->sparse);
    siftcu_map_uninit(&solved->map);
    siftcu_pool_destroy(solved->pool);
    *solved = (solution){0};
}

void siftcu_solver_destroy(siftcu_solver *solver)
{
    if (!solver)
        return;
    discard_solution(solver);
    for (int i = 0; i <= solver->footage.count && solver->footage.views; i++)
        free(solver->footage.views[i].buffer.memory);
    free(solver->views.memory);
    siftcu_intake_uninit(&solver->intake);
    free(solver);
}

/* The view after the last is always there, empty or with room. */
static siftcu_status make_room(siftcu_solver *solver, siftcu_error *err)
{
    siftcu_footage *footage = &solver->footage;
    const bool is_first = !footage->views;
    SIFTCU_TRY(siftcu_extend(&solver->views, (footage->count + 2L) * sizeof *footage->views, err));
    footage->views = solver->views.memory;
    footage->views[footage->count + 1] = (siftcu_view){0};
    if (is_first)
        footage->views[0] = (siftcu_view){0};
    return SIFTCU_OK;
}

siftcu_status siftcu_solver_add(siftcu_solver *solver, const siftcu_tracked_frame *frame, siftcu_size picture,
                                siftcu_error *err)
{
    SIFTCU_REQUIRE(solver, err);
    siftcu_intake *intake = &solver->intake;
    siftcu_footage *footage = &solver->footage;
    discard_solution(solver);
    SIFTCU_TRY(make_room(solver, err));
    SIFTCU_TRY(siftcu_intake_prepare(intake, frame, picture, err));
    if (intake->is_usable) {
        siftcu_view *next = &footage->views[footage->count];
        SIFTCU_TRY(siftcu_view_reserve(next, frame->count, intake->spare.is_keyframe && frame->descriptors, err));
        if (intake->promotes_previous)
            SIFTCU_TRY(siftcu_view_reserve(next - 1, intake->current.count, intake->current.descriptors, err));
    }
    siftcu_intake_commit(intake, frame);
    if (!intake->is_usable)
        return SIFTCU_OK;
    if (footage->count)
        siftcu_view_copy(&footage->views[footage->count - 1], &intake->previous);
    siftcu_view_copy(&footage->views[footage->count++], &intake->current);
    if (frame->points[0].track < solver->first_track)
        solver->first_track = frame->points[0].track;
    return SIFTCU_OK;
}

static bool is_keyframe(const siftcu_footage *footage, int index)
{
    return footage->views[index].is_keyframe || index == footage->count - 1;
}

static siftcu_status prepare_map(siftcu_solver *solver, siftcu_error *err)
{
    solution *solved = &solver->solved;
    siftcu_footage *footage = &solver->footage;
    const int64_t tracks = footage->count ? solver->intake.next_track - solver->first_track : 0;
    if (tracks > MAX_TRACKS)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_LIMIT, "there are more than %d tracks", MAX_TRACKS);
    int keyframes = 0;
    for (int i = 0; i < footage->count; i++)
        keyframes += is_keyframe(footage, i);
    const int threads = siftcu_count_threads(solver->context);
    SIFTCU_TRY(siftcu_pool_create(&solved->pool, siftcu_min(threads, MAX_THREADS), err));
    SIFTCU_TRY(siftcu_map_init(&solved->map, keyframes, (int)tracks, solved->pool, err));
    SIFTCU_TRY(siftcu_calloc(&solved->worlds, keyframes + 1, sizeof *solved->worlds, err));
    SIFTCU_TRY(siftcu_calloc(&solved->shots, keyframes + 1, sizeof *solved->shots, err));
    SIFTCU_TRY(siftcu_calloc(&footage->posed, footage->count + 1, sizeof *footage->posed, err));
    for (int i = 0; i < footage->count; i++)
        if (is_keyframe(footage, i))
            siftcu_map_borrow_view(&solved->map, &footage->views[i]);
    return SIFTCU_OK;
}

/* A keyframe by itself is no world. */
static siftcu_status map_segments(siftcu_solver *solver, siftcu_task_progress progress, siftcu_error *err)
{
    solution *solved = &solver->solved;
    solved->world_end = SIFTCU_NO_WORLD + 1;
    for (int first = 0; first < solved->map.end_view;) {
        siftcu_world *world = &solved->worlds[solved->world_end];
        *world = (siftcu_world){.id = solved->world_end};
        SIFTCU_TRY(siftcu_map_segment(&solved->map, world, first, &solver->intake, progress, err));
        if (world->view_count > 1) {
            SIFTCU_TRY(siftcu_retrace_start(&solved->map, world, err));
            SIFTCU_TRY(siftcu_place_all_points(&solved->map, world, err));
            solved->world_end++;
        } else {
            siftcu_map_view(&solved->map, first)->world = SIFTCU_NO_WORLD;
        }
        first = world->end_view;
    }
    return SIFTCU_OK;
}

static siftcu_status refine_worlds(solution *solved, siftcu_task_progress progress, siftcu_error *err)
{
    int done = 0;
    solved->map.bundle.meter = progress.meter;
    for (siftcu_world *world = solved->worlds; world < solved->worlds + solved->world_end; world++) {
        if (!world->view_count)
            continue;
        solved->map.admits_foreground = false;
        SIFTCU_TRY(siftcu_refine_world(&solved->map, world, err));
        solved->map.admits_foreground = siftcu_may_move(world);
        SIFTCU_TRY(siftcu_place_all_points(&solved->map, world, err));
        SIFTCU_TRY(siftcu_level_world(&solved->map, world, err));
        done += world->view_count;
        SIFTCU_TRY(siftcu_tell_progress(progress, done, solved->map.end_view, err));
    }
    solved->map.bundle.meter = NULL;
    return SIFTCU_OK;
}

static int compare_shots(const void *first, const void *second)
{
    const siftcu_solved_shot *a = first, *b = second;
    return a->shot.frame_count != b->shot.frame_count ? b->shot.frame_count - a->shot.frame_count
                                                      : a->world->id - b->world->id;
}

static siftcu_status describe_shots(siftcu_solver *solver, siftcu_error *err)
{
    solution *solved = &solver->solved;
    siftcu_pose_footage(&solver->footage, &solved->map, solved->worlds);
    for (const siftcu_world *world = solved->worlds; world < solved->worlds + solved->world_end; world++) {
        if (!world->view_count)
            continue;
        siftcu_solved_shot *shot = &solved->shots[solved->shot_count++];
        shot->world = world;
        SIFTCU_TRY(siftcu_describe_shot(shot, &solver->footage, &solved->map, &solver->intake, err));
        if (shot->shot.frame_count < 2)
            siftcu_release_shot(&solved->shots[--solved->shot_count]);
    }
    qsort(solved->shots, solved->shot_count, sizeof *solved->shots, compare_shots);
    return SIFTCU_OK;
}

static siftcu_status solve(siftcu_solver *solver, siftcu_progress_meter *meter, siftcu_error *err)
{
    solution *solved = &solver->solved;
    SIFTCU_TRY(prepare_map(solver, err));
    SIFTCU_TRY(map_segments(solver, (siftcu_task_progress){meter, 0, MAPPED}, err));
    SIFTCU_TRY(siftcu_close_loops(&solved->map, solved->worlds, solver->context,
                                  (siftcu_task_progress){meter, MAPPED, CLOSED}, err));
    SIFTCU_TRY(refine_worlds(solved, (siftcu_task_progress){meter, CLOSED, REFINED}, err));
    return describe_shots(solver, err);
}

siftcu_status siftcu_solver_solve(siftcu_solver *solver, siftcu_progress *progress, void *user, int *shots,
                                  siftcu_error *err)
{
    SIFTCU_REQUIRE(shots, err);
    *shots = 0;
    SIFTCU_REQUIRE(solver, err);
    discard_solution(solver);
    const siftcu_status status = solve(solver, &(siftcu_progress_meter){progress, user, 0}, err);
    if (status != SIFTCU_OK)
        discard_solution(solver);
    *shots = solver->solved.shot_count;
    return status;
}

const siftcu_shot *siftcu_solver_shot(const siftcu_solver *solver, int shot)
{
    return solver && shot >= 0 && shot < solver->solved.shot_count ? &solver->solved.shots[shot].shot : NULL;
}

siftcu_status siftcu_solver_choose_views(siftcu_solver *solver, int shot, int views, const siftcu_sparse_model **model,
                                         siftcu_error *err)
{
    SIFTCU_REQUIRE(model, err);
    *model = NULL;
    SIFTCU_REQUIRE(solver, err);
    if (!siftcu_solver_shot(solver, shot))
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "there is no shot %d", shot);
    if (views < 1)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "views must be at least 1, not %d", views);
    solution *solved = &solver->solved;
    SIFTCU_TRY(siftcu_make_sparse_model(&solved->sparse, views, &solved->shots[shot], &solver->footage, &solved->map,
                                        &solver->intake, err));
    *model = &solved->sparse.model;
    return SIFTCU_OK;
}
