#include "tests/library/solves.h"

static void end_solver(void *solver)
{
    siftcu_solver_destroy(solver);
}

siftcu_solver *new_solver(siftcu_context *context, siftcu_path_params params)
{
    siftcu_solver *solver;
    require_ok(siftcu_solver_create(&solver, context, &params, &err));
    scratch_defer(end_solver, solver);
    return solver;
}

void add_frames(siftcu_solver *solver, const footage *film, frame_range range)
{
    for (int i = range.first; i < range.end; i++)
        require_ok(siftcu_solver_add(solver, &film->frames[i].tracked, film->frames[i].picture, &err));
}

static void require_sound_shot(const siftcu_shot *shot)
{
    const bool moves = shot->kind == SIFTCU_SHOT_MOVING;
    require(shot->frame_count > 0 && (moves || !shot->point_count), "a shot of kind %d has %d frames and %d points",
            shot->kind, shot->frame_count, shot->point_count);
    for (int i = 0; i < shot->frame_count; i++) {
        const siftcu_posed_frame *posed = &shot->frames[i];
        require(!i || posed->frame > posed[-1].frame, "frame %d is out of order", i);
        require(fabs(siftcu_determinant_3x3(posed->pose.rotation) - 1) < 1e-9, "frame %d has no rotation", i);
        require(moves || siftcu_length(posed->pose.centre) == 0, "frame %d has left the tripod", i);
        require(shot->zooms || posed->pose.zoom == 1, "frame %d zooms by %g", i, posed->pose.zoom);
        require(posed->inliers > 0 && posed->error >= 0, "frame %d has %d inliers", i, posed->inliers);
    }
    for (int i = 0; i < shot->point_count; i++) {
        const siftcu_scene_point *point = &shot->points[i];
        require(!i || point->track > point[-1].track, "point %d is out of order", i);
        require(isfinite(siftcu_length(point->position) + point->error), "point %d is not finite", i);
    }
}

const siftcu_shot *solve_into(siftcu_solver *solver, int shots)
{
    int count;
    require_ok(siftcu_solver_solve(solver, NULL, NULL, &count, &err));
    require(count == shots, "%d shots, not %d", count, shots);
    for (int i = 0; i < shots; i++) {
        const siftcu_shot *shot = siftcu_solver_shot(solver, i);
        require_sound_shot(shot);
        require(!i || shot->frame_count <= siftcu_solver_shot(solver, i - 1)->frame_count, "shot %d is too long", i);
    }
    ck_assert_ptr_null(siftcu_solver_shot(solver, shots));
    return siftcu_solver_shot(solver, 0);
}

siftcu_solver *solved(const footage *film, const siftcu_lens *lens, int shots)
{
    siftcu_solver *solver = new_solver(test_context(), with_lens(lens));
    add_frames(solver, film, (frame_range){0, film->count});
    solve_into(solver, shots);
    return solver;
}
