/* Moves the demo's two pictures, and draws one over the other. */
#include "demo/scene.h"

#include <math.h>
#include <stddef.h>
#include <stdlib.h>

#include "demo/artwork.h"
#include "demo/texture.h"

_Static_assert(DEMO_WIDTH / 2 % SPAN == 0, "rows are drawn in whole spans");

struct demo_scene {
    texture ground, balloon;
};

/* Scales and turns about the origin, then moves it to (x, y). */
static siftcu_mat3 similarity(double scale, double angle, double x, double y)
{
    const double c = scale * cos(angle), s = scale * sin(angle);
    return (siftcu_mat3){{c, -s, x, s, c, y, 0, 0, 1}};
}

/* From a frame's pixels to the layer's picture. Its scale stays between about 0.9 and 1.4, which the textures'
 * smoothing suits. */
static siftcu_mat3 to_texture(demo_layer layer, int frame)
{
    const double t = 2 * M_PI * (frame % DEMO_FRAMES) / DEMO_FRAMES;
    if (layer == DEMO_BALLOON) {
        const siftcu_mat3 centred = similarity(1, 0, -640 + 400 * cos(t + 0.5), -350 + 95 * sin(2 * t + 0.6));
        const double scale = 1.28 + 0.1 * sin(t + 2), sway = 0.06 * sin(3 * t);
        return siftcu_mat3_multiply(similarity(scale, sway, BALLOON_WIDTH / 2.0, BALLOON_HEIGHT / 2.0), centred);
    }
    const siftcu_mat3 centred = similarity(1, 0, -DEMO_WIDTH / 2.0, -DEMO_HEIGHT / 2.0);
    const siftcu_mat3 tilt = {{1, 0, 0, 0, 1, 0, 3e-5 * sin(t + 1), 1.4e-4 + 5e-5 * cos(t), 1}};
    const siftcu_mat3 flight = similarity(1.13 + 0.11 * cos(t + 0.8), 0.13 * sin(t + 0.4),
                                          COAST_WIDTH / 2.0 + 215 * sin(t), COAST_HEIGHT / 2.0 + 20 - 150 * cos(t));
    return siftcu_mat3_multiply(flight, siftcu_mat3_multiply(tilt, centred));
}

demo_scene *demo_scene_create(void)
{
    demo_scene *scene = calloc(1, sizeof *scene);
    canvas coast = canvas_create(COAST_WIDTH, COAST_HEIGHT), balloon = canvas_create(BALLOON_WIDTH, BALLOON_HEIGHT);
    bool made = scene && coast.pixels && balloon.pixels && paint_coast(&coast);
    if (made) {
        paint_balloon(&balloon);
        made = texture_init(&scene->ground, &coast) && texture_init(&scene->balloon, &balloon);
    }
    free(coast.pixels);
    free(balloon.pixels);
    if (made)
        return scene;
    demo_scene_destroy(scene);
    return NULL;
}

void demo_scene_destroy(demo_scene *scene)
{
    if (!scene)
        return;
    free(scene->ground.planes);
    free(scene->balloon.planes);
    free(scene);
}

typedef struct plane {
    texture_channel channel;
    uint8_t *pixels;
    ptrdiff_t stride;
    int width, height;
} plane;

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
    for (texture_channel channel = TEXTURE_Y; channel <= TEXTURE_CR; channel++) {
        const int step = channel == TEXTURE_Y ? 1 : 2;
        const siftcu_mat3 to_luma = similarity(step, 0, 0, (step - 1) / 2.0);
        const plane out = {channel, planes[channel], strides[channel], DEMO_WIDTH / step, DEMO_HEIGHT / step};
        draw_ground(&scene->ground, siftcu_mat3_multiply(to_texture(DEMO_GROUND, frame), to_luma), out);
        draw_balloon(&scene->balloon, siftcu_mat3_multiply(to_texture(DEMO_BALLOON, frame), to_luma), out);
    }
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
