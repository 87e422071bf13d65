/* A surface's tiles: laying them out, learning them, and seeking them in a frame. */
#ifndef SIFTCU_CORE_FOLLOWING_TILES_H
#define SIFTCU_CORE_FOLLOWING_TILES_H

#include "core/following/surfaces.h"
#include "core/tracking/search.h"

enum {
    SIFTCU_FINEST_TILES = 240, /* at most, within the rim. With the coarser ones they fill SIFTCU_MAX_TILES */
    SIFTCU_TILES_ACROSS = 5,   /* the finest radii in a narrow surface's width, if that makes them smaller than usual */
};

#define SIFTCU_TILE_PITCH 1.1f /* in radii */

/* As shares of the radius that suits a pyramid's finest level. A tile is made no smaller than the first. It is not
 * sought once it has shrunk to the second, since it would be read far more blurred than it was learnt. */
#define SIFTCU_SMALLEST_TILE 0.5f
#define SIFTCU_SHRUNKEN_TILE 0.45f

#define SIFTCU_MIN_TILE_CONTRAST 0.003f /* the standard deviation of its samples, where white is 1 */
#define SIFTCU_MAX_TILE_RESIDUAL 0.3f
#define SIFTCU_MAX_TILE_TRAVEL 0.6f /* in radii */

#define SIFTCU_STALE_TILE_RESIDUAL 0.12f /* beyond which it is renewed, and its renewed template is tried */
#define SIFTCU_RELIEF_RATE 0.5f /* the share of the way to a new frame's that its relief goes, up to a radius */

/* Its shape is the pose's. Along an edge it stays where it is put, and says nothing. */
SIFTCU_MATH siftcu_damping siftcu_tile_damping(void)
{
    const siftcu_damping damping = {0.3f, 1e4f};
    return damping;
}

/* In pixels, from the nearest side: negative outside. */
SIFTCU_STEP float siftcu_depth_within(const siftcu_surface_state *state, float x, float y)
{
    float depth = INFINITY;
    for (int side = 0; side < 4; side++) {
        const siftcu_point from = state->corners[side], to = state->corners[(side + 1) % 4];
        const float area = (to.x - from.x) * (y - from.y) - (to.y - from.y) * (x - from.x);
        depth = fminf(depth, state->handedness * area / hypotf(to.x - from.x, to.y - from.y));
    }
    return depth;
}

SIFTCU_MATH siftcu_point siftcu_between(siftcu_point from, siftcu_point to, float share)
{
    const siftcu_point point = {from.x + share * (to.x - from.x), from.y + share * (to.y - from.y)};
    return point;
}

/* The share of a side at which one of `count` tiles lies. The first and the last are on the rim, and their neighbours'
 * discs touch it. */
SIFTCU_MATH float siftcu_tile_place(int index, int count, float length, float radius)
{
    if (index == 0 || index == count - 1)
        return index ? 1.0f : 0.0f;
    return count > 3 ? (radius + (float)(index - 1) / (float)(count - 3) * (length - 2.0f * radius)) / length : 0.5f;
}

/* Tiles lie on lattices, each of twice the last one's radius. This places the one of an index, and gives their count.
 */
SIFTCU_STEP int siftcu_lay_out_tile(siftcu_tile *tile, int index, const siftcu_surface_state *state, float usual_radius)
{
    const float width = state->width, height = state->height, narrow = fminf(width, height);
    const float least = fmaxf(SIFTCU_SMALLEST_TILE * usual_radius, fminf(usual_radius, narrow / SIFTCU_TILES_ACROSS));
    int count = 0;
    for (float radius = fmaxf(least, sqrtf(width * height / SIFTCU_FINEST_TILES) / SIFTCU_TILE_PITCH);
         !count || 2.0f * radius <= narrow; radius *= 2.0f) {
        const float pitch = SIFTCU_TILE_PITCH * radius;
        const int columns = 3 + (int)fmaxf((width - 2.0f * radius) / pitch + 0.5f, 0.0f);
        const int rows = 3 + (int)fmaxf((height - 2.0f * radius) / pitch + 0.5f, 0.0f);
        if (count + columns * rows > SIFTCU_MAX_TILES)
            continue;
        const int column = (index - count) % columns, row = (index - count) / columns;
        if (index >= count && row < rows) {
            const siftcu_point *corners = state->corners;
            const float across = siftcu_tile_place(column, columns, width, radius);
            const siftcu_point place = siftcu_between(siftcu_between(corners[0], corners[1], across),
                                                      siftcu_between(corners[3], corners[2], across),
                                                      siftcu_tile_place(row, rows, height, radius));
            tile->x = place.x;
            tile->y = place.y;
            tile->radius = radius;
            tile->is_on_rim = siftcu_depth_within(state, place.x, place.y) < 0.5f * radius;
        }
        count += columns * rows;
    }
    return count;
}

SIFTCU_STEP siftcu_affine siftcu_place_tile(const siftcu_tile *tile, const siftcu_mat3 *pose)
{
    const siftcu_matrix matrix = siftcu_narrow_matrix(pose->m);
    const siftcu_affine disc = {
        tile->x + tile->relief.x, tile->y + tile->relief.y, tile->radius, 0.0f, 0.0f, tile->radius};
    return siftcu_project_patch(&matrix, disc);
}

/* In radii, from its centre to the border: a pose is fitted to it, so more of it must be in view than of a track. */
#define SIFTCU_TILE_MARGIN 0.8f

SIFTCU_STEP bool siftcu_is_tile_in_view(const siftcu_surfaces_job *job, siftcu_affine warp)
{
    return siftcu_is_clear_of_border(&job->source, warp, SIFTCU_TILE_MARGIN) &&
           siftcu_mask_allows(*job->frame.mask, warp.x, warp.y);
}

/* For a CUDA warp. On a blank surface, a tile that touches the rim sees only the fringe of its blur, in which a change
 * of what lies behind looks like a shift. The middle of such a tile has little of its contrast. */
SIFTCU_STEP bool siftcu_has_own_texture(const siftcu_surfaces_job *job, const siftcu_surface_state *state,
                                        const siftcu_tile *tile, float contrast)
{
    const float touching = 1.1f * tile->radius, middle_radius = 0.5f * tile->radius, least_share = 0.3f;
    const siftcu_affine middle = {tile->x, tile->y, middle_radius, 0.0f, 0.0f, middle_radius};
    return !tile->is_on_rim && (siftcu_depth_within(state, tile->x, tile->y) > touching ||
                                siftcu_patch_contrast(&job->source, middle) > least_share * contrast);
}

/* For a CUDA warp. */
SIFTCU_STEP void siftcu_learn_tile(const siftcu_surfaces_job *job, const siftcu_surface_data *surface, int index)
{
    siftcu_tile *tile = &surface->tiles[index];
    if (siftcu_lane() == 0)
        siftcu_lay_out_tile(tile, index, surface->state, siftcu_finest_radius(&job->source));
    siftcu_warp_sync();
    const siftcu_affine warp = {tile->x, tile->y, tile->radius, 0.0f, 0.0f, tile->radius};
    if (!siftcu_is_tile_in_view(job, warp))
        return;
    siftcu_make_template(&tile->anchor, &job->source, warp, siftcu_tile_damping(), true);
    const float contrast = siftcu_patch_contrast(&job->source, warp);
    tile->contrast = contrast > SIFTCU_MIN_TILE_CONTRAST && tile->anchor.max_residual > 0.0f ? contrast : 0.0f;
    tile->shows_own_texture = siftcu_has_own_texture(job, surface->state, tile, contrast);
}

SIFTCU_STEP void siftcu_restore_tile(siftcu_tile *tile)
{
    tile->relief.x = tile->relief.y = 0.0f;
    tile->is_renewed = false;
}

/* For a CUDA warp. */
SIFTCU_STEP siftcu_tile_sighting siftcu_seek_tile(const siftcu_surfaces_job *job, const siftcu_tile *tile,
                                                  const siftcu_mat3 *pose)
{
    const siftcu_affine start = siftcu_place_tile(tile, pose);
    const float radius = siftcu_patch_radius(start);
    siftcu_tile_sighting sighting = {false, false, false, false, {0.0f, 0.0f}, 0.0f};
    sighting.is_in_view = tile->contrast > 0.0f && siftcu_is_tile_in_view(job, start) &&
                          radius > SIFTCU_SHRUNKEN_TILE * fminf(tile->radius, siftcu_finest_radius(&job->source));
    if (!sighting.is_in_view)
        return sighting;
    for (int attempt = 0;
         attempt < 1 + tile->is_renewed && !(sighting.found && sighting.residual < SIFTCU_STALE_TILE_RESIDUAL);
         attempt++) {
        const siftcu_alignment alignment = siftcu_align(attempt ? &tile->renewed : &tile->anchor, &job->source, start);
        if (!alignment.found ||
            !(alignment.residual <
              (sighting.found ? SIFTCU_BETTER_SHARE * sighting.residual : SIFTCU_MAX_TILE_RESIDUAL)) ||
            !(siftcu_radii_between(start, alignment.warp) < SIFTCU_MAX_TILE_TRAVEL))
            continue;
        sighting.found = true;
        sighting.is_anchored = !attempt;
        sighting.position.x = alignment.warp.x;
        sighting.position.y = alignment.warp.y;
        sighting.residual = alignment.residual;
    }
    return sighting;
}

/* For a CUDA warp, and a tile that bore the chosen pose out. */
SIFTCU_STEP void siftcu_adapt_tile(const siftcu_surfaces_job *job, siftcu_tile *tile, siftcu_tile_sighting sighting,
                                   const siftcu_mat3 *pose)
{
    const siftcu_affine warp = siftcu_move_patch(siftcu_place_tile(tile, pose), sighting.position);
    const siftcu_matrix to_first = siftcu_narrow_matrix(siftcu_adjugate_3x3(*pose).m);
    const siftcu_point place = siftcu_project(&to_first, warp.x, warp.y);
    const siftcu_point relief = {tile->relief.x + SIFTCU_RELIEF_RATE * (place.x - tile->x - tile->relief.x),
                                 tile->relief.y + SIFTCU_RELIEF_RATE * (place.y - tile->y - tile->relief.y)};
    const bool is_stale = sighting.residual > SIFTCU_STALE_TILE_RESIDUAL, was_renewed = tile->is_renewed;
    siftcu_warp_sync();
    if (is_stale)
        siftcu_make_template(&tile->renewed, &job->source, warp, siftcu_tile_damping(), true);
    tile->is_renewed = is_stale ? tile->renewed.max_residual > 0.0f : was_renewed;
    if (hypotf(relief.x, relief.y) < tile->radius)
        tile->relief = relief;
}

#endif
