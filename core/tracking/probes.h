/* Probes: large patches on a lattice over the picture, which are followed as tracks are but give no points.
 *
 * They are read from a coarse level, so they hold through the blur and noise that tracks do not, and on surfaces too
 * faint for features. They also remember the scene. A probe takes a new template only while tracks that are older than
 * its last one go on around it, so a scene that is replaced by degrees leaves its probes unfound. */
#ifndef SIFTCU_CORE_TRACKING_PROBES_H
#define SIFTCU_CORE_TRACKING_PROBES_H

#include "core/tracking/course.h"

/* In frames. */
enum {
    SIFTCU_PROBE_MEMORY = 48,    /* the most for which it waits for its witnesses, and so the slowest dissolve */
    SIFTCU_ESTABLISHED_AGE = 12, /* of a witness that vouches for the scene, if the shot is old enough to have any */
};

#define SIFTCU_MAX_PROBE_TRAVEL 3.0f /* in its radii */

#define SIFTCU_BURNT_OUT 0.93f /* a mean grey at which a flash has left only scraps */

/* The standard deviation of its samples, where white is 1. At a probe's scale, a sensor's noise has less than the
 * first. */
#define SIFTCU_MIN_CONTRAST 0.003f
#define SIFTCU_BOLD_CONTRAST 0.02f

/* The discs at the ends touch the borders. */
SIFTCU_MATH float siftcu_lattice_place(int index, int count, int length, float radius)
{
    const float share = count > 1 ? (float)index / (float)(count - 1) : 0.5f;
    return radius + share * ((float)(length - 1) - 2.0f * radius);
}

SIFTCU_STEP siftcu_affine siftcu_probe_home(const siftcu_tracking *tracking, int index)
{
    const float radius = tracking->probe_radius;
    const int columns = tracking->probe_columns;
    const siftcu_affine home = {siftcu_lattice_place(index % columns, columns, tracking->width, radius),
                                siftcu_lattice_place(index / columns, tracking->probe_rows, tracking->height, radius),
                                radius,
                                0.0f,
                                0.0f,
                                radius};
    return home;
}

/* For a CUDA warp. A disc that the mask touches has none, since what is masked must not count. */
SIFTCU_STEP float siftcu_measure_contrast(const siftcu_tracking_job *job, siftcu_affine home)
{
    const siftcu_sample_pattern *pattern = job->tracking.pattern;
    float grey[SIFTCU_LANE_SAMPLES], masked = 0.0f;
    siftcu_read_patch(grey, pattern, siftcu_choose_level(&job->source, home), home, 0.0f, 0.0f);
    const float mean = siftcu_remove_mean(grey);
    SIFTCU_FOR_LANES (i, SIFTCU_PATCH_SAMPLES)
        masked +=
            !siftcu_mask_allows(*job->frame.mask, home.x + home.ux * pattern->u[i], home.y + home.vy * pattern->v[i]);
    const float deviation = sqrtf(siftcu_patch_dot(grey, grey) / SIFTCU_PATCH_SAMPLES);
    return siftcu_warp_sum(masked) == 0.0f && mean < SIFTCU_BURNT_OUT ? deviation : 0.0f;
}

/* The witnesses at its home that were well established when it was placed. Younger ones may belong to what has come in
 * since. */
SIFTCU_STEP siftcu_testimony siftcu_hear_old_witnesses(const siftcu_tracking *tracking, int index)
{
    const siftcu_probe *probe = &tracking->probes[index];
    const int established = siftcu_min(probe->first_witnesses.oldest_age / 2, SIFTCU_ESTABLISHED_AGE);
    return siftcu_hear_witnesses(tracking, siftcu_probe_home(tracking, index), probe->age + established);
}

/* One that was lost before it reached the border has not: its part of the scene is still missing. */
SIFTCU_STEP bool siftcu_has_left_view(const siftcu_tracking *tracking, const siftcu_probe *probe)
{
    return !probe->course.misses && !siftcu_is_in_view(tracking, probe->alignment.warp);
}

/* It is due if most of its witnesses vouch for the scene. Otherwise it waits for them, but only twice as long as they
 * had lasted, and only until the camera has moved on, which changes any view. */
SIFTCU_STEP bool siftcu_is_probe_due(const siftcu_tracking *tracking, const siftcu_probe *probe, int old_witnesses)
{
    const bool vouched = 2 * old_witnesses > probe->first_witnesses.cells;
    const int patience = siftcu_min(2 * probe->first_witnesses.oldest_age, SIFTCU_PROBE_MEMORY);
    return vouched || probe->age >= patience || probe->travel > SIFTCU_MAX_PROBE_TRAVEL * tracking->probe_radius ||
           siftcu_has_left_view(tracking, probe);
}

/* What it knows of the background stays with its part of the picture. */
SIFTCU_STEP void siftcu_place_probe(const siftcu_tracking *tracking, siftcu_probe *probe, int index)
{
    const bool afresh = tracking->state->starts_afresh;
    siftcu_course course = probe->course;
    if (afresh || course.misses)
        memset(&course, 0, sizeof course);
    course.warp = siftcu_probe_home(tracking, index);
    probe->course = course;
    probe->age = 0;
    probe->travel = 0.0f;
    const siftcu_testimony none = {0, 0, 0};
    probe->first_witnesses = afresh ? none : siftcu_hear_witnesses(tracking, course.warp, 0);
    probe->had_contrast = probe->sees_contrast;
}

/* For one thread, once the camera's motion is known. */
SIFTCU_STEP void siftcu_update_probe(const siftcu_tracking *tracking, int index)
{
    siftcu_probe *probe = &tracking->probes[index];
    if (!tracking->state->starts_afresh) {
        const siftcu_affine from = probe->course.warp;
        siftcu_advance_course(tracking, &probe->course, probe->alignment);
        probe->travel += sqrtf(siftcu_squared_step(siftcu_pair_of(from, probe->course.warp)));
        probe->age += siftcu_min(tracking->state->frames_back, SIFTCU_PROBE_MEMORY);
    }
    probe->is_due |= tracking->state->starts_afresh;
    if (probe->is_due)
        siftcu_place_probe(tracking, probe, index);
}

#endif
