/* Fitting a surface's pose to where its tiles were found, by reweighted least squares.
 *
 * The fit is a small homography of the first picture, before the proposed pose. A tile's error is measured by its own
 * information matrix, so that one on an edge counts only across that. Its square is then the share of the tile's
 * variance that such a shift would leave unexplained, which means the same for tiles of every size. */
#ifndef SIFTCU_CORE_FOLLOWING_POSE_FIT_H
#define SIFTCU_CORE_FOLLOWING_POSE_FIT_H

#include "core/following/tiles.h"
#include "core/geometry/dlt.h"

enum { SIFTCU_REWEIGHTINGS = 4 };

/* Squared errors: the scale of Cauchy's weights, at first and as a share of the last one's, and an inlier's largest. */
#define SIFTCU_FIRST_TILE_SCALE 1.0f
#define SIFTCU_TILE_SCALE_SHRINK 0.3f
#define SIFTCU_TILE_INLIER_ERROR 0.15f

#define SIFTCU_LEAST_TILE_RESIDUAL 0.01f /* so that no tile is trusted absolutely */
#define SIFTCU_RENEWAL_RESIDUAL 0.2f     /* added for a renewed template, which has the errors of earlier frames */
#define SIFTCU_TILE_SAMPLES_WORTH 10.0f  /* independent ones: a tile's are blurred, and overlap its neighbours' */

/* A tile is expected at this share of its relief. So the pose does not jump when a tile with much comes or goes, and
 * yet the rest draws it back to the best plane through them all. */
#define SIFTCU_RELIEF_SHARE 0.8f

/* A tile on the rim may show what lies behind the surface. It matters only where the others say little, as on a blank
 * screen, and a share of them must be so many times greater to bear a pose out. */
#define SIFTCU_RIM_WEIGHT 0.02f
#define SIFTCU_RIM_DISTRUST 3.0f

/* The standard deviations of the parameters before any tile is seen: of a shift, and of a tilt as a share of the pose's
 * looseness, which is that of the others. */
#define SIFTCU_SHIFT_PRIOR 1.0f
#define SIFTCU_TILT_PRIOR 0.4f

/* The fit's coordinates run from the surface's centre, and its corners are 1 away. */
SIFTCU_STEP siftcu_centre siftcu_plane_centre(const siftcu_surface_state *state)
{
    const siftcu_centre centre = {state->centre.x, state->centre.y, 2.0f / hypotf(state->width, state->height)};
    return centre;
}

SIFTCU_MATH siftcu_point siftcu_centre_point(siftcu_centre centre, float x, float y)
{
    const siftcu_point point = {(x - (float)centre.x) * (float)centre.scale,
                                (y - (float)centre.y) * (float)centre.scale};
    return point;
}

/* So that the surface's centre has a depth of 1. */
SIFTCU_STEP siftcu_mat3 siftcu_normalise_pose(siftcu_mat3 pose, const siftcu_surface_state *state)
{
    return siftcu_scale_3x3(pose, SIFTCU_INVERSE_DEPTH(pose.m, state->centre.x, state->centre.y));
}

SIFTCU_STEP siftcu_point siftcu_surface_corner(const siftcu_surface_state *state, const siftcu_mat3 *pose, int corner)
{
    const siftcu_vec2 place = SIFTCU_PROJECTION(pose->m, state->corners[corner].x, state->corners[corner].y);
    const siftcu_point narrowed = {(float)place.x, (float)place.y};
    return narrowed;
}

/* A tile that was found, in the fit's coordinates. */
typedef struct siftcu_tile_equation {
    float rows[2][SIFTCU_POSE_PARAMETERS], shift[2]; /* rows x parameters = shift */
    float information[3];
} siftcu_tile_equation;

/* For the parameters that take `from` to `to`. They are a homography's first eight entries, less the identity. */
SIFTCU_MATH siftcu_tile_equation siftcu_equation_between(siftcu_point from, siftcu_point to)
{
    const siftcu_tile_equation equation = {{{from.x, from.y, 1, 0, 0, 0, -from.x * to.x, -from.y * to.x},
                                            {0, 0, 0, from.x, from.y, 1, -from.x * to.y, -from.y * to.y}},
                                           {to.x - from.x, to.y - from.y},
                                           {0}};
    return equation;
}

SIFTCU_STEP siftcu_tile_equation siftcu_equation_of(const siftcu_tile *tile, siftcu_point seen, siftcu_centre centre,
                                                    const siftcu_matrix *from_frame)
{
    const float scale = (float)centre.scale, per_square_radius = 1.0f / (tile->radius * tile->radius * scale * scale);
    const siftcu_point home = siftcu_centre_point(centre, tile->x + SIFTCU_RELIEF_SHARE * tile->relief.x,
                                                  tile->y + SIFTCU_RELIEF_SHARE * tile->relief.y);
    siftcu_tile_equation equation = siftcu_equation_between(home, siftcu_project(from_frame, seen.x, seen.y));
    for (int k = 0; k < 3; k++)
        equation.information[k] =
            (tile->anchor.information[k] - (k == 1 ? 0.0f : siftcu_tile_damping().position)) * per_square_radius;
    return equation;
}

SIFTCU_MATH float siftcu_weighted_product(const float *information, float ax, float ay, float bx, float by)
{
    return ax * (information[0] * bx + information[1] * by) + ay * (information[1] * bx + information[2] * by);
}

SIFTCU_MATH siftcu_point siftcu_equation_error(const siftcu_tile_equation *equation, const float *parameters)
{
    siftcu_point error = {equation->shift[0], equation->shift[1]};
    SIFTCU_UNROLL
    for (int k = 0; k < SIFTCU_POSE_PARAMETERS; k++) {
        error.x -= equation->rows[0][k] * parameters[k];
        error.y -= equation->rows[1][k] * parameters[k];
    }
    return error;
}

enum { SIFTCU_NORMAL_MATRIX_SIZE = SIFTCU_TRIANGLE(SIFTCU_POSE_PARAMETERS) };

typedef struct siftcu_pose_fit {
    siftcu_centre centre;
    siftcu_matrix from_frame; /* to the fit's coordinates, by the proposed pose */
    float parameters[SIFTCU_POSE_PARAMETERS];
    double sums[SIFTCU_NORMAL_MATRIX_SIZE + SIFTCU_POSE_PARAMETERS]; /* the normal equations, and then their solution */
} siftcu_pose_fit;

SIFTCU_STEP void siftcu_add_equation(double *sums, const siftcu_tile_equation *equation, float weight)
{
    const float *x = equation->rows[0], *y = equation->rows[1], *information = equation->information;
    SIFTCU_UNROLL
    for (int a = 0; a < SIFTCU_POSE_PARAMETERS; a++) {
        SIFTCU_UNROLL
        for (int b = 0; b <= a; b++)
            sums[SIFTCU_TRIANGLE(a) + b] += weight * siftcu_weighted_product(information, x[a], y[a], x[b], y[b]);
        sums[SIFTCU_NORMAL_MATRIX_SIZE + a] +=
            weight * siftcu_weighted_product(information, x[a], y[a], equation->shift[0], equation->shift[1]);
    }
}

/* For a block, all of whom get the answer. */
SIFTCU_STEP void siftcu_reweight(siftcu_pose_fit *fit, const siftcu_surface_data *surface, const siftcu_pose *pose,
                                 float scale)
{
    SIFTCU_UNROLL
    for (int k = 0; k < SIFTCU_NORMAL_MATRIX_SIZE + SIFTCU_POSE_PARAMETERS; k++)
        fit->sums[k] = 0.0;
    SIFTCU_FOR_BLOCK (i, surface->state->tile_count) {
        const siftcu_tile *tile = &surface->tiles[i];
        if (!pose->tiles[i].found)
            continue;
        const siftcu_tile_equation equation =
            siftcu_equation_of(tile, pose->tiles[i].position, fit->centre, &fit->from_frame);
        const siftcu_point off = siftcu_equation_error(&equation, fit->parameters);
        const float trust = scale / (scale + siftcu_weighted_product(equation.information, off.x, off.y, off.x, off.y));
        const siftcu_point relief = {tile->relief.x * (float)fit->centre.scale,
                                     tile->relief.y * (float)fit->centre.scale};
        const float doubt = SIFTCU_LEAST_TILE_RESIDUAL + pose->tiles[i].residual +
                            (pose->tiles[i].is_anchored ? 0.0f : SIFTCU_RENEWAL_RESIDUAL) +
                            siftcu_weighted_product(equation.information, relief.x, relief.y, relief.x, relief.y);
        const float precision = SIFTCU_TILE_SAMPLES_WORTH / doubt;
        const float weight = tile->shows_own_texture ? 1.0f : SIFTCU_RIM_WEIGHT;
        siftcu_add_equation(fit->sums, &equation, trust * precision * weight);
    }
    SIFTCU_BLOCK_SUM(fit->sums);
    SIFTCU_UNROLL
    for (int k = 0; k < SIFTCU_POSE_PARAMETERS; k++) {
        const float prior = k % 3 == 2 ? SIFTCU_SHIFT_PRIOR : pose->looseness * (k >= 6 ? SIFTCU_TILT_PRIOR : 1.0f);
        fit->sums[SIFTCU_TRIANGLE(k) + k] += 1.0f / (prior * prior);
    }
    siftcu_factorise(fit->sums, SIFTCU_POSE_PARAMETERS);
    siftcu_solve(fit->sums, SIFTCU_POSE_PARAMETERS, fit->sums + SIFTCU_NORMAL_MATRIX_SIZE);
    SIFTCU_UNROLL
    for (int k = 0; k < SIFTCU_POSE_PARAMETERS; k++)
        fit->parameters[k] = (float)fit->sums[SIFTCU_NORMAL_MATRIX_SIZE + k];
}

/* The standard deviation of the least certain corner, as a share of the diagonal. */
SIFTCU_STEP float siftcu_corner_uncertainty(const siftcu_pose_fit *fit, const siftcu_surface_state *state)
{
    double worst = 0.0;
    for (int corner = 0; corner < 4; corner++) {
        const siftcu_point place = siftcu_centre_point(fit->centre, state->corners[corner].x, state->corners[corner].y);
        const siftcu_tile_equation equation = siftcu_equation_between(place, place);
        double variance = 0.0;
        SIFTCU_UNROLL
        for (int axis = 0; axis < 2; axis++) {
            double solved[SIFTCU_POSE_PARAMETERS];
            for (int k = 0; k < SIFTCU_POSE_PARAMETERS; k++)
                solved[k] = equation.rows[axis][k];
            siftcu_solve(fit->sums, SIFTCU_POSE_PARAMETERS, solved);
            for (int k = 0; k < SIFTCU_POSE_PARAMETERS; k++)
                variance += solved[k] * equation.rows[axis][k];
        }
        worst = fmax(worst, variance);
    }
    return 0.5f * sqrtf((float)worst);
}

/* For a block: counts the tiles that bear the fitted pose out. A share of them is by contrast, since a faint tile
 * is lost to noise sooner. */
SIFTCU_STEP void siftcu_weigh_support(siftcu_pose *pose, const siftcu_surface_data *surface, const siftcu_pose_fit *fit,
                                      const siftcu_mat3 *fitted)
{
    enum { IN_VIEW, INLIERS, SQUARED_ERROR, INNER, INNER_HELD, RIM, RIM_HELD, SUMS };
    double sums[SUMS] = {0};
    SIFTCU_FOR_BLOCK (i, surface->state->tile_count) {
        const siftcu_tile *tile = &surface->tiles[i];
        const siftcu_tile_sighting sighting = pose->tiles[i];
        if (!sighting.is_in_view)
            continue;
        const siftcu_tile_equation equation =
            siftcu_equation_of(tile, sighting.position, fit->centre, &fit->from_frame);
        const siftcu_point off = siftcu_equation_error(&equation, fit->parameters);
        const bool holds = sighting.found && siftcu_weighted_product(equation.information, off.x, off.y, off.x, off.y) <
                                                 SIFTCU_TILE_INLIER_ERROR;
        const siftcu_affine expected = siftcu_place_tile(tile, fitted);
        const float inner = tile->is_on_rim ? 0.0f : tile->contrast, rim = tile->contrast - inner;
        sums[IN_VIEW] += 1.0;
        sums[INNER] += inner;
        sums[RIM] += rim;
        pose->tiles[i].is_inlier = holds;
        if (!holds)
            continue;
        sums[INLIERS] += 1.0;
        sums[SQUARED_ERROR] +=
            siftcu_square_distance(sighting.position.x - expected.x, sighting.position.y - expected.y);
        sums[INNER_HELD] += inner;
        sums[RIM_HELD] += rim;
    }
    SIFTCU_BLOCK_SUM(sums);
    if (siftcu_block_thread() > 0)
        return;
    pose->tiles_in_view = (int)sums[IN_VIEW];
    pose->inliers = (int)sums[INLIERS];
    pose->error = sqrtf((float)sums[SQUARED_ERROR] / (float)siftcu_max(pose->inliers, 1));
    pose->support = fmaxf((float)sums[INNER_HELD] / ((float)sums[INNER] + SIFTCU_TINY),
                          (float)sums[RIM_HELD] / (SIFTCU_RIM_DISTRUST * (float)sums[RIM] + SIFTCU_TINY));
}

/* For a block. The first round starts from the proposed pose, and each later one from the last fit. */
SIFTCU_STEP void siftcu_fit_pose(siftcu_pose *pose, const siftcu_surface_data *surface)
{
    siftcu_pose_fit fit;
    fit.centre = siftcu_plane_centre(surface->state);
    const siftcu_mat3 to_frame = siftcu_multiply_3x3(pose->proposed, siftcu_to_pixels(fit.centre));
    fit.from_frame = siftcu_narrow_matrix(siftcu_adjugate_3x3(to_frame).m);
    for (int k = 0; k < SIFTCU_POSE_PARAMETERS; k++)
        fit.parameters[k] = pose->parameters[k];
    float scale = SIFTCU_FIRST_TILE_SCALE;
    for (int round = 0; round < SIFTCU_REWEIGHTINGS; round++, scale *= SIFTCU_TILE_SCALE_SHRINK)
        siftcu_reweight(&fit, surface, pose, scale);

    const float *p = fit.parameters;
    const siftcu_mat3 change = {{1.0 + p[0], p[1], p[2], p[3], 1.0 + p[4], p[5], p[6], p[7], 1.0}};
    const siftcu_mat3 fitted =
        siftcu_multiply_3x3(siftcu_multiply_3x3(to_frame, change), siftcu_from_pixels(fit.centre));
    siftcu_weigh_support(pose, surface, &fit, &fitted);
    if (siftcu_block_thread() > 0)
        return;
    for (int k = 0; k < SIFTCU_POSE_PARAMETERS; k++)
        pose->parameters[k] = p[k];
    pose->fitted = siftcu_normalise_pose(fitted, surface->state);
    pose->uncertainty = siftcu_corner_uncertainty(&fit, surface->state);
    pose->is_alive = pose->inliers > 0;
}

#endif
