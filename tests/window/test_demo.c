/* The demo's stated motion against its pixels, measured by patch alignment and so independent of SIFT. */
#include <math.h>
#include <string.h>

#include "demo/artwork.h"
#include "demo/flight.h"
#include "demo/texture.h"
#include "tests/window/suites.h"

enum { PIXELS = DEMO_WIDTH * DEMO_HEIGHT, RADIUS = 12, MARGIN = 24, SPACING = 24, PAIRS = 12 };

static demo_scene *scene;
static uint8_t first[PIXELS * 3 / 2], second[PIXELS * 3 / 2];

static void create_scene(void)
{
    scene = demo_scene_create(DEMO_FLAT);
    ck_assert_ptr_nonnull(scene);
}

static void destroy_scene(void)
{
    demo_scene_destroy(scene);
}

static void draw(int frame, uint8_t *out)
{
    demo_scene_draw(scene, frame, (uint8_t *[]){out, out + PIXELS, out + PIXELS * 5 / 4},
                    (int[]){DEMO_WIDTH, DEMO_WIDTH / 2, DEMO_WIDTH / 2});
}

static double catmull_rom(double distance)
{
    const double d = fabs(distance);
    return d < 1 ? (1.5 * d - 2.5) * d * d + 1 : ((2.5 - 0.5 * d) * d - 4) * d + 2;
}

/* Bilinear sampling would blur one frame of the pair, which looks like motion at a patch's edge. */
static double luma_at(const uint8_t *luma, siftcu_vec2 p)
{
    double sum = 0;
    for (int y = (int)p.y - 1; y <= (int)p.y + 2; y++)
        for (int x = (int)p.x - 1; x <= (int)p.x + 2; x++)
            sum += catmull_rom(x - p.x) * catmull_rom(y - p.y) * luma[y * DEMO_WIDTH + x];
    return sum;
}

static bool patch_is_on(demo_layer layer, int frame, siftcu_vec2 centre)
{
    const int reach = RADIUS + 4;
    for (int dy = -reach; dy <= reach; dy += 2)
        for (int dx = -reach; dx <= reach; dx += 2) {
            const double x = centre.x + dx, y = centre.y + dy;
            if (x < 0 || y < 0 || x >= DEMO_WIDTH || y >= DEMO_HEIGHT ||
                demo_scene_layer_at(scene, frame, x, y) != layer)
                return false;
        }
    return true;
}

static double taper(int offset)
{
    return cos(M_PI_2 * offset / (RADIUS + 1));
}

/* How far the patch really is from where the motion puts it, by one step of Lucas and Kanade's method. NaN if it has
 * too little texture to tell. */
static double misplacement(const siftcu_mat3 *motion, int centre_x, int centre_y)
{
    double xx = 0, xy = 0, yy = 0, xt = 0, yt = 0;
    for (int y = centre_y - RADIUS; y <= centre_y + RADIUS; y++)
        for (int x = centre_x - RADIUS; x <= centre_x + RADIUS; x++) {
            const uint8_t *p = first + y * DEMO_WIDTH + x;
            const double gx = (p[1] - p[-1]) / 2.0, gy = (p[DEMO_WIDTH] - p[-DEMO_WIDTH]) / 2.0;
            const double change = luma_at(second, siftcu_mat3_project(*motion, (siftcu_vec2){x, y})) - *p;
            const double w = taper(x - centre_x) * taper(y - centre_y);
            xx += w * gx * gx, xy += w * gx * gy, yy += w * gy * gy, xt += w * gx * change, yt += w * gy * change;
        }
    const double determinant = xx * yy - xy * xy;
    return determinant > 2000 * (xx + yy) ? hypot(yy * xt - xy * yt, xx * yt - xy * xt) / determinant : NAN;
}

typedef struct survey {
    int patches, strays; /* a stray is off by more than 0.1 px */
    double mean;
} survey;

static survey survey_layer(demo_layer layer, int frame, const siftcu_mat3 *motion)
{
    survey result = {0};
    for (int y = MARGIN; y <= DEMO_HEIGHT - MARGIN; y += SPACING)
        for (int x = MARGIN; x <= DEMO_WIDTH - MARGIN; x += SPACING) {
            if (!patch_is_on(layer, frame, (siftcu_vec2){x, y}) ||
                !patch_is_on(layer, frame + 1, siftcu_mat3_project(*motion, (siftcu_vec2){x, y})))
                continue;
            const double error = misplacement(motion, x, y);
            if (isnan(error))
                continue;
            result.mean += (error - result.mean) / ++result.patches;
            result.strays += error > 0.1;
        }
    return result;
}

START_TEST(stated_motion_is_true_motion) /* the last pair spans the end of the loop */
{
    const int frame = (_i + 1) * DEMO_FRAMES / PAIRS - 1;
    draw(frame, first);
    draw(frame + 1, second);
    for (demo_layer layer = DEMO_GROUND; layer <= DEMO_BALLOON; layer++) {
        const siftcu_mat3 motion = demo_scene_motion(layer, frame, frame + 1);
        const survey found = survey_layer(layer, frame, &motion);
        ck_assert_int_ge(found.patches, layer == DEMO_GROUND ? 400 : 25);
        ck_assert_msg(found.mean < 0.05 && found.strays <= found.patches / 200,
                      "frame %d, layer %d: %d patches are off by %.4f px on average, and %d stray", frame, layer,
                      found.patches, found.mean, found.strays);
    }
}
END_TEST

START_TEST(a_slightly_wrong_motion_would_show)
{
    draw(0, first);
    draw(1, second);
    siftcu_mat3 motion = demo_scene_motion(DEMO_GROUND, 0, 1);
    motion.m[2] += 0.1 * motion.m[8];
    ck_assert_double_eq_tol(survey_layer(DEMO_GROUND, 0, &motion).mean, 0.1, 0.02);
}
END_TEST

START_TEST(the_path_is_a_smooth_loop)
{
    for (demo_layer layer = DEMO_GROUND; layer <= DEMO_BALLOON; layer++)
        for (int frame = 0; frame < DEMO_FRAMES; frame++) {
            const siftcu_mat3 now = demo_scene_motion(layer, frame, frame + 1);
            const siftcu_mat3 next = demo_scene_motion(layer, frame + 1, frame + 2);
            const siftcu_vec2 a = siftcu_mat3_project(now, (siftcu_vec2){640, 360}),
                              b = siftcu_mat3_project(next, (siftcu_vec2){640, 360});
            ck_assert_double_lt(hypot(a.x - b.x, a.y - b.y), 0.5);
        }
    draw(7, first);
    draw(7 + DEMO_FRAMES, second);
    ck_assert_int_eq(memcmp(first, second, sizeof first), 0);
}
END_TEST

START_TEST(the_view_stays_on_the_coast)
{
    for (int frame = 0; frame < DEMO_FRAMES; frame++) {
        const camera view = camera_at(frame);
        const siftcu_mat3 to_coast = siftcu_mat3_invert(
            camera_view_of_plane(&view, (siftcu_vec3){0, 0, 0}, (siftcu_vec3){1, 0, 0}, (siftcu_vec3){0, -1, 0}));
        for (int y = 0; y <= DEMO_HEIGHT; y += DEMO_HEIGHT)
            for (int x = 0; x <= DEMO_WIDTH; x += DEMO_WIDTH) {
                const siftcu_vec2 at = siftcu_mat3_project(to_coast, (siftcu_vec2){x, y});
                ck_assert_msg(at.x > 2 && at.y > 2 && at.x < COAST_WIDTH - 3 && at.y < COAST_HEIGHT - 3,
                              "frame %d reaches (%.0f, %.0f)", frame, at.x, at.y);
            }
    }
}
END_TEST

Suite *demo_suite(void)
{
    TCase *tests = tcase_create("motion");
    tcase_add_unchecked_fixture(tests, create_scene, destroy_scene);
    tcase_set_timeout(tests, 60);
    tcase_add_loop_test(tests, stated_motion_is_true_motion, 0, PAIRS);
    tcase_add_test(tests, a_slightly_wrong_motion_would_show);
    tcase_add_test(tests, the_path_is_a_smooth_loop);
    tcase_add_test(tests, the_view_stays_on_the_coast);
    Suite *suite = suite_create("demo");
    suite_add_tcase(suite, tests);
    return suite;
}
