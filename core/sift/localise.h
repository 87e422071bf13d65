/* From a DoG extremum to a candidate keypoint (Lowe 2004, section 4).
 *
 * An extremum is a sample, not on its octave's border, whose magnitude exceeds that of its 26 neighbours. Of equal
 * magnitudes, the first in the order of difference, row and column wins. */
#ifndef SIFTCU_CORE_LOCALISE_H
#define SIFTCU_CORE_LOCALISE_H

#include "core/sift/scale_space.h"
#include "siftcu.h"

/* Interpolation raises a magnitude only a little, so samples below this share of `contrast` need no look. */
#define SIFTCU_CONTRAST_SLACK 0.8f
/* A fit that peaks further away, in samples, is an extrapolation that the neighbourhood does not support. */
#define SIFTCU_MAX_OFFSET 1.5f

typedef struct siftcu_neighbourhood {
    float at[3][3][3]; /* difference, row, column */
} siftcu_neighbourhood;

typedef struct siftcu_thresholds {
    float contrast, edge;
    float largest_scale, largest_drift; /* for the ranking, in the image's pixels */
} siftcu_thresholds;

typedef struct siftcu_candidate {
    float x, y, scale, response; /* as in a siftcu_keypoint */
} siftcu_candidate;

SIFTCU_MATH siftcu_keypoint siftcu_keypoint_of(siftcu_candidate point, float angle)
{
    const siftcu_keypoint keypoint = {point.x, point.y, point.scale, angle, point.response};
    return keypoint;
}

SIFTCU_MATH siftcu_candidate siftcu_candidate_of(siftcu_keypoint keypoint)
{
    const siftcu_candidate point = {keypoint.x, keypoint.y, keypoint.scale, keypoint.response};
    return point;
}

/* For a centre that no neighbour exceeds in magnitude: whether it also wins its ties. */
SIFTCU_MATH bool siftcu_wins_ties(const siftcu_neighbourhood *dog)
{
    bool wins = true;
    enum { CENTRE = 13 }; /* of the 27: a tie with an earlier one is lost */
    for (int i = 0; i < CENTRE; i++)
        wins &= fabsf(dog->at[i / 9][i / 3 % 3][i % 3]) < fabsf(dog->at[1][1][1]);
    return wins;
}

/* The second derivatives at the centre: across the image, and between that and the scale. */
typedef struct siftcu_curvature {
    float xx, yy, xy, xs, ys;
} siftcu_curvature;

SIFTCU_MATH siftcu_curvature siftcu_measure_curvature(const siftcu_neighbourhood *dog)
{
    const float(*below)[3] = dog->at[0], (*own)[3] = dog->at[1], (*above)[3] = dog->at[2];
    const siftcu_curvature curvature = {own[1][2] + own[1][0] - 2.0f * own[1][1],
                                        own[2][1] + own[0][1] - 2.0f * own[1][1],
                                        0.25f * (own[2][2] - own[2][0] - own[0][2] + own[0][0]),
                                        0.25f * (above[1][2] - above[1][0] - below[1][2] + below[1][0]),
                                        0.25f * (above[2][1] - above[0][1] - below[2][1] + below[0][1])};
    return curvature;
}

/* True when the principal curvatures share a sign and their ratio is below max_ratio. Cross-multiplied, so that a
 * flat patch needs no guard. */
SIFTCU_MATH bool siftcu_is_off_edges(float dxx, float dyy, float dxy, float max_ratio)
{
    const float trace = dxx + dyy, determinant = dxx * dyy - dxy * dxy;
    return max_ratio * trace * trace < (max_ratio + 1.0f) * (max_ratio + 1.0f) * determinant;
}

/* Fits a quadratic about the extremum at (x, y, difference), and tells whether its peak makes a keypoint. */
SIFTCU_MATH bool siftcu_localise(const siftcu_neighbourhood *dog, siftcu_octave octave, int x, int y, int difference,
                                 siftcu_thresholds thresholds, siftcu_candidate *out)
{
    const float(*below)[3] = dog->at[0], (*own)[3] = dog->at[1], (*above)[3] = dog->at[2];
    const siftcu_curvature curvature = siftcu_measure_curvature(dog);
    const float centre = own[1][1], dxx = curvature.xx, dyy = curvature.yy, dxy = curvature.xy;
    const float dx = 0.5f * (own[1][2] - own[1][0]), dy = 0.5f * (own[2][1] - own[0][1]);
    const float ds = 0.5f * (above[1][1] - below[1][1]), dss = above[1][1] + below[1][1] - 2.0f * centre;
    const float dxs = curvature.xs, dys = curvature.ys;

    /* The Hessian's cofactors. If it is singular the offsets are not finite, and fail the tests below. */
    const float cxx = dyy * dss - dys * dys, cyy = dxx * dss - dxs * dxs, css = dxx * dyy - dxy * dxy;
    const float cxy = dxs * dys - dxy * dss, cxs = dxy * dys - dxs * dyy, cys = dxy * dxs - dxx * dys;
    const float inverse = -1.0f / (dxx * cxx + dxy * cxy + dxs * cxs);
    const float offset_x = inverse * (cxx * dx + cxy * dy + cxs * ds);
    const float offset_y = inverse * (cxy * dx + cyy * dy + cys * ds);
    const float offset_s = inverse * (cxs * dx + cys * dy + css * ds);
    const float peak_x = (float)x + offset_x, peak_y = (float)y + offset_y;

    out->x = peak_x * octave.step;
    out->y = peak_y * octave.step;
    out->scale = siftcu_gaussian_sigma((float)difference + offset_s) * octave.step;
    out->response = fabsf(centre + 0.5f * (dx * offset_x + dy * offset_y + ds * offset_s));

    const bool near = fabsf(offset_x) < SIFTCU_MAX_OFFSET && fabsf(offset_y) < SIFTCU_MAX_OFFSET &&
                      fabsf(offset_s) < SIFTCU_MAX_OFFSET;
    const bool inside =
        peak_x >= 0.0f && peak_x <= (float)(octave.width - 1) && peak_y >= 0.0f && peak_y <= (float)(octave.height - 1);
    return near && inside && out->response > thresholds.contrast && siftcu_is_off_edges(dxx, dyy, dxy, thresholds.edge);
}

#endif
