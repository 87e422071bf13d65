/* Takes what calibration needs from a pair of views, if they show depth. A flat scene, seen through a lens that
 * distorts, fits no homography either, so depth is what departs from a smoother and more general warp. */
#include "core/geometry/algebra.h"
#include "core/geometry/host_input.h"
#include "core/geometry/residuals.h"

enum {
    WARP_TERMS = 12,   /* a homography's 5 for one coordinate, and the further 7 of a cubic */
    REWEIGHTINGS = 3,  /* enough for a few false matches to lose their say */
    MIN_INLIERS = 100, /* fewer leave the lens to their noise */
};

#define NOISE_FLOOR 2e-5 /* of the longer side, and added to the noise, since made-up points have none */
#define RIDGE 1e-9       /* on the diagonal, since some of the terms are nearly alike */

/* There is depth if this share of the points are so many times the noise from the warp, which no lens makes them. */
#define MIN_SHARE_OFF_WARP 0.2
#define MIN_PARALLAX 8

static double longer_side(siftcu_size picture)
{
    return siftcu_max(picture.width, picture.height);
}

/* A row has each term's factor, and last the coordinate that they are to explain. Coordinates run from the
 * picture's centre, in units of its longer side. */
static void fill_row(double row[WARP_TERMS + 1], siftcu_pair pair, siftcu_size picture, bool vertical)
{
    const double side = longer_side(picture), cx = picture.width / 2.0, cy = picture.height / 2.0;
    const double x = (pair.x1 - cx) / side, y = (pair.y1 - cy) / side,
                 to = (vertical ? pair.y2 - cy : pair.x2 - cx) / side;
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
        fill_row(rows[i], sample->pairs[i], sample->picture, vertical);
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
    const double noise = sample->noise / longer_side(sample->picture), enough = MIN_SHARE_OFF_WARP * sample->count;
    return count_off_warp(sample, false, noise) > enough || count_off_warp(sample, true, noise) > enough;
}

static double measure_noise(const siftcu_lens_sample *sample)
{
    double sum = 0;
    for (const siftcu_pair *pair = sample->pairs; pair < sample->pairs + sample->count; pair++) {
        const double first[] = {pair->x1, pair->y1, 1}, second[] = {pair->x2, pair->y2, 1};
        double gradient_squared;
        const double algebraic = siftcu_epipolar_error(sample->fundamental.m, first, second, &gradient_squared);
        sum += fabs(algebraic) / sqrt(gradient_squared);
    }
    return sum / sample->count + NOISE_FLOOR * longer_side(sample->picture);
}

siftcu_status siftcu_sample_lens(const siftcu_fitted *fitted, const siftcu_pair *pairs, siftcu_size picture,
                                 siftcu_lens_sample *sample, siftcu_error *err)
{
    SIFTCU_REQUIRE(sample, err);
    *sample = (siftcu_lens_sample){.picture = picture};
    SIFTCU_TRY(siftcu_check_fitted_on_host(fitted, err));
    SIFTCU_TRY(siftcu_check_picture_size(picture, err));
    if (fitted->model != SIFTCU_MODEL_FUNDAMENTAL || fitted->fit.inliers < MIN_INLIERS)
        return SIFTCU_OK;
    SIFTCU_REQUIRE(pairs, err);
    sample->count = siftcu_sample_inliers(sample->pairs, SIFTCU_LENS_SAMPLE_PAIRS, fitted, pairs);
    sample->fundamental = siftcu_load_3x3(fitted->fit.matrix);
    sample->noise = measure_noise(sample);
    if (!shows_depth(sample))
        sample->count = 0;
    return SIFTCU_OK;
}
