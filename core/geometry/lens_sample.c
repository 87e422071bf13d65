/* Takes what calibration needs from a pair of views, if they show depth. A flat scene, seen through a lens that
 * distorts, fits no homography either, so depth is what departs from a smoother and more general warp. */
#include "core/geometry/algebra.h"
#include "core/geometry/calibration.h"
#include "core/geometry/host_input.h"
#include "core/geometry/matrix.h"

enum {
    WARP_TERMS = 12,   /* a homography's 5 for one coordinate, and the further 7 of a cubic */
    REWEIGHTINGS = 3,  /* enough for a few false matches to lose their say */
    MIN_INLIERS = 100, /* fewer leave the lens to their noise */
};

#define RIDGE 1e-9 /* on the diagonal, since some of the terms are nearly alike */

/* There is depth if this share of the points are so many times the noise from the warp, which no lens makes them. */
#define MIN_SHARE_OFF_WARP 0.2
#define MIN_PARALLAX 8

/* A row has each term's factor, and last the coordinate that they are to explain. */
static void fill_row(double row[WARP_TERMS + 1], siftcu_pair pair, bool vertical)
{
    const double x = pair.x1, y = pair.y1, to = vertical ? pair.y2 : pair.x2;
    const double terms[WARP_TERMS + 1] = {1,     x,         y,         to * x,    to * y,    x * x, x * y,
                                          y * y, x * x * x, x * x * y, x * y * y, y * y * y, to};
    memcpy(row, terms, sizeof terms);
}

static double parallax_of(const double row[WARP_TERMS + 1], const double warp[WARP_TERMS])
{
    double residual = row[WARP_TERMS];
    for (int k = 0; k < WARP_TERMS; k++)
        residual -= row[k] * warp[k];
    return fabs(residual);
}

/* The weights make it fit the least sum of absolute residuals, so that a few false matches bend it little. */
static int count_off_warp(const siftcu_lens_sample *sample, bool vertical, double noise)
{
    double rows[SIFTCU_LENS_SAMPLE_PAIRS][WARP_TERMS + 1], warp[WARP_TERMS] = {0};
    for (int i = 0; i < sample->count; i++)
        fill_row(rows[i], sample->pairs[i], vertical);
    for (int round = 0; round < REWEIGHTINGS; round++) {
        double normal[SIFTCU_TRIANGLE(WARP_TERMS + 1)] = {0};
        for (int i = 0; i < sample->count; i++)
            siftcu_add_square(normal, WARP_TERMS + 1, rows[i],
                              round ? noise / (noise + parallax_of(rows[i], warp)) : 1);
        for (int k = 0; k < WARP_TERMS; k++)
            normal[SIFTCU_TRIANGLE(k) + k] += RIDGE;
        memcpy(warp, normal + SIFTCU_TRIANGLE(WARP_TERMS), sizeof warp);
        siftcu_factorise(normal, WARP_TERMS);
        siftcu_solve(normal, WARP_TERMS, warp);
    }
    int off = 0;
    for (int i = 0; i < sample->count; i++)
        off += parallax_of(rows[i], warp) > MIN_PARALLAX * noise;
    return off;
}

static bool shows_depth(const siftcu_lens_sample *sample)
{
    const double noise = siftcu_sample_noise(sample), enough = MIN_SHARE_OFF_WARP * sample->count;
    return count_off_warp(sample, false, noise) > enough || count_off_warp(sample, true, noise) > enough;
}

static void take_inliers(siftcu_lens_sample *sample, const siftcu_fitted *fitted, const siftcu_pair *pairs,
                         siftcu_mat3 to_pixels)
{
    const siftcu_mat3 from_pixels = siftcu_mat3_invert(to_pixels);
    sample->count = siftcu_sample_inliers(sample->pairs, SIFTCU_LENS_SAMPLE_PAIRS, fitted, pairs);
    for (siftcu_pair *pair = sample->pairs; pair < sample->pairs + sample->count; pair++) {
        const siftcu_vec2 from = siftcu_mat3_project(from_pixels, (siftcu_vec2){pair->x1, pair->y1});
        const siftcu_vec2 to = siftcu_mat3_project(from_pixels, (siftcu_vec2){pair->x2, pair->y2});
        *pair = (siftcu_pair){(float)from.x, (float)from.y, (float)to.x, (float)to.y};
    }
    sample->fundamental = siftcu_multiply_3x3(siftcu_transpose_3x3(to_pixels),
                                              siftcu_multiply_3x3(siftcu_load_3x3(fitted->fit.matrix), to_pixels));
}

siftcu_status siftcu_sample_lens(const siftcu_fitted *fitted, const siftcu_pair *pairs, siftcu_vec2 centre,
                                 siftcu_vec2 unit, siftcu_lens_sample *sample, siftcu_error *err)
{
    SIFTCU_REQUIRE(sample, err);
    *sample = (siftcu_lens_sample){0};
    SIFTCU_TRY(siftcu_check_fitted_on_host(fitted, err));
    if (!(unit.x > 0 && unit.y > 0) || !isfinite(unit.x + unit.y + centre.x + centre.y))
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "the centre must be finite, and the unit finite and above 0");
    if (fitted->model != SIFTCU_MODEL_FUNDAMENTAL || fitted->fit.inliers < MIN_INLIERS)
        return SIFTCU_OK;
    SIFTCU_REQUIRE(pairs, err);
    take_inliers(sample, fitted, pairs, (siftcu_mat3){{unit.x, 0, centre.x, 0, unit.y, centre.y, 0, 0, 1}});
    if (!shows_depth(sample))
        sample->count = 0;
    return SIFTCU_OK;
}
