/* Frames are numbered from the first that is not settled, so -1 and -2 have their corrections already. */
#include "core/stabilising/path.h"

/* The longest period, in seconds, that a mode may take out. The more it shows, the sooner it must be gone. */
static const double longest_periods[SIFTCU_DISTORTIONS] = {
    [SIFTCU_DISTORTS_NOTHING] = INFINITY, [SIFTCU_DISTORTS_SIZE] = 0.6,   [SIFTCU_DISTORTS_PERSPECTIVE] = 0.7,
    [SIFTCU_DISTORTS_SHAPE] = 0.55,       [SIFTCU_DISTORTS_LINES] = 0.45,
};

/* A shift with so long a period is all but free. */
#define FREE_PERIOD 15.0

/* Where the camera's motion is unknown, a correction keeps still: this is the period of its stiffness. */
#define HOLDING_PERIOD 0.2

/* The stiffness of the crop's limits, over that of one frame against its neighbours. */
#define LIMIT_STIFFNESS 100.0

/* The equations for all modes of the drafts, or for the similarity's modes of the corrections. */
typedef struct problem {
    siftcu_path *path;
    bool is_draft;
    const siftcu_mode *modes;
    siftcu_equations *equations;
    double cutoffs[SIFTCU_MODES]; /* in radians a step */
} problem;

/* In radians a step, of a period in seconds. */
static double frequency(const siftcu_path *path, double period)
{
    return 2 * M_PI * path->usual_step / period;
}

static int count_frames(const siftcu_path *path)
{
    return (int)(path->count - path->settled);
}

static siftcu_knot *knot_at(siftcu_path *path, int frame)
{
    return siftcu_path_knot(path, path->settled + frame);
}

static double *amplitudes_at(const problem *task, int frame)
{
    siftcu_knot *knot = knot_at(task->path, frame);
    return task->is_draft ? knot->draft.amplitudes : knot->correction.amplitudes;
}

static bool has_knot_before(const siftcu_path *path, int frame)
{
    return path->settled + frame > 0;
}

/* Adds weight (now a + before b - goal)^2, where a is a mode's amplitude in a frame, and b that in the one before. */
static void add_cost(const problem *task, int frame, int mode, double now, double before, double goal, double weight)
{
    siftcu_equations *equations = task->equations;
    if (before != 0 && frame == 0) {
        goal -= before * amplitudes_at(task, -1)[mode];
    } else if (before != 0) {
        siftcu_equations_block(equations, frame - 1, mode, frame - 1)[mode] += weight * before * before;
        siftcu_equations_block(equations, frame, mode, frame - 1)[mode] += weight * now * before;
        equations->right[(frame - 1) * equations->modes + mode] += weight * before * goal;
    }
    siftcu_equations_block(equations, frame, mode, frame)[mode] += weight * now * now;
    equations->right[frame * equations->modes + mode] += weight * now * goal;
}

static void add_amplitudes(const problem *task, int frame)
{
    const siftcu_knot *knot = knot_at(task->path, frame);
    const bool holds = has_knot_before(task->path, frame) && !knot->step.is_known;
    for (int mode = 0; mode < task->equations->modes; mode++) {
        const double squared = task->cutoffs[mode] * task->cutoffs[mode];
        add_cost(task, frame, mode, 1, 0, knot->target.amplitudes[mode], squared * squared * knot->step.length);
        if (holds)
            add_cost(task, frame, mode, 1, -1, 0, pow(frequency(task->path, HOLDING_PERIOD), 2) / knot->step.length);
    }
}

/* Whether the equation of one mode has another as an unknown, rather than as drafted. A zoom that answered to a roll
 * which the borders then cut back would pump. */
static bool are_coupled(const problem *task, int mode, int other)
{
    return task->is_draft || (other < SIFTCU_SIMILARITY_MODES && (mode == SIFTCU_ZOOM) == (other == SIFTCU_ZOOM));
}

/* Adds the equation of one mode in one of a shake's three frames, of which `first` is the first. */
static void add_shake_row(const problem *task, const siftcu_shake *shake, int first, int frame, int mode)
{
    const siftcu_mode *modes = task->modes, *own = &modes[mode];
    const double *x = shake->products[(frame - first) * SIFTCU_TERMS + own->term[0]];
    const double *y = shake->products[(frame - first) * SIFTCU_TERMS + own->term[1]];
    double known = own->share[0] * x[SIFTCU_OWN_ACCELERATION] + own->share[1] * y[SIFTCU_OWN_ACCELERATION + 1];
    for (int other = first; other < first + SIFTCU_SPAN; other++, x += SIFTCU_TERMS, y += SIFTCU_TERMS) {
        const double *amplitudes = amplitudes_at(task, other);
        for (int i = 0; i < SIFTCU_MODES; i++) {
            const double entry = own->share[0] * modes[i].share[0] * x[modes[i].term[0]] +
                                 own->share[1] * modes[i].share[1] * y[modes[i].term[1]];
            if (!are_coupled(task, mode, i))
                known += entry * knot_at(task->path, other)->draft.amplitudes[i];
            else if (other < 0)
                known += entry * amplitudes[i];
            else if (other < frame || (other == frame && i <= mode))
                siftcu_equations_block(task->equations, frame, mode, other)[i] += entry;
        }
    }
    task->equations->right[frame * task->equations->modes + mode] -= known;
}

static void add_shake(const problem *task, int last)
{
    const int first = last - (SIFTCU_SPAN - 1);
    for (int frame = siftcu_max(first, 0); frame <= last; frame++)
        for (int mode = 0; mode < task->equations->modes; mode++)
            add_shake_row(task, &knot_at(task->path, last)->shake, first, frame, mode);
}

/* The cost of coming to rest after the window, if the camera were to keep its speed. Without it, a path with a short
 * window would swing for ever. That speed is mostly shake, so a long window, which has no need of it, takes little. */
static void add_future(const problem *task)
{
    const int last = count_frames(task->path) - 1;
    double window = 0;
    for (int frame = 1; frame <= last; frame++)
        window += knot_at(task->path, frame)->step.length;
    const siftcu_knot *knot = knot_at(task->path, last), *before = knot_at(task->path, last - 1);
    const double rate = 1 / knot->step.length;
    for (int mode = 0; mode < task->equations->modes; mode++) {
        const double cutoff = task->cutoffs[mode], decay = cutoff / M_SQRT2;
        const double weight = M_SQRT2 * cutoff / (1 + pow(2 * cutoff * window, 2));
        const double target = knot->target.amplitudes[mode];
        const double goal = (rate + decay) * target - rate * before->target.amplitudes[mode];
        add_cost(task, last, mode, rate + decay, -rate, goal, weight);
        add_cost(task, last, mode, 1, 0, target, weight * decay * decay);
    }
}

static problem set_up(siftcu_path *path, const siftcu_canvas *canvas, bool is_draft, bool shot_has_ended)
{
    problem task = {.path = path, .is_draft = is_draft, .modes = canvas->modes, .equations = &path->equations};
    for (int mode = 0; mode < SIFTCU_MODES; mode++)
        task.cutoffs[mode] = frequency(path, fmin(path->smoothing, longest_periods[canvas->modes[mode].distortion]));
    if (is_draft)
        task.cutoffs[SIFTCU_SHIFT_X] = task.cutoffs[SIFTCU_SHIFT_Y] = frequency(path, FREE_PERIOD);
    siftcu_equations_start(task.equations, count_frames(path), is_draft ? SIFTCU_MODES : SIFTCU_SIMILARITY_MODES);
    for (int frame = 0; frame < count_frames(path); frame++) {
        add_amplitudes(&task, frame);
        if (knot_at(path, frame)->has_shake)
            add_shake(&task, frame);
    }
    if (!shot_has_ended && path->count > 1)
        add_future(&task);
    return task;
}

static void solve(const problem *task)
{
    const ptrdiff_t modes = task->equations->modes;
    siftcu_equations_solve(task->equations);
    for (int frame = 0; frame < count_frames(task->path); frame++)
        memcpy(amplitudes_at(task, frame), &task->equations->right[frame * modes], modes * sizeof(double));
}

static void bend_to_rule(siftcu_path *path, const siftcu_canvas *canvas, const siftcu_crop_rule *rule)
{
    siftcu_springs_start(&path->springs, rule);
    for (int frame = 0; frame < count_frames(path); frame++)
        siftcu_springs_add(&path->springs, canvas, &knot_at(path, frame)->correction);
    const double softest = pow(frequency(path, path->smoothing), 4);
    siftcu_springs_balance(&path->springs, &path->similarity, softest, LIMIT_STIFFNESS * (softest + 1));
    for (int frame = 0; frame < count_frames(path); frame++) {
        siftcu_knot *knot = knot_at(path, frame);
        knot->is_limited |=
            siftcu_springs_apply(&path->springs, frame, &knot->correction) && rule == &siftcu_border_rule;
    }
}

/* The distortions come from the drafts. Otherwise they would be used to hide a pan's start, or the crop's limits. */
void siftcu_path_plan(siftcu_path *path, const siftcu_canvas *canvas, bool shot_has_ended)
{
    const problem drafts = set_up(path, canvas, true, shot_has_ended);
    solve(&drafts);
    for (int frame = 0; frame < count_frames(path); frame++) {
        siftcu_knot *knot = knot_at(path, frame);
        knot->correction = knot->draft;
        knot->is_limited = false;
    }
    const problem corrections = set_up(path, canvas, false, shot_has_ended);
    siftcu_equations_extract(&path->similarity, corrections.equations, SIFTCU_SIMILARITY_MODES);
    solve(&corrections);

    /* The area depends on the roll, and the borders on the zoom. */
    bend_to_rule(path, canvas, &siftcu_border_rule);
    bend_to_rule(path, canvas, &siftcu_area_rule);
    bend_to_rule(path, canvas, &siftcu_border_rule);
}
