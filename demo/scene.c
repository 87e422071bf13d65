/* Draws the demo's ground, then the buildings on it, and the balloon over both. */
#include "demo/scene.h"

#include <math.h>
#include <stddef.h>
#include <stdlib.h>

#include "demo/artwork.h"
#include "demo/solids.h"

_Static_assert(DEMO_WIDTH / 2 % SPAN == 0, "rows are drawn in whole spans");

struct demo_scene {
    texture ground, windows, balloon;
    buildings town;
};

/* Scales and turns about the origin, then moves it to (x, y). */
static siftcu_mat3 similarity(double scale, double angle, double x, double y)
{
    const double c = scale * cos(angle), s = scale * sin(angle);
    return (siftcu_mat3){{c, -s, x, s, c, y, 0, 0, 1}};
}

/* From a frame's pixels to the layer's picture. */
static siftcu_mat3 to_texture(demo_layer layer, int frame)
{
    if (layer == DEMO_GROUND) {
        const camera view = camera_at(frame);
        return siftcu_mat3_invert(
            camera_view_of_plane(&view, (siftcu_vec3){0, 0, 0}, (siftcu_vec3){1, 0, 0}, (siftcu_vec3){0, -1, 0}));
    }
    const double t = flight_phase(frame);
    const siftcu_mat3 centred = similarity(1, 0, -640 + 400 * cos(t + 0.5), -350 + 95 * sin(2 * t + 0.6));
    const double scale = 1.28 + 0.1 * sin(t + 2), sway = 0.06 * sin(3 * t);
    return siftcu_mat3_multiply(similarity(scale, sway, BALLOON_WIDTH / 2.0, BALLOON_HEIGHT / 2.0), centred);
}

static bool make_texture(texture *out, int width, int height, void (*paint)(canvas *))
{
    canvas picture = canvas_create(width, height);
    if (!picture.pixels)
        return false;
    paint(&picture);
    const bool made = texture_init(out, &picture);
    free(picture.pixels);
    return made;
}

static bool make_ground(demo_scene *scene)
{
    canvas coast = canvas_create(COAST_WIDTH, COAST_HEIGHT);
    const bool made = coast.pixels && paint_coast(&coast, &scene->town) && texture_init(&scene->ground, &coast);
    free(coast.pixels);
    return made;
}

demo_scene *demo_scene_create(demo_relief relief)
{
    demo_scene *scene = calloc(1, sizeof *scene);
    if (!scene || !make_ground(scene) || !make_texture(&scene->windows, WINDOWS_SIDE, WINDOWS_SIDE, paint_windows) ||
        !make_texture(&scene->balloon, BALLOON_WIDTH, BALLOON_HEIGHT, paint_balloon)) {
        demo_scene_destroy(scene);
        return NULL;
    }
    if (relief == DEMO_FLAT)
        scene->town.count = 0;
    return scene;
}

void demo_scene_destroy(demo_scene *scene)
{
    if (!scene)
        return;
    free(scene->ground.planes);
    free(scene->windows.planes);
    free(scene->balloon.planes);
    free(scene);
}

static void draw_ground(const texture *ground, siftcu_mat3 mapping, plane out)
{
    for (int y = 0; y < out.height; y++)
        texture_sample_row(ground, out.channel, &mapping, 0, y, out.width, out.pixels + y * out.stride);
}

static void draw_balloon(const texture *balloon, siftcu_mat3 mapping, plane out)
{
    /* It sways so little that its clear margin takes up what this upright box cuts off. */
    const siftcu_mat3 placing = siftcu_mat3_invert(mapping);
    const int left =
        (int)clamp((float)siftcu_mat3_project(placing, (siftcu_vec2){0, BALLOON_HEIGHT / 2.0}).x, 0, out.width);
    const int right = (int)clamp(
        (float)siftcu_mat3_project(placing, (siftcu_vec2){BALLOON_WIDTH, BALLOON_HEIGHT / 2.0}).x, 0, out.width);
    const int top =
        (int)clamp((float)siftcu_mat3_project(placing, (siftcu_vec2){BALLOON_WIDTH / 2.0, 0}).y, 0, out.height);
    const int bottom = (int)clamp(
        (float)siftcu_mat3_project(placing, (siftcu_vec2){BALLOON_WIDTH / 2.0, BALLOON_HEIGHT}).y, 0, out.height);

    for (int y = top; y < bottom; y++) {
        uint8_t paint[DEMO_WIDTH], opacity[DEMO_WIDTH], *under = out.pixels + y * out.stride + left;
        texture_sample_row(balloon, out.channel, &mapping, left, y, right - left, paint);
        texture_sample_row(balloon, TEXTURE_OPACITY, &mapping, left, y, right - left, opacity);
        for (int x = 0; x < right - left; x++)
            under[x] = (uint8_t)(paint[x] + (under[x] * (255 - opacity[x]) + 127) / 255);
    }
}

void demo_scene_draw(const demo_scene *scene, int frame, uint8_t *const planes[3], const int strides[3])
{
    plane out[3];
    for (texture_channel channel = TEXTURE_Y; channel <= TEXTURE_CR; channel++) {
        const int step = channel == TEXTURE_Y ? 1 : 2;
        out[channel] = (plane){channel, planes[channel], strides[channel], DEMO_WIDTH / step, DEMO_HEIGHT / step, step};
        draw_ground(&scene->ground, plane_mapping(&out[channel], to_texture(DEMO_GROUND, frame)), out[channel]);
    }
    const camera view = camera_at(frame);
    solids_draw(&scene->town, &scene->windows, &view, out);
    for (texture_channel channel = TEXTURE_Y; channel <= TEXTURE_CR; channel++)
        draw_balloon(&scene->balloon, plane_mapping(&out[channel], to_texture(DEMO_BALLOON, frame)), out[channel]);
}

siftcu_mat3 demo_scene_motion(demo_layer layer, int from, int to)
{
    return siftcu_mat3_multiply(siftcu_mat3_invert(to_texture(layer, to)), to_texture(layer, from));
}

demo_layer demo_scene_layer_at(const demo_scene *scene, int frame, double x, double y)
{
    const siftcu_mat3 mapping = siftcu_mat3_multiply(to_texture(DEMO_BALLOON, frame), similarity(1, 0, x, y));
    uint8_t opacity[SPAN];
    texture_sample_row(&scene->balloon, TEXTURE_OPACITY, &mapping, 0, 0, 1, opacity);
    return opacity[0] < 128 ? DEMO_GROUND : DEMO_BALLOON;
}
