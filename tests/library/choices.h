/* Choosing points and surfaces, and comparing what a frame shows of them with the truth. */
#ifndef SIFTCU_TESTS_CHOICES_H
#define SIFTCU_TESTS_CHOICES_H

#include "tests/library/clip.h"

void choose_point(siftcu_tracker *tracker, int64_t id, position at);

/* The frame must list it. */
siftcu_chosen_point chosen_point(siftcu_tracked_frame frame, int64_t id);
siftcu_surface chosen_surface(siftcu_tracked_frame frame, int64_t id);

/* These ask about the clip's last frame. Tolerances are in pixels. */
void require_point_at(const clip *video, int64_t id, position truth, float tolerance);
void require_point_is(const clip *video, int64_t id, siftcu_sighting sighting);

typedef struct quad {
    position corners[4];
} quad;

/* The outer corners of its pixels, clockwise from the top left. */
quad outline_of(box area);
quad move_quad(quad shape, motion by);

siftcu_status add_region(siftcu_tracker *tracker, int64_t id, quad shape, siftcu_error *err);
void choose_region(siftcu_tracker *tracker, int64_t id, quad shape);

/* The picture is wiped afterwards, since the tracker must not need it. */
void choose_target(siftcu_tracker *tracker, int64_t id, picture source, box area);

void require_surface_at(const clip *video, int64_t id, quad truth, float tolerance);
void require_surface_is(const clip *video, int64_t id, siftcu_sighting sighting);

#endif
