#include "tests/library/handheld.h"

#include "core/geometry/matrix.h"
#include "tests/support/random.h"

#include <stdlib.h>

enum { LAST = SIFTCU_MESH_SIDE - 1, WALL_POINTS = 150, POINTS = 3 * WALL_POINTS, SPACING = 40, ROWS = 9 };

static const siftcu_size picture_size = {HANDHELD_WIDTH, HANDHELD_HEIGHT};
static const siftcu_vec2 middle = {HANDHELD_WIDTH / 2.0, HANDHELD_HEIGHT / 2.0};

static double jitter(int64_t number, int kind)
{
    uint32_t seed = siftcu_hash((uint32_t)number * 16 + kind);
    return random_between(&seed, -1, 1);
}

static bool is_in(frame_span span, int frame)
{
    return frame >= span.first && frame < span.end;
}

int handheld_steps(const handheld *camera, int frame)
{
    return camera->drops_frames ? frame + frame / 12 : frame;
}

static double panned(const handheld *camera, int frame)
{
    const frame_span span = camera->panning;
    return camera->pan *
           (span.end ? siftcu_clamp(frame, span.first, span.end) - span.first : handheld_steps(camera, frame));
}

static siftcu_mat3 from_wall(const handheld *camera, int frame)
{
    const double shake = camera->shake, turn = shake * jitter(frame, 0) / middle.x;
    return siftcu_similarity(cos(turn), sin(turn), middle.x + panned(camera, frame), middle.y,
                             middle.x + shake * jitter(frame, 1), middle.y + shake * jitter(frame, 2));
}

siftcu_vec2 handheld_project(const handheld *camera, int frame, siftcu_vec2 wall)
{
    siftcu_vec2 seen = siftcu_mat3_project(from_wall(camera, frame), wall);
    const double row = seen.y / middle.y - 1;
    seen.x += camera->wobble * row * (jitter(frame, 3) + row * jitter(frame, 4));
    seen.y += camera->wobble * row * jitter(frame, 5);
    return seen;
}

static siftcu_track_point make_point(int64_t track, siftcu_vec2 at, bool background)
{
    return (siftcu_track_point){
        .track = track, .keypoint = {.x = (float)at.x, .y = (float)at.y}, .background = background};
}

static int by_track(const void *a, const void *b)
{
    const int64_t first = ((const siftcu_track_point *)a)->track, second = ((const siftcu_track_point *)b)->track;
    return (first > second) - (first < second);
}

static int list_points(siftcu_track_point *points, const handheld *camera, int frame)
{
    const int first = ROWS * (int)(panned(camera, frame) / SPACING);
    int count = 0;
    for (int spot = first; spot < first + WALL_POINTS; spot++) {
        const int column = spot / ROWS, life = camera->lifetime ? (frame + spot) / camera->lifetime : 0;
        siftcu_vec2 at =
            handheld_project(camera, frame, (siftcu_vec2){SPACING * column, SPACING * (spot % ROWS + 0.5)});
        at.x += camera->noise * jitter(1000 * frame + spot, 6);
        at.y += camera->noise * jitter(1000 * frame + spot, 7);
        points[count++] = make_point(POINTS + spot + 10000L * life, at, true);
    }
    for (int i = 0; camera->has_subject && count < POINTS; i++) {
        const siftcu_vec2 at = {middle.x + 100 * jitter(i, 8) + 9 * jitter(frame, 9), middle.y + 150 * jitter(i, 10)};
        points[count++] = make_point(i, at, false);
    }
    qsort(points, count, sizeof *points, by_track);
    return count;
}

static siftcu_tracked_frame track_frame(siftcu_track_point *points, const handheld *camera, int frame)
{
    siftcu_tracked_frame tracked = {.points = points, .status = SIFTCU_MOTION_LOST};
    if (is_in(camera->blank, frame))
        return tracked;
    tracked.count = list_points(points, camera, frame);
    if (frame == 0 || frame == camera->cut) {
        tracked.status = frame ? SIFTCU_MOTION_CUT : SIFTCU_MOTION_FIRST;
    } else if (!is_in(camera->lost, frame)) {
        const int from = frame == camera->blank.end ? camera->blank.first - 1 : frame - 1;
        const siftcu_mat3 step =
            siftcu_mat3_multiply(from_wall(camera, frame), siftcu_mat3_invert(from_wall(camera, from)));
        tracked.status = SIFTCU_MOTION_OK;
        tracked.motion.found = true;
        memcpy(tracked.motion.matrix, step.m, sizeof step.m);
        tracked.motion.matrix[2] += camera->noise / 4; /* which a chain of motions would add up */
    }
    return tracked;
}

static void end_stabiliser(void *stabiliser)
{
    siftcu_stabiliser_destroy(stabiliser);
}

siftcu_stabiliser *new_stabiliser(siftcu_stabiliser_params params)
{
    siftcu_stabiliser *stabiliser;
    require_ok(siftcu_stabiliser_create(&stabiliser, &params, &err));
    scratch_defer(end_stabiliser, stabiliser);
    return stabiliser;
}

static double time_of(const handheld *camera, int frame)
{
    const int lateness = camera->jumbles_times && frame > 0 && frame < 5 ? 5 - frame - frame % 2 : 0;
    const double time = (handheld_steps(camera, frame) + lateness) / 30.0;
    return camera->rounds_times ? round(100 * time) / 100 : time;
}

static void require_within_crop(const siftcu_steady_frame *steady, double keep)
{
    const float(*v)[SIFTCU_MESH_SIDE][2] = steady->mesh.vertices;
    double area = 0;
    for (int row = 0; row <= LAST; row++)
        for (int column = 0; column <= LAST; column++) {
            const float *a = v[row][column];
            require(a[0] >= 0 && a[0] <= HANDHELD_WIDTH - 1 && a[1] >= 0 && a[1] <= HANDHELD_HEIGHT - 1,
                    "frame %d shows (%g, %g)", (int)steady->frame, a[0], a[1]);
            if (row == LAST || column == LAST)
                continue;
            const float *b = v[row][column + 1], *c = v[row + 1][column + 1], *d = v[row + 1][column];
            area += ((c[0] - a[0]) * (d[1] - b[1]) - (c[1] - a[1]) * (d[0] - b[0])) / 2;
        }
    area /= (HANDHELD_WIDTH - 1) * (HANDHELD_HEIGHT - 1);
    require(steady->kept >= keep && fabs(area - steady->kept) < 1e-5, "frame %d keeps %g, and says %g",
            (int)steady->frame, area, steady->kept);
}

const siftcu_steady_frame *stabilise_handheld(const handheld *camera, siftcu_stabiliser_params params)
{
    siftcu_stabiliser *stabiliser = new_stabiliser(params);
    siftcu_steady_frame *results = scratch_alloc(camera->frames, sizeof *results);
    int given = 0;
    for (int frame = 0; frame <= camera->frames; frame++) {
        siftcu_track_point points[POINTS];
        const siftcu_tracked_frame tracked = track_frame(points, camera, frame);
        if (frame < camera->frames)
            require_ok(siftcu_stabiliser_add(stabiliser, &tracked, picture_size, time_of(camera, frame), &err));
        else
            siftcu_stabiliser_flush(stabiliser);
        for (const siftcu_steady_frame *steady; (steady = siftcu_stabiliser_next(stabiliser)); given++) {
            require(steady->frame == given && steady->time == time_of(camera, given), "frame %d is out of turn", given);
            require(steady->starts_shot == (given == 0 || given == camera->cut), "frame %d and its shot", given);
            require_within_crop(steady, params.keep);
            results[given] = *steady;
        }
        require(given >= siftcu_min(frame + 1, camera->frames) ||
                    (time_of(camera, frame) - time_of(camera, given) < params.look_ahead &&
                     frame - given < SIFTCU_MAX_LOOK_AHEAD),
                "frame %d still waits at frame %d", given, frame);
    }
    ck_assert_int_eq(given, camera->frames);
    return results;
}

double mesh_source(const siftcu_mesh *mesh, int axis, double x, double y)
{
    const double across = x * LAST / fmax(mesh->picture.width - 1, 1),
                 down = y * LAST / fmax(mesh->picture.height - 1, 1);
    const int column = siftcu_clamp((int)across, 0, LAST - 1), row = siftcu_clamp((int)down, 0, LAST - 1);
    const double u = across - column, v = down - row;
    return (1 - v) * ((1 - u) * mesh->vertices[row][column][axis] + u * mesh->vertices[row][column + 1][axis]) +
           v * ((1 - u) * mesh->vertices[row + 1][column][axis] + u * mesh->vertices[row + 1][column + 1][axis]);
}

siftcu_vec2 shown_at(const siftcu_mesh *mesh, siftcu_vec2 original)
{
    siftcu_vec2 shown = original;
    for (int round = 0; round < 20; round++)
        shown = (siftcu_vec2){shown.x + original.x - mesh_source(mesh, 0, shown.x, shown.y),
                              shown.y + original.y - mesh_source(mesh, 1, shown.x, shown.y)};
    return shown;
}
