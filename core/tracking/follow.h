/* Measuring where every track and probe is in the new frame. Nothing else changes, since the frame may yet be lost. */
#ifndef SIFTCU_CORE_TRACKING_FOLLOW_H
#define SIFTCU_CORE_TRACKING_FOLLOW_H

#include "core/tracking/probes.h"

/* Tries the guide's samples, enters the pairs in their grid, and tests the frame for contrast.
 * Threads: wide. A CUDA warp to a sample, whose lanes share out the scoring; a thread to a pair; a warp to a probe.
 * Memory:  a sample reads up to 512 pairs. Its score and a pair's cell are each one atomic maximum. */
SIFTCU_STEP void siftcu_prepare_search(const siftcu_tracking_job *job, siftcu_part part)
{
    const siftcu_tracking *tracking = &job->tracking;
    const siftcu_fitting *fitting = &tracking->reference.fitting;
    siftcu_search_homographies(fitting, part);
    SIFTCU_FOR_EACH (i, fitting->ransac.state->count, part)
        siftcu_grid_insert(&tracking->pair_grid, fitting->pairs[i].x1, fitting->pairs[i].y1, 0, i);
    SIFTCU_FOR_WARPS (i, siftcu_count_probes(tracking), part)
        tracking->contrasts[i] = siftcu_measure_contrast(job, siftcu_probe_home(tracking, i));
}

SIFTCU_STEP void siftcu_record_track(const siftcu_tracking_job *job, int index, const siftcu_course *course,
                                     siftcu_alignment alignment)
{
    job->tracking.alignments[index] = alignment;
    if (alignment.found && siftcu_mask_allows(*job->frame.mask, alignment.warp.x, alignment.warp.y))
        siftcu_nominate_witness(&job->tracking, course, index, alignment.warp);
}

/* Searches for the probes and the tracks, and elects the witnesses.
 * Threads: wide. A CUDA warp to a patch, whose first lane writes the result.
 * Memory:  an iteration reads 1.8 KiB of the template, and 128 samples of the pyramid. */
SIFTCU_STEP void siftcu_follow_patches(const siftcu_tracking_job *job, siftcu_part part)
{
    const siftcu_tracking *tracking = &job->tracking;
    const siftcu_guide guide = siftcu_read_guide(tracking);
    const int probes = siftcu_count_probes(tracking);
    SIFTCU_FOR_WARPS (i, tracking->state->frames_back ? probes + tracking->state->track_count : 0, part) {
        const bool is_probe = i < probes;
        const int slot = is_probe ? i : siftcu_slot_of(tracking, i - probes);
        const siftcu_course *course = is_probe ? &tracking->probes[slot].course : &tracking->tracks[slot].course;
        const siftcu_template *templ = is_probe ? &tracking->probes[slot].templ : &tracking->templates[slot];
        siftcu_alignment alignment = siftcu_search_for(job, &guide, course, templ);
        alignment.found &= !is_probe || (tracking->probes[slot].had_contrast && tracking->contrasts[slot] > 0.0f);
        if (siftcu_lane() > 0)
            continue;
        if (is_probe)
            tracking->probes[slot].alignment = alignment;
        else
            siftcu_record_track(job, i - probes, course, alignment);
    }
}

#endif
