/* A solver in the form that tests want. */
#ifndef SIFTCU_TESTS_SOLVES_H
#define SIFTCU_TESTS_SOLVES_H

#include "tests/library/takes.h"

siftcu_solver *new_solver(siftcu_context *context, siftcu_path_params params);
void add_frames(siftcu_solver *solver, const footage *film, frame_range range);

/* Solves, requires so many shots and all that the header promises of each, and gives the first. */
const siftcu_shot *solve_into(siftcu_solver *solver, int shots);

/* These three together, on the test's context. `lens` may be NULL. */
siftcu_solver *solved(const footage *film, const siftcu_lens *lens, int shots);

#endif
