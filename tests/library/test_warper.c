/* Warps, against a plain resampler in doubles. */
#include "tests/library/handheld.h"
#include "tests/library/suites.h"
#include "tests/support/random.h"

enum { LAST = SIFTCU_MESH_SIDE - 1, PADDING = 6, FILLER = 0xa5 };

static void end_warper(void *warper)
{
    siftcu_warper_destroy(warper);
}

static siftcu_warper *new_warper(void)
{
    siftcu_warper *warper;
    require_ok(siftcu_warper_create(&warper, test_context(), &err));
    scratch_defer(end_warper, warper);
    return warper;
}

/* Each vertex is moved at random, by up to `most`. */
static siftcu_mesh rough_mesh(siftcu_size size, float most, uint32_t seed)
{
    siftcu_mesh mesh = {.picture = size};
    for (int row = 0; row <= LAST; row++)
        for (int column = 0; column <= LAST; column++) {
            mesh.vertices[row][column][0] =
                (float)(column * (size.width - 1)) / LAST + random_between(&seed, -most, most);
            mesh.vertices[row][column][1] =
                (float)(row * (size.height - 1)) / LAST + random_between(&seed, -most, most);
        }
    return mesh;
}

static double catmull_rom(double distance)
{
    const double d = fabs(distance);
    return d < 1 ? (1.5 * d - 2.5) * d * d + 1 : ((2.5 - 0.5 * d) * d - 4) * d + 2;
}

static int sample_of(const siftcu_warp_plane *plane, const uint8_t *pixels, int x, int y, int channel)
{
    const uint8_t *row = pixels + y * plane->from_stride;
    const int index = x * plane->channels + channel;
    return plane->bits > 8 ? ((const uint16_t *)row)[index] : row[index];
}

/* In steps of the plane's lowest bit. */
static double expected_sample(const siftcu_mesh *mesh, const siftcu_warp_plane *plane, const uint8_t *pixels, int x,
                              int y, int channel)
{
    const siftcu_vec2 step = plane->step, origin = plane->origin, at = {origin.x + step.x * x, origin.y + step.y * y};
    const double u = fmin(fmax((mesh_source(mesh, 0, at.x, at.y) - origin.x) / step.x, 0), plane->width - 1);
    const double v = fmin(fmax((mesh_source(mesh, 1, at.x, at.y) - origin.y) / step.y, 0), plane->height - 1);
    double sum = 0;
    for (int row = (int)v - 1; row <= (int)v + 2; row++)
        for (int column = (int)u - 1; column <= (int)u + 2; column++)
            sum += catmull_rom(column - u) * catmull_rom(row - v) *
                   sample_of(plane, pixels, siftcu_clamp(column, 0, plane->width - 1),
                             siftcu_clamp(row, 0, plane->height - 1), channel);
    return fmin(fmax(sum / (1 << plane->shift), 0), (1 << plane->bits) - 1);
}

static ptrdiff_t row_bytes(const siftcu_warp_plane *plane)
{
    return (ptrdiff_t)plane->width * plane->channels * (plane->bits > 8 ? 2 : 1);
}

/* Gives the plane its memory, with noise on one side and filler on the other. */
static void fill_plane(siftcu_warp_plane *plane, int padding, uint32_t seed)
{
    plane->from_stride = plane->to_stride = row_bytes(plane) + padding;
    const size_t bytes = (size_t)plane->from_stride * plane->height;
    uint8_t *pixels = noise_picture((int)plane->from_stride, plane->height, 0, 255, seed).pixels;
    for (size_t i = 0; plane->bits > 8 && i < bytes / 2; i++)
        ((uint16_t *)pixels)[i] &= ((1 << plane->bits) - 1) << plane->shift;
    plane->from = place_bytes(pixels, bytes, plane->from_memory);
    plane->to = place_bytes(memset(pixels, FILLER, bytes), bytes, plane->to_memory);
}

static void require_warped(const siftcu_mesh *mesh, const siftcu_warp_plane *plane)
{
    const size_t bytes = (size_t)plane->from_stride * plane->height;
    const uint8_t *from = fetch_bytes(plane->from, bytes, plane->from_memory);
    const uint8_t *to = fetch_bytes(plane->to, bytes, plane->to_memory);
    /* Positions are floats, good to 0.0005 of a pixel here, and noise can cross the whole range in one. */
    const double tolerance = 0.5 + 1e-3 * (1 << plane->bits);
    for (int y = 0; y < plane->height; y++) {
        for (int i = 0; i < plane->width * plane->channels; i++) {
            const int x = i / plane->channels, channel = i % plane->channels, got = sample_of(plane, to, x, y, channel);
            const double wanted = expected_sample(mesh, plane, from, x, y, channel);
            require(got % (1 << plane->shift) == 0 && fabs((got >> plane->shift) - wanted) <= tolerance,
                    "%dx%dx%d of %d bits at (%d, %d, %d): %d, not %.2f", plane->width, plane->height, plane->channels,
                    plane->bits, x, y, channel, got >> plane->shift, wanted);
        }
        for (ptrdiff_t i = row_bytes(plane); i < plane->to_stride; i++)
            require(to[y * plane->to_stride + i] == FILLER, "the padding of row %d was written", y);
    }
}

static const struct {
    int channels, bits, shift;
} layouts[] = {{1, 8, 0}, {2, 8, 0}, {3, 8, 0}, {4, 8, 0}, {1, 10, 0}, {2, 10, 6}, {3, 16, 0}, {4, 12, 4}};

/* A picture has a full plane and a subsampled one. The mesh reaches past its edges. */
START_TEST(every_layout_is_resampled_from_and_to_either_memory)
{
    const siftcu_size sizes[] = {{3, 2}, {1, 1}, {151, 37}, {24, 70}};
    siftcu_warper *warper = new_warper();
    for (int round = 0; round < COUNT_OF(sizes); round++) {
        const siftcu_size size = sizes[round];
        const siftcu_mesh mesh = rough_mesh(size, (float)siftcu_min(size.width, size.height) / 30, round);
        const int memories = round + _i;
        siftcu_warp_plane planes[2] = {{.from_memory = memories % 2,
                                        .to_memory = memories / 2 % 2,
                                        .width = size.width,
                                        .height = size.height,
                                        .channels = layouts[_i].channels,
                                        .bits = layouts[_i].bits,
                                        .shift = layouts[_i].shift,
                                        .step = {1, 1}}};
        planes[1] = planes[0];
        planes[1].width = (size.width + 1) / 2;
        planes[1].height = (size.height + 1) / 2;
        planes[1].step = (siftcu_vec2){2, 2};
        planes[1].origin.y = 0.5;
        fill_plane(&planes[0], PADDING, round);
        fill_plane(&planes[1], 0, round);
        require_ok(siftcu_warper_submit(warper, &mesh, planes, 2, NULL, &err));
        require_ok(siftcu_warper_wait(warper, &err));
        require_warped(&mesh, &planes[0]);
        require_warped(&mesh, &planes[1]);
    }
}
END_TEST

START_TEST(a_mesh_that_moves_nothing_changes_nothing)
{
    const picture source = noise_picture(1920, 41, 0, 255, 1), result = flat_picture(1920, 41, 0);
    const siftcu_mesh mesh = rough_mesh((siftcu_size){source.width, source.height}, 0, 0);
    const siftcu_warp_plane plane = {source.pixels, result.pixels, .width = 1920,
                                     .height = 41,  .channels = 1, .bits = 8};
    siftcu_warper *warper = new_warper();
    require_ok(siftcu_warper_submit(warper, &mesh, &plane, 1, NULL, &err));
    require_ok(siftcu_warper_wait(warper, &err));
    ck_assert_int_eq(memcmp(source.pixels, result.pixels, (size_t)plane.width * plane.height), 0);
}
END_TEST

START_TEST(bad_planes_and_meshes_are_refused)
{
    siftcu_warper *warper = new_warper();
    const siftcu_mesh mesh = rough_mesh((siftcu_size){8, 8}, 1e30f, 1);
    siftcu_warp_plane plane = {.width = 8, .height = 8, .channels = 1, .bits = 10};
    fill_plane(&plane, 0, 1);
#define REFUSE(change, status, words)                                                                                  \
    require_refusal(plane, change, siftcu_warper_submit(warper, &mesh, &bad, 1, NULL, &err), status, words)
    REFUSE(from = NULL, ARGUMENT, "NULL");
    REFUSE(from = plane.to, ARGUMENT, "in place");
    REFUSE(width = 0, ARGUMENT, "0x8");
    REFUSE(height = SIFTCU_MAX_SIDE + 1, LIMIT, "limit");
    REFUSE(channels = 5, ARGUMENT, "channels");
    REFUSE(bits = 17, ARGUMENT, "bits");
    REFUSE(shift = 7, ARGUMENT, "shifted");
    REFUSE(to_stride = 14, ARGUMENT, "stride");
    REFUSE(to_stride = 17, ARGUMENT, "aligned");
    REFUSE(from_stride = -16, ARGUMENT, "negative");
    REFUSE(to_memory = 2, ARGUMENT, "memory");
    REFUSE(step.x = -1, ARGUMENT, "step");
    REFUSE(origin.y = NAN, ARGUMENT, "step");
    require_refusal(mesh, vertices[3][4][1] = NAN, siftcu_warper_submit(warper, &bad, &plane, 1, NULL, &err), ARGUMENT,
                    "finite");
    require_failure(siftcu_warper_submit(warper, &mesh, &plane, 0, NULL, &err), SIFTCU_ERROR_ARGUMENT, "planes");

    require_ok(siftcu_warper_submit(warper, &mesh, &plane, 1, NULL, &err));
    require_failure(siftcu_warper_submit(warper, &mesh, &plane, 1, NULL, &err), SIFTCU_ERROR_ARGUMENT, "waited");
    require_ok(siftcu_warper_wait(warper, &err));
    require_ok(siftcu_warper_wait(warper, &err));
}
END_TEST

void add_warper_suite(void)
{
    begin_suite("warper");
    add_test(ON_BOTH, every_layout_is_resampled_from_and_to_either_memory, COUNT_OF(layouts));
    add_test(ON_BOTH, a_mesh_that_moves_nothing_changes_nothing, 1);
    add_test(ON_BOTH, bad_planes_and_meshes_are_refused, 1);
}
