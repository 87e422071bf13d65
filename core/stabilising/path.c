/* Frames are numbered from the first that is not settled, so -1 and -2 have their corrections already. */
#include "core/stabilising/path.h"

/* The longest period, in seconds, that a mode may take out. The more it shows, the sooner it must be gone. */
#define LONGEST_PERIODS                                                                                                \
    {                                                                                                                  \
        INFINITY, 0.7, 0.7, 0.4, 0.3                                                                                   \
    }

/* Where the camera's motion is unknown, a correction keeps still: this is the period of its stiffness. */
#define HOLDING_PERIOD 0.2

/* A limit is a spring, which is stiffened by so much at each stage so that the path eases onto it. */
#define STIFFENING 6.0
#define FINAL_STIFFNESS 100.0 /* over that of one frame against its neighbours */
enum { ROUNDS_PER_STAGE = 3 };

static int count_frames(const siftcu_path *path)
{
    return (int)(path->count - path->settled);
}

static siftcu_knot *knot_at(siftcu_path *path, int frame)
{
    return siftcu_path_knot(path, path->settled + frame);
}

static bool has_knot_before(const siftcu_path *path, int frame)
{
    return path->settled + frame > 0;
}

/* In radians a second. */
static double cutoff_of(const siftcu_path *path, const siftcu_mode *mode)
{
    const double periods[SIFTCU_DISTORTIONS] = LONGEST_PERIODS;
    return 2 * M_PI / fmin(path->smoothing, periods[mode->distortion]);
}

/* Adds weight (now a + before b - goal)^2, where a is a mode's amplitude in a frame, and b that in the one before. */
static void add_cost(siftcu_path *path, int frame, int mode, double now, double before, double goal, double weight)
{
    siftcu_equations *equations = &path->equations;
    if (before != 0 && frame == 0) {
        goal -= before * knot_at(path, -1)->correction.amplitudes[mode];
    } else if (before != 0) {
        siftcu_equations_block(equations, frame - 1, mode, frame - 1)[mode] += weight * before * before;
        siftcu_equations_block(equations, frame, mode, frame - 1)[mode] += weight * now * before;
        equations->right[(frame - 1) * SIFTCU_MODES + mode] += weight * before * goal;
    }
    siftcu_equations_block(equations, frame, mode, frame)[mode] += weight * now * now;
    equations->right[frame * SIFTCU_MODES + mode] += weight * now * goal;
}

static void add_amplitudes(siftcu_path *path, const siftcu_canvas *canvas, int frame)
{
    const siftcu_knot *knot = knot_at(path, frame);
    const bool holds = has_knot_before(path, frame) && !knot->step.is_known;
    for (int mode = 0; mode < SIFTCU_MODES; mode++) {
        const double squared = pow(cutoff_of(path, &canvas->modes[mode]), 2);
        add_cost(path, frame, mode, 1, 0, knot->target.amplitudes[mode], squared * squared * knot->step.seconds);
        if (holds)
            add_cost(path, frame, mode, 1, -1, 0, pow(2 * M_PI / HOLDING_PERIOD, 2) / knot->step.seconds);
    }
}

/* Adds where the modes of two of a shake's three frames meet. `first` is the number of its first. */
static void add_shake_block(siftcu_path *path, const siftcu_mode *modes, const siftcu_shake *shake, int first,
                            int later, int earlier)
{
    const int frame = first + later, other = first + earlier;
    for (int mode = 0; mode < SIFTCU_MODES; mode++) {
        const siftcu_mode *own = &modes[mode];
        const double *x = shake->products[later * SIFTCU_TERMS + own->term[0]];
        const double *y = shake->products[later * SIFTCU_TERMS + own->term[1]];
        double *right = &path->equations.right[frame * SIFTCU_MODES + mode];
        if (other == frame)
            *right -= own->share[0] * x[SIFTCU_OWN_ACCELERATION] + own->share[1] * y[SIFTCU_OWN_ACCELERATION + 1];
        for (int i = 0; i < (other == frame ? mode + 1 : SIFTCU_MODES); i++) {
            const double entry = own->share[0] * modes[i].share[0] * x[earlier * SIFTCU_TERMS + modes[i].term[0]] +
                                 own->share[1] * modes[i].share[1] * y[earlier * SIFTCU_TERMS + modes[i].term[1]];
            if (other < 0)
                *right -= entry * knot_at(path, other)->correction.amplitudes[i];
            else
                siftcu_equations_block(&path->equations, frame, mode, other)[i] += entry;
        }
    }
}

static void add_shake(siftcu_path *path, const siftcu_canvas *canvas, int frame)
{
    const int first = frame - (SIFTCU_SPAN - 1);
    for (int later = siftcu_max(-first, 0); later < SIFTCU_SPAN; later++)
        for (int earlier = 0; earlier <= later; earlier++)
            add_shake_block(path, canvas->modes, &knot_at(path, frame)->shake, first, later, earlier);
}

/* The cost of coming to rest after the window, if the camera were to keep its speed. Without it, a path with a short
 * window would swing for ever. That speed is mostly shake, so a long window, which has no need of it, takes little. */
static void add_future(siftcu_path *path, const siftcu_canvas *canvas)
{
    const int last = count_frames(path) - 1;
    if (!has_knot_before(path, last))
        return;
    double window = 0;
    for (int frame = 1; frame <= last; frame++)
        window += knot_at(path, frame)->step.seconds;
    const siftcu_knot *knot = knot_at(path, last), *before = knot_at(path, last - 1);
    const double rate = 1 / knot->step.seconds;
    for (int mode = 0; mode < SIFTCU_MODES; mode++) {
        const double cutoff = cutoff_of(path, &canvas->modes[mode]), decay = cutoff / M_SQRT2;
        const double weight = M_SQRT2 * cutoff / (1 + pow(cutoff * window, 2));
        const double target = knot->target.amplitudes[mode];
        const double goal = (rate + decay) * target - rate * before->target.amplitudes[mode];
        add_cost(path, last, mode, rate + decay, -rate, goal, weight);
        add_cost(path, last, mode, 1, 0, target, weight * decay * decay);
    }
}

/* Notes which limits a change of the similarity's modes would break, and gives whether that is news. */
static bool find_binding_limits(siftcu_path *path, const double *changes)
{
    bool differs = false;
    for (int frame = 0; frame < count_frames(path); frame++)
        for (int i = 0; i < SIFTCU_CROP_LIMITS; i++) {
            const siftcu_crop_limit *limit = &path->limits[frame][i];
            double slack = limit->slack;
            for (int mode = 0; mode < SIFTCU_SIMILARITY_MODES; mode++)
                slack += limit->gradient[mode] * changes[frame * SIFTCU_SIMILARITY_MODES + mode];
            differs |= path->is_binding[frame][i] != (slack < 0);
            path->is_binding[frame][i] = slack < 0;
        }
    return differs;
}

static void add_spring(siftcu_equations *equations, int frame, const siftcu_crop_limit *limit, double stiffness)
{
    for (int mode = 0; mode < SIFTCU_SIMILARITY_MODES; mode++) {
        const double force = stiffness * limit->gradient[mode];
        equations->right[frame * SIFTCU_SIMILARITY_MODES + mode] -= force * limit->slack;
        for (int other = 0; other <= mode; other++)
            siftcu_equations_block(equations, frame, mode, frame)[other] += force * limit->gradient[other];
    }
}

/* Leaves the changes in the equations. */
static void solve_with_springs(siftcu_path *path, double stiffness)
{
    siftcu_equations_extract(&path->equations, &path->similarity, SIFTCU_SIMILARITY_MODES);
    for (int frame = 0; frame < count_frames(path); frame++)
        for (int i = 0; i < SIFTCU_CROP_LIMITS; i++)
            if (path->is_binding[frame][i])
                add_spring(&path->equations, frame, &path->limits[frame][i], stiffness);
    siftcu_equations_solve(&path->equations);
}

/* Newton's method on one-sided springs, from the path that has no limits. */
static void bend_to_limits(siftcu_path *path, const siftcu_canvas *canvas)
{
    const int frames = count_frames(path);
    for (int frame = 0; frame < frames; frame++)
        siftcu_list_crop_limits(path->limits[frame], canvas, &knot_at(path, frame)->correction);
    memset(path->is_binding, 0, sizeof path->is_binding);
    if (!find_binding_limits(path, path->similarity.right))
        return;
    const double seconds = knot_at(path, 0)->step.seconds, *changes = path->equations.right;
    const double softest = pow(2 * M_PI / path->smoothing, 4) * seconds;
    const int stages = (int)ceil(log(1 + FINAL_STIFFNESS / pow(seconds, 3) / softest) / log(STIFFENING));
    for (int stage = 1; stage <= siftcu_max(stages, 3); stage++)
        for (int round = 0; round < ROUNDS_PER_STAGE; round++) {
            solve_with_springs(path, softest * pow(STIFFENING, stage));
            if (!find_binding_limits(path, changes))
                break;
        }
    for (int frame = 0; frame < frames; frame++) {
        siftcu_knot *knot = knot_at(path, frame);
        for (int mode = 0; mode < SIFTCU_SIMILARITY_MODES; mode++)
            knot->correction.amplitudes[mode] += changes[frame * SIFTCU_SIMILARITY_MODES + mode];
        for (int i = 0; i < SIFTCU_CROP_LIMITS - 1; i++)
            knot->is_limited |= path->is_binding[frame][i];
    }
}

void siftcu_path_plan(siftcu_path *path, const siftcu_canvas *canvas, bool shot_has_ended)
{
    const int frames = count_frames(path);
    siftcu_equations_start(&path->equations, frames, SIFTCU_MODES);
    for (int frame = 0; frame < frames; frame++) {
        add_amplitudes(path, canvas, frame);
        if (knot_at(path, frame)->has_shake)
            add_shake(path, canvas, frame);
    }
    if (!shot_has_ended)
        add_future(path, canvas);
    siftcu_equations_extract(&path->similarity, &path->equations, SIFTCU_SIMILARITY_MODES);
    siftcu_equations_solve(&path->equations);
    for (int frame = 0; frame < frames; frame++) {
        siftcu_knot *knot = knot_at(path, frame);
        memcpy(&knot->correction, &path->equations.right[(ptrdiff_t)frame * SIFTCU_MODES], sizeof knot->correction);
        knot->is_limited = false;
    }
    bend_to_limits(path, canvas);
}
