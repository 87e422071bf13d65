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

static demo_homography multiply(demo_homography a, demo_homography b)
{
    demo_homography product = {0};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            for (int k = 0; k < 3; k++)
                product.m[row][column] += a.m[row][k] * b.m[k][column];
    return product;
}

/* The adjugate, which is the inverse up to a scale that a homography ignores. */
static demo_homography invert(demo_homography h)
{
    demo_homography inverse;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++) {
            const int r1 = (row + 1) % 3, r2 = (row + 2) % 3, c1 = (column + 1) % 3, c2 = (column + 2) % 3;
            inverse.m[column][row] = h.m[r1][c1] * h.m[r2][c2] - h.m[r1][c2] * h.m[r2][c1];
        }
    return inverse;
}

/* Scales and turns about the origin, then moves it to (x, y). */
static demo_homography similarity(double scale, double angle, double x, double y)
{
    const double c = scale * cos(angle), s = scale * sin(angle);
    return (demo_homography){{{c, -s, x}, {s, c, y}, {0, 0, 1}}};
}

/* From a frame's pixels to the layer's picture. Its scale stays between about 0.9 and 1.4, which the textures'
 * smoothing suits. */
static demo_homography view_of(demo_layer layer, int frame)
{
    const double t = 2 * M_PI * (frame % DEMO_FRAMES) / DEMO_FRAMES;
    if (layer == DEMO_BALLOON) {
        const demo_homography centred = similarity(1, 0, -640 + 400 * cos(t + 0.5), -350 + 95 * sin(2 * t + 0.6));
        const double scale = 1.28 + 0.1 * sin(t + 2), sway = 0.06 * sin(3 * t);
        return multiply(similarity(scale, sway, BALLOON_WIDTH / 2.0, BALLOON_HEIGHT / 2.0), centred);
    }
    const demo_homography centred = similarity(1, 0, -DEMO_WIDTH / 2.0, -DEMO_HEIGHT / 2.0);
    const demo_homography tilt = {{{1, 0, 0}, {0, 1, 0}, {3e-5 * sin(t + 1), 1.4e-4 + 5e-5 * cos(t), 1}}};
    const demo_homography flight = similarity(1.13 + 0.11 * cos(t + 0.8), 0.13 * sin(t + 0.4),
                                              COAST_WIDTH / 2.0 + 215 * sin(t), COAST_HEIGHT / 2.0 + 20 - 150 * cos(t));
    return multiply(flight, multiply(tilt, centred));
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

static void draw_ground(const texture *ground, demo_homography view, plane out)
{
    for (int y = 0; y < out.height; y++)
        texture_sample_row(ground, out.channel, &view, 0, y, out.width, out.pixels + y * out.stride);
}

static void draw_balloon(const texture *balloon, demo_homography view, plane out)
{
    /* It sways so little that its clear margin takes up what this upright box cuts off. */
    const demo_homography placing = invert(view);
    const int left = (int)clamp((float)project(&placing, 0, BALLOON_HEIGHT / 2.0).x, 0, out.width);
    const int right = (int)clamp((float)project(&placing, BALLOON_WIDTH, BALLOON_HEIGHT / 2.0).x, 0, out.width);
    const int top = (int)clamp((float)project(&placing, BALLOON_WIDTH / 2.0, 0).y, 0, out.height);
    const int bottom = (int)clamp((float)project(&placing, BALLOON_WIDTH / 2.0, BALLOON_HEIGHT).y, 0, out.height);

    for (int y = top; y < bottom; y++) {
        uint8_t paint[DEMO_WIDTH], opacity[DEMO_WIDTH], *under = out.pixels + y * out.stride + left;
        texture_sample_row(balloon, out.channel, &view, left, y, right - left, paint);
        texture_sample_row(balloon, TEXTURE_OPACITY, &view, left, y, right - left, opacity);
        for (int x = 0; x < right - left; x++)
            under[x] = (uint8_t)(paint[x] + (under[x] * (255 - opacity[x]) + 127) / 255);
    }
}

void demo_scene_draw(const demo_scene *scene, int frame, uint8_t *const planes[3], const int strides[3])
{
    for (texture_channel channel = TEXTURE_Y; channel <= TEXTURE_CR; channel++) {
        const int step = channel == TEXTURE_Y ? 1 : 2;
        const demo_homography to_luma = similarity(step, 0, 0, (step - 1) / 2.0);
        const plane out = {channel, planes[channel], strides[channel], DEMO_WIDTH / step, DEMO_HEIGHT / step};
        draw_ground(&scene->ground, multiply(view_of(DEMO_GROUND, frame), to_luma), out);
        draw_balloon(&scene->balloon, multiply(view_of(DEMO_BALLOON, frame), to_luma), out);
    }
}

demo_homography demo_scene_motion(demo_layer layer, int from, int to)
{
    return multiply(invert(view_of(layer, to)), view_of(layer, from));
}

demo_layer demo_scene_layer_at(const demo_scene *scene, int frame, double x, double y)
{
    const demo_homography view = multiply(view_of(DEMO_BALLOON, frame), similarity(1, 0, x, y));
    uint8_t opacity[SPAN];
    texture_sample_row(&scene->balloon, TEXTURE_OPACITY, &view, 0, 0, 1, opacity);
    return opacity[0] < 128 ? DEMO_GROUND : DEMO_BALLOON;
}
