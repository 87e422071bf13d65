/* The camera's motion as a tracker measures it on the flat demo, and an odometer on the solid one, against the truth.
 */
#include "demo/texture.h"
#include "tests/library/harness.h"

#include <math.h>

enum { PIXELS = DEMO_WIDTH * DEMO_HEIGHT, CPU_STRETCHES = 5, CPU_STRETCH_FRAMES = 5, POSED_FRAMES = 25 };

#define MAX_CORNER_ERROR 0.1
#define GROUND_TOLERANCE 12 /* 2% of the camera's height */

static const siftcu_tracked_frame *track_frame(siftcu_tracker *tracker, const demo_scene *scene, int frame)
{
    static uint8_t planes[3][PIXELS];
    demo_scene_draw(scene, frame, (uint8_t *[]){planes[0], planes[1], planes[2]},
                    (int[]){DEMO_WIDTH, DEMO_WIDTH, DEMO_WIDTH});
    const siftcu_image image = {
        .size = sizeof image,
        .pixels = planes[0],
        .width = DEMO_WIDTH,
        .height = DEMO_HEIGHT,
        .black = 16,
        .white = 235,
    };
    const siftcu_tracked_frame *tracked = NULL;
    require_ok(siftcu_tracker_submit(tracker, &image, &err));
    require_ok(siftcu_tracker_receive(tracker, &tracked, &err));
    return tracked;
}

static void require_true_motion(const siftcu_tracked_frame *tracked, int frame)
{
    require(tracked->status == SIFTCU_MOTION_OK && tracked->frames_back == 1, "frame %d has status %d", frame,
            (int)tracked->status);
    const siftcu_mat3 truth = demo_scene_motion(DEMO_GROUND, frame - 1, frame);
    siftcu_mat3 measured;
    memcpy(measured.m, tracked->motion.matrix, sizeof measured.m);
    for (int y = 0; y < DEMO_HEIGHT; y += DEMO_HEIGHT - 1)
        for (int x = 0; x < DEMO_WIDTH; x += DEMO_WIDTH - 1) {
            const siftcu_vec2 wanted = siftcu_mat3_project(truth, (siftcu_vec2){x, y}),
                              got = siftcu_mat3_project(measured, (siftcu_vec2){x, y});
            const double error = hypot(got.x - wanted.x, got.y - wanted.y);
            require(error <= MAX_CORNER_ERROR, "frame %d is off by %.3f px at (%d, %d)", frame, error, x, y);
        }
}

static void track_stretches(int stretches, int frames)
{
    demo_scene *scene = demo_scene_create(DEMO_FLAT);
    ck_assert_ptr_nonnull(scene);
    siftcu_tracker *tracker = NULL;
    require_ok(siftcu_tracker_create(&tracker, test_context(), NULL, &err));
    for (int first = 0; first < DEMO_FRAMES; first += DEMO_FRAMES / stretches) {
        siftcu_tracker_restart(tracker);
        track_frame(tracker, scene, first);
        for (int frame = first + 1; frame < first + frames; frame++)
            require_true_motion(track_frame(tracker, scene, frame), frame);
    }
    siftcu_tracker_destroy(tracker);
    demo_scene_destroy(scene);
}

/* The CPU samples the flight, to be quick. */
START_TEST(motion_is_true_at_the_corners)
{
    if (on_cuda())
        track_stretches(1, DEMO_FRAMES);
    else
        track_stretches(CPU_STRETCHES, CPU_STRETCH_FRAMES);
}
END_TEST

static double distance_between(siftcu_vec3 a, siftcu_vec3 b)
{
    return hypot(hypot(a.x - b.x, a.y - b.y), a.z - b.z);
}

/* How high a point is in the demo's world, given a pose in both worlds and the scale between them. */
static double true_height(siftcu_vec3 point, const siftcu_camera_pose *found, const siftcu_camera_pose *truth,
                          double scale)
{
    const siftcu_mat3 turn = siftcu_mat3_multiply(truth->rotation, siftcu_mat3_invert(found->rotation));
    return truth->centre.z +
           scale * (turn.m[6] * (point.x - found->centre.x) + turn.m[7] * (point.y - found->centre.y) +
                    turn.m[8] * (point.z - found->centre.z));
}

/* The frame's own points, kept as a caller would keep them. */
typedef struct kept_points {
    siftcu_scene_point points[SIFTCU_PATH_POINTS];
    siftcu_vec2 pixels[SIFTCU_PATH_POINTS];
    siftcu_seen_points seen;
} kept_points;

static void keep_points(kept_points *kept, const siftcu_odometry *odometry, const siftcu_tracked_frame *tracked)
{
    kept->seen = (siftcu_seen_points){&odometry->lens, kept->points, kept->pixels, 0};
    for (const siftcu_track_point *point = tracked->points; point < tracked->points + tracked->count; point++)
        for (int i = 0; i < odometry->point_count; i++)
            if (odometry->points[i].track == point->track) {
                kept->points[kept->seen.count] = odometry->points[i];
                kept->pixels[kept->seen.count++] = (siftcu_vec2){point->keypoint.x, point->keypoint.y};
                break;
            }
}

/* The ground must be where the true pose says, with things standing on it. */
static void require_true_scene(const siftcu_odometry *odometry, const kept_points *kept, siftcu_vec3 start, int frame)
{
    const siftcu_camera_pose truth = demo_scene_pose(frame), *found = &odometry->posed.pose;
    const double scale =
        distance_between(truth.centre, demo_scene_pose(0).centre) / distance_between(found->centre, start);
    int on_ground = 0, high = 0;
    for (int i = 0; i < kept->seen.count; i++) {
        const double height = true_height(kept->points[i].position, found, &truth, scale);
        on_ground += fabs(height) < GROUND_TOLERANCE;
        high += height > 3 * GROUND_TOLERANCE;
    }
    require(on_ground > kept->seen.count / 2 && high >= 10, "of %d points, %d are on the ground and %d high",
            kept->seen.count, on_ground, high);
}

static void require_same_from_kept_points(const siftcu_odometer *odometer, const siftcu_odometry *odometry,
                                          const kept_points *kept)
{
    siftcu_posed_frame posed = odometry->posed;
    posed.pose.centre.x += 0.1 * SIFTCU_SCENE_DEPTH;
    ck_assert(siftcu_refit_pose(&kept->seen, &posed));
    ck_assert_double_lt(distance_between(posed.pose.centre, odometry->posed.pose.centre), 0.002 * SIFTCU_SCENE_DEPTH);

    const siftcu_vec2 in_woods = {900, 620};
    siftcu_scene_spot live, again;
    ck_assert(siftcu_odometer_locate(odometer, in_woods, &live));
    ck_assert(siftcu_locate_pixel(&kept->seen, &odometry->posed.pose, in_woods, &again));
    ck_assert_double_lt(distance_between(live.position, again.position), 0.01 * SIFTCU_SCENE_DEPTH);

    siftcu_seen_points too_few = kept->seen;
    too_few.count = 3;
    ck_assert(!siftcu_refit_pose(&too_few, &posed) && !siftcu_refit_pose(NULL, &posed));
    ck_assert(!siftcu_locate_pixel(&kept->seen, &posed.pose, (siftcu_vec2){-1000, 0}, &again));
}

START_TEST(the_solid_scene_bears_out_its_poses)
{
    demo_scene *scene = demo_scene_create(DEMO_SOLID);
    ck_assert_ptr_nonnull(scene);
    const siftcu_lens lens = demo_scene_lens();
    siftcu_path_params params = SIFTCU_PATH_DEFAULTS;
    params.lens = &lens;
    siftcu_extractor_params extraction = SIFTCU_EXTRACTOR_DEFAULTS;
    extraction.max_features = SIFTCU_PATH_POINTS;
    siftcu_tracker_params tracking = SIFTCU_TRACKER_DEFAULTS;
    tracking.extraction = &extraction;
    siftcu_tracker *tracker = NULL;
    siftcu_odometer *odometer = NULL;
    require_ok(siftcu_tracker_create(&tracker, test_context(), &tracking, &err));
    require_ok(siftcu_odometer_create(&odometer, test_context(), &params, &err));

    siftcu_vec3 start = {0};
    for (int frame = 0;; frame++) {
        const siftcu_tracked_frame *tracked = track_frame(tracker, scene, frame);
        const siftcu_odometry *odometry = NULL;
        require_ok(siftcu_odometer_add(odometer, tracked, lens.picture, &odometry, &err));
        require(odometry->is_posed && frame < 2 * POSED_FRAMES, "frame %d has no pose, or no points came", frame);
        if (frame == 0)
            start = odometry->posed.pose.centre;
        if (frame < POSED_FRAMES || odometry->point_count == 0)
            continue;
        static kept_points kept;
        keep_points(&kept, odometry, tracked);
        require_true_scene(odometry, &kept, start, frame);
        require_same_from_kept_points(odometer, odometry, &kept);
        break;
    }
    siftcu_odometer_destroy(odometer);
    siftcu_tracker_destroy(tracker);
    demo_scene_destroy(scene);
}
END_TEST

int main(void)
{
    begin_suite("demo");
    add_test(ON_BOTH, motion_is_true_at_the_corners, 1);
    add_test(ON_BOTH, the_solid_scene_bears_out_its_poses, 1);
    return run_suites();
}
