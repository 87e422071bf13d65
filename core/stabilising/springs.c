#include "core/stabilising/springs.h"

#define STIFFENING 8.0 /* from one stage to the next */

enum { ROUNDS_PER_STAGE = 3, LAST_STAGE_ROUNDS = 20, HALVINGS = 12 };

static int count_springs(const siftcu_springs *springs)
{
    return springs->frames * springs->rule->count;
}

void siftcu_springs_start(siftcu_springs *springs, const siftcu_crop_rule *rule)
{
    springs->frames = 0;
    springs->rule = rule;
    memset(springs->changes, 0, sizeof springs->changes);
}

void siftcu_springs_add(siftcu_springs *springs, const siftcu_canvas *canvas, const siftcu_correction *correction)
{
    const siftcu_field field = siftcu_field_of(canvas, correction);
    siftcu_crop_limit limits[SIFTCU_MAX_CROP_LIMITS];
    springs->rule->list(limits, canvas, &field);
    siftcu_spring *added = &springs->springs[count_springs(springs)];
    for (int i = 0; i < springs->rule->count; i++)
        added[i] = (siftcu_spring){.limit = limits[i], .slack = limits[i].slack};
    springs->frames++;
}

static bool is_any_pressed(const siftcu_spring *springs, int count)
{
    for (int i = 0; i < count; i++)
        if (springs[i].slack < 0)
            return true;
    return false;
}

static void press(siftcu_equations *equations, int frame, const siftcu_crop_limit *limit, double stiffness)
{
    for (int mode = 0; mode < equations->modes; mode++) {
        const double pull = stiffness * limit->gradient[mode];
        equations->right[frame * equations->modes + mode] -= pull * limit->slack;
        for (int other = 0; other <= mode; other++)
            siftcu_equations_block(equations, frame, mode, frame)[other] += pull * limit->gradient[other];
    }
}

/* Solves as if the springs that are pressed would stay so, and no others. Gives whether they do. */
static bool find_step(siftcu_springs *springs, const siftcu_equations *path, double stiffness)
{
    const int modes = springs->rule->modes, per_frame = springs->rule->count;
    siftcu_equations_extract(&springs->equations, path, modes);
    for (int i = 0; i < count_springs(springs); i++)
        if (springs->springs[i].slack < 0)
            press(&springs->equations, i / per_frame, &springs->springs[i].limit, stiffness);
    siftcu_equations_solve(&springs->equations);
    bool is_balanced = true;
    for (int i = 0; i < count_springs(springs); i++) {
        siftcu_spring *spring = &springs->springs[i];
        spring->next_slack = spring->limit.slack;
        for (int mode = 0; mode < modes; mode++)
            spring->next_slack += spring->limit.gradient[mode] * springs->equations.right[i / per_frame * modes + mode];
        spring->next_force = spring->slack < 0 ? -stiffness * spring->next_slack : 0;
        is_balanced &= (spring->next_slack < 0) == (spring->slack < 0);
    }
    return is_balanced;
}

static double mix(double from, double to, double share)
{
    return from + share * (to - from);
}

/* The energy's slope, a share of the way along the step. The path resists with the forces that bent it there. */
static double slope_at(const siftcu_springs *springs, double stiffness, double share)
{
    double slope = 0;
    for (const siftcu_spring *spring = springs->springs; spring < springs->springs + count_springs(springs); spring++) {
        const double slack = mix(spring->slack, spring->next_slack, share);
        slope += (spring->next_slack - spring->slack) *
                 (mix(spring->force, spring->next_force, share) + (slack < 0 ? stiffness * slack : 0));
    }
    return slope;
}

/* Whole steps could go in a circle. This ends just past the least energy, where a new spring has been met. */
static double search_step(const siftcu_springs *springs, double stiffness)
{
    double share = 1;
    for (int i = 1; i <= HALVINGS; i++)
        if (slope_at(springs, stiffness, share - ldexp(1, -i)) > 0)
            share -= ldexp(1, -i);
    return share;
}

static void take_step(siftcu_springs *springs, double share)
{
    for (siftcu_spring *spring = springs->springs; spring < springs->springs + count_springs(springs); spring++) {
        spring->slack = mix(spring->slack, spring->next_slack, share);
        spring->force = mix(spring->force, spring->next_force, share);
    }
    for (int i = 0; i < springs->frames * springs->rule->modes; i++)
        springs->changes[i] = mix(springs->changes[i], springs->equations.right[i], share);
}

static void run_stage(siftcu_springs *springs, const siftcu_equations *path, double stiffness, int rounds)
{
    bool is_balanced = false;
    for (int round = 0; round < rounds && !is_balanced; round++) {
        is_balanced = find_step(springs, path, stiffness);
        take_step(springs, is_balanced ? 1 : search_step(springs, stiffness));
    }
}

void siftcu_springs_balance(siftcu_springs *springs, const siftcu_equations *path, double softest, double stiffest)
{
    if (!is_any_pressed(springs->springs, count_springs(springs)))
        return;
    for (int stage = 1; softest * pow(STIFFENING, stage) < stiffest; stage++)
        run_stage(springs, path, softest * pow(STIFFENING, stage), ROUNDS_PER_STAGE);
    run_stage(springs, path, stiffest, LAST_STAGE_ROUNDS);
}

bool siftcu_springs_apply(const siftcu_springs *springs, int frame, siftcu_correction *correction)
{
    const siftcu_crop_rule *rule = springs->rule;
    for (int mode = 0; mode < rule->modes; mode++)
        correction->amplitudes[mode] += springs->changes[frame * rule->modes + mode];
    return is_any_pressed(&springs->springs[(ptrdiff_t)frame * rule->count], rule->count);
}
