/* The steps that follow surfaces: see surfaces.h. */
#ifndef SIFTCU_CORE_FOLLOWING_SURFACE_STEPS_H
#define SIFTCU_CORE_FOLLOWING_SURFACE_STEPS_H

#include "core/following/poses.h"

SIFTCU_STEP bool siftcu_is_due_to_learn(const siftcu_surfaces_job *job, const siftcu_surface_state *state)
{
    return !state->is_learnt && state->is_target == !job->camera;
}

SIFTCU_STEP bool siftcu_is_on_surface(const siftcu_surface_state *state, siftcu_keypoint feature)
{
    return siftcu_depth_within(state, feature.x, feature.y) >= 0.0f;
}

/* For a block. */
SIFTCU_STEP void siftcu_keep_surface_features(const siftcu_frame *frame, const siftcu_surface_data *surface)
{
    const siftcu_registration *kept = &surface->registration;
    const int features = siftcu_count_matched(frame, kept);
    int own = 0, count;
    SIFTCU_FOR_CHUNK (i, features)
        own += siftcu_is_on_surface(surface->state, frame->features[i]);
    int next = siftcu_block_exclusive_sum(own, &count);
    SIFTCU_FOR_CHUNK (i, features) {
        if (!siftcu_is_on_surface(surface->state, frame->features[i]))
            continue;
        kept->keypoints[next] = frame->features[i];
        for (int word = 0; word < SIFTCU_DESCRIPTOR_WORDS; word++)
            ((uint32_t *)kept->descriptors)[next * SIFTCU_DESCRIPTOR_WORDS + word] =
                ((const uint32_t *)frame->descriptors)[i * SIFTCU_DESCRIPTOR_WORDS + word];
        next++;
    }
    if (siftcu_block_thread() == 0)
        *kept->count = count;
}

/* Keeps the features that lie on each new surface, and counts its tiles.
 * Threads: a block to a surface. A thread takes a run of features, and a prefix sum keeps them in order.
 * Memory:  scattered, but only once for a surface. */
SIFTCU_STEP void siftcu_learn_features(const siftcu_surfaces_job *job)
{
    SIFTCU_FOR_BLOCKS (i, job->count) {
        const siftcu_surface_data *surface = job->surfaces[i];
        if (!siftcu_is_due_to_learn(job, surface->state))
            continue;
        siftcu_keep_surface_features(&job->frame, surface);
        if (siftcu_block_thread() == 0)
            surface->state->tile_count =
                siftcu_lay_out_tile(surface->tiles, 0, surface->state, siftcu_finest_radius(&job->source));
    }
}

/* Makes the templates of each new surface's tiles, and restores the others' after a cut.
 * Threads: wide. A CUDA warp to a tile.
 * Memory:  as in siftcu_make_templates(). */
SIFTCU_STEP void siftcu_learn_tiles(const siftcu_surfaces_job *job, siftcu_part part)
{
    SIFTCU_FOR_WARPS (i, job->count * SIFTCU_MAX_TILES, part) {
        const siftcu_surface_data *surface = job->surfaces[i / SIFTCU_MAX_TILES];
        const int index = i % SIFTCU_MAX_TILES;
        if (index >= surface->state->tile_count)
            continue;
        if (siftcu_is_due_to_learn(job, surface->state))
            siftcu_learn_tile(job, surface, index);
        else if (job->camera && job->camera->starts_afresh)
            siftcu_restore_tile(&surface->tiles[index]);
    }
}

/* Turns the matches with each surface into pairs of positions.
 * Threads and memory: a block to a surface, as in siftcu_pair_with_reference(). */
SIFTCU_STEP void siftcu_pair_with_surfaces(const siftcu_surfaces_job *job)
{
    SIFTCU_FOR_BLOCKS (i, job->count)
        siftcu_pair_up(&job->frame, &job->surfaces[i]->registration);
}

/* Tries RANSAC's samples.
 * Threads and memory: as in siftcu_hypothesise_camera(). */
SIFTCU_STEP void siftcu_hypothesise_poses(const siftcu_surfaces_job *job, siftcu_part part)
{
    for (int i = 0; i < job->count; i++) {
        const siftcu_fitting *fitting = &job->surfaces[i]->registration.fitting;
        siftcu_ransac_search(&fitting->ransac, siftcu_pose_estimator(), fitting, 0, fitting->ransac.max_samples, part);
    }
}

/* Refines the best hypothesis, and proposes the poses.
 * Threads: a block to a surface, which shares out the pairs and sums over them. Its first thread then proposes.
 * Memory:  reads the pairs for each refinement. */
SIFTCU_STEP void siftcu_propose_poses(const siftcu_surfaces_job *job)
{
    SIFTCU_FOR_BLOCKS (i, job->count)
        siftcu_propose_surface_poses(job, job->surfaces[i]);
}

/* Seeks every tile from every pose that is alive.
 * Threads: wide. A CUDA warp to a tile of a pose.
 * Memory:  as in siftcu_follow_patches(). */
SIFTCU_STEP void siftcu_seek_tiles(const siftcu_surfaces_job *job, siftcu_part part)
{
    const int poses = job->count * SIFTCU_POSES;
    SIFTCU_FOR_WARPS (i, poses * SIFTCU_MAX_TILES, part) {
        const siftcu_surface_data *surface = job->surfaces[i % poses / SIFTCU_POSES];
        siftcu_pose *pose = &surface->poses[i % SIFTCU_POSES];
        const int tile = i / poses;
        if (!pose->is_alive || tile >= surface->state->tile_count)
            continue;
        const siftcu_tile_sighting sighting = siftcu_seek_tile(job, &surface->tiles[tile], &pose->fitted);
        if (siftcu_lane() == 0)
            pose->tiles[tile] = sighting;
    }
}

/* Fits every pose that is alive.
 * Threads: a block to a pose, which shares out the tiles and sums over them.
 * Memory:  reads the tiles' sightings for each reweighting. */
SIFTCU_STEP void siftcu_fit_poses(const siftcu_surfaces_job *job)
{
    SIFTCU_FOR_BLOCKS (i, job->count * SIFTCU_POSES) {
        const siftcu_surface_data *surface = job->surfaces[i / SIFTCU_POSES];
        if (surface->poses[i % SIFTCU_POSES].is_alive)
            siftcu_fit_pose(&surface->poses[i % SIFTCU_POSES], surface);
    }
}

/* Chooses each surface's pose, and reports it.
 * Threads: wide. A thread to a surface.
 * Memory:  the report goes across the bus. */
SIFTCU_STEP void siftcu_report_surfaces(const siftcu_surfaces_job *job, siftcu_part part)
{
    SIFTCU_FOR_EACH (i, job->count, part)
        siftcu_conclude_surface(job, job->surfaces[i], &job->report[i]);
}

/* Adapts the tiles of each surface that was seen.
 * Threads: wide. A CUDA warp to a tile.
 * Memory:  as in siftcu_make_templates(). */
SIFTCU_STEP void siftcu_adapt_tiles(const siftcu_surfaces_job *job, siftcu_part part)
{
    SIFTCU_FOR_WARPS (i, job->count * SIFTCU_MAX_TILES, part) {
        const siftcu_surface_data *surface = job->surfaces[i % job->count];
        const siftcu_pose *pose = &surface->poses[surface->state->chosen_pose];
        const int tile = i / job->count;
        if (surface->state->sighting == SIFTCU_SIGHTING_SEEN && tile < surface->state->tile_count &&
            pose->tiles[tile].is_inlier)
            siftcu_adapt_tile(job, &surface->tiles[tile], pose->tiles[tile], &pose->fitted);
    }
}

#endif
