/* Surveying the new frame: how much it shows, and how much of that is the reference's scene.
 *
 * Each probe answers for its part of the picture. That part is still there if the probe was found, or as far as its old
 * witnesses carry over. */
#ifndef SIFTCU_CORE_TRACKING_SURVEY_H
#define SIFTCU_CORE_TRACKING_SURVEY_H

#include "core/tracking/camera.h"
#include "core/tracking/drift.h"
#include "core/tracking/probes.h"

/* A probe's part counts for its witnesses' cells, and for this many more if it had contrast. */
#define SIFTCU_CONTRAST_CELLS 3.0f

#define SIFTCU_WITNESS_CELLS 2.0f /* that an old witness speaks for, since some always end by chance */

/* A probe votes for the cells around it that have no witness, with this share of a vote for each, and for itself. */
#define SIFTCU_PROBE_VOTE 0.25f

#define SIFTCU_FINE_SCALE 0.3f /* of a patch's least radius: blur leaves no features so fine */

/* The sums of a survey. */
enum {
    SIFTCU_SUM_EXPECTED, /* cells of the scene */
    SIFTCU_SUM_HELD,     /* those that are still there */
    SIFTCU_SUM_MOVING,   /* those of them that have moved in the frame */
    SIFTCU_SUM_CONTRAST,
    SIFTCU_SUM_BOLD,
    SIFTCU_SUM_WITNESSES,
    SIFTCU_SUM_VETERANS,
    SIFTCU_SUM_STEPS,
    SIFTCU_SUM_SLIPPAGE,
    SIFTCU_SUM_ENERGY, /* the squares of the features' responses */
    SIFTCU_SUM_ENERGY_PER_SCALE,
    SIFTCU_SUM_DETAIL,
    SIFTCU_SURVEY_SUMS,
};

/* What is behind an overlay tugs at its tracks, so a small step does not count. */
SIFTCU_STEP bool siftcu_has_moved(const siftcu_tracking *tracking, siftcu_pair pair)
{
    return !siftcu_is_inlier(&tracking->camera.ransac, siftcu_squared_step(pair));
}

/* Also decides whether the probe is due to be placed again. */
SIFTCU_STEP void siftcu_survey_probe(double *sums, const siftcu_tracking *tracking, int index)
{
    siftcu_probe *probe = &tracking->probes[index];
    const siftcu_testimony old = siftcu_hear_old_witnesses(tracking, index);
    probe->is_due = siftcu_is_probe_due(tracking, probe, old.cells);
    if (probe->course.is_overlay || siftcu_has_left_view(tracking, probe))
        return;
    const float cells = (float)probe->first_witnesses.cells + (probe->had_contrast ? SIFTCU_CONTRAST_CELLS : 0.0f);
    const bool moved = siftcu_has_moved(tracking, siftcu_pair_of(probe->course.warp, probe->alignment.warp));
    const float found = probe->alignment.found ? cells : 0.0f;
    sums[SIFTCU_SUM_EXPECTED] += cells;
    sums[SIFTCU_SUM_HELD] += fmaxf(found, fminf(SIFTCU_WITNESS_CELLS * (float)old.cells, cells));
    sums[SIFTCU_SUM_MOVING] += fmaxf(moved ? found : 0.0f, fminf((float)old.moving, cells));
}

SIFTCU_STEP void siftcu_survey_feature(double *sums, const siftcu_tracking *tracking, siftcu_keypoint feature)
{
    const float energy = feature.response * feature.response;
    sums[SIFTCU_SUM_ENERGY] += energy;
    sums[SIFTCU_SUM_ENERGY_PER_SCALE] += energy / feature.scale;
    sums[SIFTCU_SUM_DETAIL] += feature.scale < SIFTCU_FINE_SCALE * tracking->patch_radius ? energy : 0.0f;
}

/* A pair for the camera's motion, unless its vote is 0. After a miss there is no measured place to come from. */
typedef struct siftcu_ballot {
    siftcu_pair pair;
    siftcu_pair_weight weight;
} siftcu_ballot;

SIFTCU_STEP siftcu_ballot siftcu_blank_ballot(void)
{
    const siftcu_ballot blank = {{0.0f, 0.0f, 0.0f, 0.0f}, {0.0f, 0.0f}};
    return blank;
}

/* A background patch comes from where it would have been without its departure. So one that creeps soon stands out, and
 * the errors of one frame's motion are undone by the next's. */
SIFTCU_STEP siftcu_ballot siftcu_cast_ballot(const siftcu_tracking *tracking, const siftcu_course *course,
                                             siftcu_alignment alignment, float vote)
{
    siftcu_ballot ballot = {siftcu_pair_of(course->warp, alignment.warp), siftcu_weigh_pair(course, alignment)};
    const float pixels = course->standing > 0 ? 1.0f * siftcu_departure_tolerance(tracking) : 0.0f;
    ballot.pair.x1 -= pixels * course->departure.x;
    ballot.pair.y1 -= pixels * course->departure.y;
    ballot.weight.vote *= alignment.found && !course->misses ? vote : 0.0f;
    return ballot;
}

/* Also fills in the cell's witness. */
SIFTCU_STEP siftcu_ballot siftcu_poll_cell(double *sums, const siftcu_tracking *tracking, int cell)
{
    const int index = siftcu_grid_read(&tracking->witness_grid, cell);
    siftcu_witness *witness = &tracking->witnesses[cell];
    witness->age = -1;
    if (index == SIFTCU_EMPTY_CELL)
        return siftcu_blank_ballot();
    const siftcu_track track = tracking->tracks[siftcu_slot_of(tracking, index)];
    const siftcu_ballot ballot = siftcu_cast_ballot(tracking, &track.course, tracking->alignments[index], 1.0f);
    witness->age = track.age;
    witness->has_moved = siftcu_has_moved(tracking, ballot.pair);
    sums[SIFTCU_SUM_WITNESSES] += 1.0;
    sums[SIFTCU_SUM_VETERANS] += track.age >= tracking->state->veteran_age;
    sums[SIFTCU_SUM_STEPS] += sqrtf(siftcu_squared_step(ballot.pair));
    sums[SIFTCU_SUM_SLIPPAGE] += siftcu_slippage_of(&track);
    return ballot;
}

SIFTCU_STEP siftcu_ballot siftcu_poll_probe(double *sums, const siftcu_tracking *tracking, int index)
{
    siftcu_probe *probe = &tracking->probes[index];
    sums[SIFTCU_SUM_CONTRAST] += probe->sees_contrast = tracking->contrasts[index] > SIFTCU_MIN_CONTRAST;
    sums[SIFTCU_SUM_BOLD] += tracking->contrasts[index] > SIFTCU_BOLD_CONTRAST;
    if (!tracking->state->frames_back)
        return siftcu_blank_ballot();
    siftcu_survey_probe(sums, tracking, index);
    const int unheard = SIFTCU_NEIGHBOURS - siftcu_hear_witnesses(tracking, probe->alignment.warp, 0).cells;
    return siftcu_cast_ballot(tracking, &probe->course, probe->alignment, SIFTCU_PROBE_VOTE * (float)(1 + unheard));
}

/* For a block: adds the ballots of so many items to the camera's pairs, in order. Gives the new count of those. */
SIFTCU_STEP int siftcu_gather_ballots(double *sums, const siftcu_tracking *tracking, int count, int items,
                                      siftcu_ballot (*poll)(double *, const siftcu_tracking *, int))
{
    for (int first = 0; first < items; first += siftcu_block_size()) {
        const int item = first + siftcu_block_thread();
        const siftcu_ballot ballot = item < items ? poll(sums, tracking, item) : siftcu_blank_ballot();
        int added;
        const int next = count + siftcu_block_exclusive_sum(ballot.weight.vote > 0.0f, &added);
        count += added;
        if (ballot.weight.vote > 0.0f) {
            tracking->camera.pairs[next] = ballot.pair;
            tracking->camera.weights[next] = ballot.weight;
        }
    }
    return count;
}

/* For a block, all of whom get the answer. Also gathers the pairs for the camera's motion. */
SIFTCU_STEP siftcu_survey siftcu_survey_frame(const siftcu_tracking_job *job)
{
    const siftcu_tracking *tracking = &job->tracking;
    double sums[SIFTCU_SURVEY_SUMS] = {0};
    SIFTCU_FOR_BLOCK (i, siftcu_count_matched(&job->frame, &tracking->reference))
        siftcu_survey_feature(sums, tracking, job->frame.features[i]);
    int pairs = siftcu_gather_ballots(sums, tracking, 0, siftcu_count_cells(&tracking->witness_grid), siftcu_poll_cell);
    pairs = siftcu_gather_ballots(sums, tracking, pairs, siftcu_count_probes(tracking), siftcu_poll_probe);
    if (siftcu_block_thread() == 0)
        siftcu_ransac_reset(&tracking->camera.ransac, pairs);
    SIFTCU_BLOCK_SUM(sums);
    const float per_cell = 1.0f / ((float)sums[SIFTCU_SUM_EXPECTED] + SIFTCU_TINY);
    const float per_witness = 1.0f / ((float)sums[SIFTCU_SUM_WITNESSES] + SIFTCU_TINY);
    const siftcu_survey survey = {(float)sums[SIFTCU_SUM_EXPECTED],
                                  (float)sums[SIFTCU_SUM_HELD] * per_cell,
                                  (float)sums[SIFTCU_SUM_MOVING] * per_cell,
                                  (int)sums[SIFTCU_SUM_WITNESSES],
                                  (int)sums[SIFTCU_SUM_VETERANS],
                                  (float)sums[SIFTCU_SUM_STEPS] * per_witness,
                                  (float)sums[SIFTCU_SUM_SLIPPAGE] * per_witness,
                                  (int)sums[SIFTCU_SUM_CONTRAST],
                                  (int)sums[SIFTCU_SUM_BOLD],
                                  (float)sums[SIFTCU_SUM_DETAIL],
                                  (float)sums[SIFTCU_SUM_ENERGY] /
                                      ((float)sums[SIFTCU_SUM_ENERGY_PER_SCALE] + SIFTCU_TINY)};
    return survey;
}

#endif
