#include "tests/library/footage.h"

#include "core/geometry/algebra.h"
#include "tests/support/random.h"

#include <stdlib.h>

enum { WIDTH = 640, HEIGHT = 360, USUAL_POINTS = 250 };
enum { MEAN_LIFE = 40, REST = 25 };   /* in frames: of a track, and of its point before it gets another */
enum { STRAYS_ONE_IN = 30 };          /* tracks that wander off their points */
enum { SCAN_ROUNDS = 4, JITTER = 6 }; /* to find when a rolling shutter reads a point, and in a descriptor's bins */

/* In pixels. The last is for each frame. */
#define NOISE 0.15
#define STATED_ERROR 0.2f
#define STRAYING 0.8f

/* A camera sees between these distances, and within these angles of its axis. */
#define NEAREST 0.5
#define FARTHEST 60.0
#define PINHOLE_FIELD (62 * DEGREE)
#define FISHEYE_FIELD (100 * DEGREE)

typedef struct landmark {
    siftcu_vec3 position, velocity;
    float strength;
    uint8_t descriptor[SIFTCU_DESCRIPTOR_BYTES];
    int free_from; /* the frame from which it may get a track */
} landmark;

typedef struct track {
    siftcu_track_point point;
    landmark *on;
    siftcu_vec2 offset, straying; /* from the truth, and that's growth in each frame */
} track;

typedef struct filming {
    take plan;
    footage *film;
    uint32_t seed;
    int time, last_seen;
    int landmark_count, track_count;
    landmark *landmarks; /* the strongest first */
    track *tracks;
} filming;

siftcu_lens pinhole(double focal, double k1)
{
    return (siftcu_lens){{WIDTH, HEIGHT},   SIFTCU_PROJECTION_PINHOLE, focal, focal,
                         (WIDTH - 1) / 2.0, (HEIGHT - 1) / 2.0,        {k1}};
}

siftcu_lens fisheye(double focal, double k1)
{
    siftcu_lens lens = pinhole(focal, k1);
    lens.projection = SIFTCU_PROJECTION_FISHEYE;
    return lens;
}

siftcu_camera_pose pose_of(camera view)
{
    const siftcu_vec3 z = {-sin(view.pan) * cos(view.tilt), cos(view.pan) * cos(view.tilt), sin(view.tilt)},
                      level = {cos(view.pan), sin(view.pan), 0},
                      x = siftcu_along(siftcu_scaled(level, cos(view.roll)), siftcu_cross(z, level), sin(view.roll)),
                      y = siftcu_cross(z, x);
    return (siftcu_camera_pose){{{x.x, y.x, z.x, x.y, y.y, z.y, x.z, y.z, z.z}}, view.centre, exp(view.log_zoom)};
}

static siftcu_vec3 in_camera(const siftcu_camera_pose *pose, siftcu_vec3 point)
{
    return siftcu_rotate_back(&pose->rotation, siftcu_minus(point, pose->centre));
}

static siftcu_vec2 through_pinhole(const double *d, siftcu_vec3 ray)
{
    const double x = ray.x / ray.z, y = ray.y / ray.z, r2 = x * x + y * y, r4 = r2 * r2, r6 = r4 * r2;
    const double radial = (1 + d[0] * r2 + d[1] * r4 + d[4] * r6) / (1 + d[5] * r2 + d[6] * r4 + d[7] * r6);
    return (siftcu_vec2){x * radial + 2 * d[2] * x * y + d[3] * (r2 + 2 * x * x),
                         y * radial + d[2] * (r2 + 2 * y * y) + 2 * d[3] * x * y};
}

static siftcu_vec2 through_fisheye(const double *d, siftcu_vec3 ray)
{
    const double angle = acos(siftcu_unit(ray).z), bearing = atan2(ray.y, ray.x);
    double radius = angle, power = angle;
    for (int i = 0; i < 4; i++) {
        power *= angle * angle;
        radius += d[i] * power;
    }
    return (siftcu_vec2){radius * cos(bearing), radius * sin(bearing)};
}

siftcu_vec2 true_projection(const siftcu_lens *lens, const siftcu_camera_pose *pose, siftcu_vec3 point)
{
    const siftcu_vec3 ray = in_camera(pose, point);
    const siftcu_vec2 at = lens->projection == SIFTCU_PROJECTION_FISHEYE ? through_fisheye(lens->distortion, ray)
                                                                         : through_pinhole(lens->distortion, ray);
    return (siftcu_vec2){lens->cx + pose->zoom * lens->fx * at.x, lens->cy + pose->zoom * lens->fy * at.y};
}

/* ---- The scene ---- */

static siftcu_vec3 point_on(const box *shape, uint32_t *seed)
{
    const siftcu_vec3 size = siftcu_minus(shape->high, shape->low);
    const double areas[] = {size.y * size.z, size.x * size.z, size.x * size.y};
    double shares[3], choice = random_between(seed, 0, 1) * (areas[0] + areas[1] + areas[2]);
    for (int axis = 0; axis < 3; axis++) {
        const bool is_across_face = choice >= 0 && choice < areas[axis];
        shares[axis] = is_across_face ? (float)random_below(seed, 2) : random_between(seed, 0, 1);
        choice -= areas[axis];
    }
    return siftcu_along(shape->low, (siftcu_vec3){shares[0] * size.x, shares[1] * size.y, shares[2] * size.z}, 1);
}

static int compare_strongest_first(const void *first, const void *second)
{
    const landmark *a = first, *b = second;
    return (a->strength < b->strength) - (a->strength > b->strength);
}

static void build_scene(filming *work)
{
    enum { LARGEST_BIN = 120 }; /* which gives a length of about 512 */
    for (const box *shape = work->plan.scenery; shape->points; shape++)
        work->landmark_count += shape->points;
    landmark *next = work->landmarks = scratch_alloc(work->landmark_count, sizeof *next);
    for (const box *shape = work->plan.scenery; shape->points; shape++) {
        uint32_t layout = siftcu_hash(2 * shape->layout), looks = siftcu_hash(2 * shape->looks + 1);
        for (int i = 0; i < shape->points; i++, next++) {
            *next = (landmark){point_on(shape, &layout), shape->velocity, .strength = random_between(&looks, 1, 8)};
            for (int bin = 0; bin < SIFTCU_DESCRIPTOR_BYTES; bin++)
                next->descriptor[bin] = (uint8_t)(LARGEST_BIN * powf(random_between(&looks, 0, 1), 3));
        }
    }
    qsort(work->landmarks, work->landmark_count, sizeof *next, compare_strongest_first);
}

static siftcu_vec3 position_at(const landmark *mark, double time)
{
    return siftcu_along(mark->position, mark->velocity, time);
}

/* `pose` is that of the picture's middle. */
static bool sight(const filming *work, siftcu_camera_pose pose, const landmark *mark, siftcu_vec2 *pixel)
{
    const take *plan = &work->plan;
    const siftcu_size picture = plan->lens.picture;
    const siftcu_vec3 position = position_at(mark, work->time), ray = in_camera(&pose, position);
    const double distance = siftcu_length(ray),
                 least = plan->lens.projection == SIFTCU_PROJECTION_FISHEYE ? cos(FISHEYE_FIELD) : cos(PINHOLE_FIELD);
    if (distance < NEAREST || distance > FARTHEST || ray.z < least * distance)
        return false;
    *pixel = true_projection(&plan->lens, &pose, position);
    for (int round = 0; round < SCAN_ROUNDS && plan->readout.x + plan->readout.y != 0; round++) {
        const double time = work->time + plan->readout.x * (pixel->x / picture.width - 0.5) +
                            plan->readout.y * (pixel->y / picture.height - 0.5);
        pose = pose_of(plan->path(time));
        *pixel = true_projection(&plan->lens, &pose, position_at(mark, time));
    }
    return pixel->x > 0 && pixel->y > 0 && pixel->x < picture.width - 1 && pixel->y < picture.height - 1;
}

/* ---- Tracks ---- */

/* Near enough to Gaussian. */
static double noise(filming *work)
{
    double sum = 0;
    for (int i = 0; i < 3; i++)
        sum += random_between(&work->seed, -1, 1);
    return NOISE * sum;
}

static void measure(filming *work, track *followed, siftcu_vec2 pixel)
{
    followed->point.keypoint.x = (float)(pixel.x + followed->offset.x + noise(work));
    followed->point.keypoint.y = (float)(pixel.y + followed->offset.y + noise(work));
}

static void follow_tracks(filming *work, siftcu_camera_pose pose)
{
    const int count = work->track_count;
    const bool are_lost = work->plan.loses_tracks && work->last_seen < work->time - 1;
    work->track_count = 0;
    for (int i = 0; i < count; i++) {
        track next = work->tracks[i];
        siftcu_track_point *point = &next.point;
        siftcu_vec2 pixel;
        if (are_lost || !random_below(&work->seed, MEAN_LIFE) || !sight(work, pose, next.on, &pixel)) {
            next.on->free_from = are_lost ? 0 : work->time + REST;
            continue;
        }
        point->age += work->time - work->last_seen;
        point->previous_index = i;
        point->previous_x = point->keypoint.x;
        point->previous_y = point->keypoint.y;
        point->background = 1; /* of movers and strays too, as if the tracker had not noticed */
        next.offset.x += next.straying.x - work->plan.slip * (pixel.x + next.offset.x - point->previous_x);
        next.offset.y += next.straying.y;
        measure(work, &next, pixel);
        work->tracks[work->track_count++] = next;
    }
}

static void begin_tracks(filming *work, siftcu_camera_pose pose)
{
    const landmark *end = work->landmarks + work->landmark_count;
    for (landmark *mark = work->landmarks; mark < end && work->track_count < work->plan.points; mark++) {
        siftcu_vec2 pixel;
        if (mark->free_from > work->time || !sight(work, pose, mark, &pixel))
            continue;
        track *next = &work->tracks[work->track_count++];
        *next = (track){{work->film->next_track, {.scale = mark->strength}, .previous_index = -1}, .on = mark};
        work->film->next_track += 1 + work->plan.track_step;
        mark->free_from = INT32_MAX;
        if (!random_below(&work->seed, STRAYS_ONE_IN)) {
            next->straying.x = random_between(&work->seed, -STRAYING, STRAYING);
            next->straying.y = random_between(&work->seed, -STRAYING, STRAYING);
        }
        measure(work, next, pixel);
        next->point.previous_x = next->point.keypoint.x;
        next->point.previous_y = next->point.keypoint.y;
    }
}

/* By least squares over the tracks that go on. */
static siftcu_fit fit_homography(const filming *work, int count)
{
    enum { TERMS = 8 };
    double squares[SIFTCU_TRIANGLE(TERMS)] = {0};
    siftcu_fit fit = {.found = true, .pairs = count, .inliers = count, .matrix[TERMS] = 1};
    for (const track *on = work->tracks; on < work->tracks + count; on++) {
        const double x = on->point.previous_x, y = on->point.previous_y, u = on->point.keypoint.x,
                     v = on->point.keypoint.y;
        const double rows[2][TERMS] = {{x, y, 1, 0, 0, 0, -u * x, -u * y}, {0, 0, 0, x, y, 1, -v * x, -v * y}};
        siftcu_add_square(squares, TERMS, rows[0], 1);
        siftcu_add_square(squares, TERMS, rows[1], 1);
        for (int term = 0; term < TERMS; term++)
            fit.matrix[term] += rows[0][term] * u + rows[1][term] * v;
    }
    siftcu_factorise(squares, TERMS);
    siftcu_solve(squares, TERMS, fit.matrix);
    return fit;
}

static const uint8_t *describe_tracks(filming *work)
{
    uint8_t *descriptors = scratch_alloc(work->track_count + 1, SIFTCU_DESCRIPTOR_BYTES), *next = descriptors;
    for (const track *on = work->tracks; on < work->tracks + work->track_count; on++) {
        uint32_t bits = random_bits(&work->seed);
        for (int bin = 0; bin < SIFTCU_DESCRIPTOR_BYTES; bin++)
            *next++ = on->on->descriptor[bin] + (bits >> bin % 32 & 1) * JITTER;
    }
    return descriptors;
}

static void publish_tracks(filming *work, filmed_frame *frame)
{
    const int count = frame->tracked.count = work->track_count;
    siftcu_track_point *points = scratch_alloc(count + 1, sizeof *points);
    siftcu_vec3 *positions = scratch_alloc(count + 1, sizeof *positions);
    float *errors = scratch_alloc(count + 1, sizeof *errors);
    for (int i = 0; i < count; i++) {
        points[i] = work->tracks[i].point;
        positions[i] = position_at(work->tracks[i].on, work->time);
        errors[i] = STATED_ERROR;
    }
    frame->positions = positions;
    frame->tracked.points = points;
    frame->tracked.errors = errors;
    frame->tracked.descriptors = work->plan.is_undescribed ? NULL : describe_tracks(work);
}

static filmed_frame film_frame(filming *work)
{
    enum { LEAST_PAIRS = 8 };
    filmed_frame frame = {{.status = SIFTCU_MOTION_LOST, .frames_back = work->time - work->last_seen},
                          work->plan.lens.picture,
                          .truth = pose_of(work->plan.path(work->time))};
    if (work->time == 0) {
        frame.tracked.status = work->film->count ? SIFTCU_MOTION_CUT : SIFTCU_MOTION_FIRST;
        frame.tracked.frames_back = work->film->count > 0;
    }
    if (work->time >= work->plan.blank.first && work->time < work->plan.blank.end)
        return frame;
    follow_tracks(work, frame.truth);
    frame.tracked.matched = work->track_count;
    if (work->track_count >= LEAST_PAIRS) {
        frame.tracked.status = SIFTCU_MOTION_OK;
        frame.tracked.motion = fit_homography(work, work->track_count);
    }
    begin_tracks(work, frame.truth);
    publish_tracks(work, &frame);
    work->last_seen = work->time;
    return frame;
}

void film_more(footage *film, take plan)
{
    filming work = {plan, film, .seed = (uint32_t)film->count + 1};
    work.plan.points = plan.points ? plan.points : USUAL_POINTS;
    work.tracks = scratch_alloc(work.plan.points, sizeof *work.tracks);
    build_scene(&work);
    filmed_frame *frames = scratch_alloc(film->count + plan.frames + 1, sizeof *frames);
    for (int i = 0; i < film->count; i++)
        frames[i] = film->frames[i];
    film->frames = frames;
    for (; work.time < plan.frames; work.time++) {
        frames[film->count] = film_frame(&work);
        film->count++;
    }
}

footage film_take(take plan)
{
    footage film = {0};
    film_more(&film, plan);
    return film;
}

siftcu_vec3 true_position(const footage *film, int64_t id)
{
    for (const filmed_frame *frame = film->frames; frame < film->frames + film->count; frame++)
        for (int i = frame->tracked.count - 1; i >= 0 && frame->tracked.points[i].track >= id; i--)
            if (frame->tracked.points[i].track == id)
                return frame->positions[i];
    ck_abort_msg("there is no track %lld", (long long)id);
    return (siftcu_vec3){0, 0, 0};
}
