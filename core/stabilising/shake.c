#include "core/stabilising/shake.h"

#include "core/geometry/algebra.h"
#include "core/stabilising/weights.h"
#include "core/vector.h"

/* The homographies stand in where there are no points. Together they count for as much as this many. */
#define GRID_WEIGHT 2.0

/* In median residuals. */
#define OUTLIER_WIDTH 1.5

/* The terms of the field against which a point's acceleration is judged. */
enum { TREND_TERMS = SIFTCU_TERM_YY + 1 };

enum { BATCH = 8 };

/* Points are added in batches, so that each sum is loaded once for several. */
typedef struct accumulator {
    siftcu_shake *shake;
    const siftcu_canvas *canvas;
    double difference[SIFTCU_SPAN]; /* takes three positions to their acceleration */
    int count;
    double weights[BATCH], factors[BATCH][SIFTCU_SHAKE_FACTORS];
    double total;
} accumulator;

SIFTCU_INLINE siftcu_vec2 acceleration_of(const double *difference, const siftcu_vec2 *positions)
{
    return (siftcu_vec2){
        difference[0] * positions[0].x + difference[1] * positions[1].x + difference[2] * positions[2].x,
        difference[0] * positions[0].y + difference[1] * positions[1].y + difference[2] * positions[2].y};
}

SIFTCU_CLONED static void add_batch(accumulator *restrict sums)
{
    for (int i = sums->count; i < BATCH; i++)
        sums->weights[i] = 0;
    for (int row = 0; row < SIFTCU_OWN_ACCELERATION; row++) {
        double *restrict products = sums->shake->products[row], multiples[BATCH];
        for (int i = 0; i < BATCH; i++)
            multiples[i] = sums->weights[i] * sums->factors[i][row];
#pragma omp simd
        for (int column = 0; column < SIFTCU_SHAKE_FACTORS; column++) {
            SIFTCU_UNROLL
            for (int i = 0; i < BATCH; i++)
                products[column] += multiples[i] * sums->factors[i][column];
        }
    }
    sums->count = 0;
}

static void add_point(accumulator *sums, const siftcu_vec2 *positions, double weight)
{
    double *factors = sums->factors[sums->count];
    for (ptrdiff_t frame = 0; frame < SIFTCU_SPAN; frame++) {
        double terms[SIFTCU_TERMS];
        siftcu_evaluate_terms(sums->canvas, positions[frame], terms);
        for (int i = 0; i < SIFTCU_TERMS; i++)
            factors[frame * SIFTCU_TERMS + i] = sums->difference[frame] * terms[i];
    }
    const siftcu_vec2 own = acceleration_of(sums->difference, positions);
    factors[SIFTCU_OWN_ACCELERATION] = own.x;
    factors[SIFTCU_OWN_ACCELERATION + 1] = own.y;
    sums->total += weight;
    sums->weights[sums->count++] = weight;
    if (sums->count == BATCH)
        add_batch(sums);
}

/* One round of fitting a smooth field to the points' accelerations, and weighing each by how well it agrees. */
static void weigh_against_trend(siftcu_trail_sample *sample, const accumulator *sums)
{
    const double ridge = 1e-3; /* of a point, for when they lie on a line */
    double normal[SIFTCU_TRIANGLE(TREND_TERMS)] = {0}, terms[SIFTCU_TERMS];
    siftcu_field trend = {0};
    for (int i = 0; i < sample->count; i++) {
        const siftcu_vec2 *positions = sample->trails[i]->positions, own = acceleration_of(sums->difference, positions);
        siftcu_evaluate_terms(sums->canvas, positions[1], terms);
        siftcu_add_square(normal, TREND_TERMS, terms, sample->weights[i]);
        for (int term = 0; term < TREND_TERMS; term++) {
            trend.coefficients[0][term] += sample->weights[i] * terms[term] * own.x;
            trend.coefficients[1][term] += sample->weights[i] * terms[term] * own.y;
        }
    }
    for (int term = 0; term < TREND_TERMS; term++)
        normal[siftcu_symmetric_index(term, term)] += ridge;
    siftcu_factorise(normal, TREND_TERMS);
    siftcu_solve(normal, TREND_TERMS, trend.coefficients[0]);
    siftcu_solve(normal, TREND_TERMS, trend.coefficients[1]);
    for (int i = 0; i < sample->count; i++) {
        const siftcu_vec2 *positions = sample->trails[i]->positions, own = acceleration_of(sums->difference, positions);
        const siftcu_vec2 usual = siftcu_displacement(sums->canvas, &trend, positions[1]);
        sample->squares[i] = (own.x - usual.x) * (own.x - usual.x) + (own.y - usual.y) * (own.y - usual.y);
    }
    siftcu_reweigh(sample, OUTLIER_WIDTH);
}

static bool shows_shake(const siftcu_trail *trail)
{
    return trail->seen == SIFTCU_SPAN && trail->is_background;
}

static void add_background(accumulator *sums, const siftcu_trails *trails)
{
    siftcu_trail_sample sample;
    siftcu_sample_trails(&sample, trails, shows_shake);
    for (int i = 0; i < sample.count; i++)
        sample.weights[i] = 1;
    for (int round = 0; round < SIFTCU_REWEIGHTINGS; round++)
        weigh_against_trend(&sample, sums);
    for (int i = 0; i < sample.count; i++)
        add_point(sums, sample.trails[i]->positions, sample.weights[i]);
}

static void add_grid(accumulator *sums, const siftcu_frame_step steps[2])
{
    const siftcu_mat3 back = siftcu_adjugate_3x3(steps[0].motion);
    for (int index = 0; index < SIFTCU_GRID_POINTS; index++) {
        double weight;
        const siftcu_vec2 point = siftcu_grid_point(sums->canvas, index, &weight);
        const siftcu_vec2 positions[] = {siftcu_mat3_project(back, point), point,
                                         siftcu_mat3_project(steps[1].motion, point)};
        add_point(sums, positions, GRID_WEIGHT * weight);
    }
}

void siftcu_measure_shake(siftcu_shake *shake, const siftcu_canvas *canvas, const siftcu_trails *trails,
                          const siftcu_frame_step steps[2])
{
    const double length = (steps[0].length + steps[1].length) / 2;
    const double before = 1 / (steps[0].length * length), after = 1 / (steps[1].length * length);
    *shake = (siftcu_shake){0};
    accumulator sums = {.shake = shake, .canvas = canvas, .difference = {before, -before - after, after}};
    add_background(&sums, trails);
    add_grid(&sums, steps);
    add_batch(&sums);
    for (int row = 0; row < SIFTCU_OWN_ACCELERATION; row++)
        for (int column = 0; column < SIFTCU_SHAKE_FACTORS; column++)
            shake->products[row][column] *= length / sums.total;
}
