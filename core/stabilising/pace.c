#include "core/stabilising/pace.h"

#include "core/geometry/median.h"

/* In seconds. */
#define FIRST_STEP (1 / 30.0)
#define MIN_STEP (1 / 480.0)
#define MAX_STEP 1.0

/* In usual steps. */
#define TOLERANCE 0.25
#define MIN_LENGTH 0.25
#define MAX_LENGTH 30.0

/* A time is borne out if it leaves this share of the squared error that a usual step would. */
#define EVIDENCE 0.25

/* Too few to tell the usual step by. Cutting a file also leaves its first times out of order. */
enum { OPENING_FRAMES = 10 };

void siftcu_pace_advance(siftcu_pace *pace, double time)
{
    if (pace->frames) {
        const double step = time > pace->time ? time - pace->time : pace->usual;
        pace->clock += step;
        pace->time_since += step;
        pace->recent[(pace->frames - 1) % SIFTCU_RECENT_STEPS] = step;
        double steps[SIFTCU_RECENT_STEPS];
        memcpy(steps, pace->recent, sizeof steps);
        const int count = pace->frames < SIFTCU_RECENT_STEPS ? (int)pace->frames : SIFTCU_RECENT_STEPS;
        pace->usual = fmin(fmax(siftcu_median(steps, count), MIN_STEP), MAX_STEP);
    } else {
        pace->usual = FIRST_STEP;
    }
    pace->time = time;
    pace->frames++;
    pace->frames_since = siftcu_saturating_add(pace->frames_since, 1);
}

static double length_of(const siftcu_pace *pace, double seconds)
{
    return fmin(fmax(seconds / pace->usual, MIN_LENGTH), MAX_LENGTH);
}

/* The mean square error of expecting the second step, with this length, from the speed of the first. */
static double surprise(const siftcu_canvas *canvas, const siftcu_frame_step steps[2], double length)
{
    const double ratio = length / steps[0].length;
    double sum = 0;
    for (int index = 0; index < SIFTCU_GRID_POINTS; index++) {
        double weight;
        const siftcu_vec2 from = siftcu_grid_point(canvas, index, &weight);
        const siftcu_vec2 a = siftcu_mat3_project(steps[0].motion, from),
                          b = siftcu_mat3_project(steps[1].motion, from);
        sum += weight * (pow(b.x - from.x - ratio * (a.x - from.x), 2) + pow(b.y - from.y - ratio * (a.y - from.y), 2));
    }
    return sum;
}

void siftcu_pace_measure(siftcu_pace *pace, const siftcu_canvas *canvas, siftcu_frame_step steps[2])
{
    if (pace->trusted > 0)
        steps[0].length = length_of(pace, pace->trusted);
    const double counted = fmin(pace->frames_since, MAX_LENGTH), timed = length_of(pace, pace->time_since);
    const bool is_uneven = pace->frames > OPENING_FRAMES && fabs(timed / counted - 1) > TOLERANCE;
    const bool is_borne_out = is_uneven && steps[0].is_known && steps[1].is_known &&
                              surprise(canvas, steps, timed) < EVIDENCE * surprise(canvas, steps, counted);
    steps[1].length = is_borne_out ? timed : counted;
    pace->trusted = is_borne_out ? pace->time_since : 0;
    pace->frames_since = 0;
    pace->time_since = 0;
}
