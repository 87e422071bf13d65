/* Polynomials in one unknown, as their coefficients from the constant up. For the host. */
#ifndef SIFTCU_CORE_GEOMETRY_SOLVERS_POLYNOMIAL_H
#define SIFTCU_CORE_GEOMETRY_SOLVERS_POLYNOMIAL_H

#include <math.h>
#include <stdbool.h>
#include <string.h>

enum { SIFTCU_MAX_DEGREE = 10, SIFTCU_ROOT_ITERATIONS = 60 };

/* Newton's method squares the error, so after a step this short the root is exact but for rounding. */
#define SIFTCU_ROOT_STEP 1e-10

static inline double siftcu_evaluate(const double *polynomial, int degree, double x)
{
    double value = polynomial[degree];
    for (int i = degree - 1; i >= 0; i--)
        value = value * x + polynomial[i];
    return value;
}

/* Adds factor a b to a sum. */
static inline void siftcu_add_product(double *sum, const double *a, int a_degree, const double *b, int b_degree,
                                      double factor)
{
    for (int i = 0; i <= a_degree; i++)
        for (int j = 0; j <= b_degree; j++)
            sum[i + j] += factor * a[i] * b[j];
}

/* The root between two places, where the polynomial is below zero and where it is not. By Newton's method, which
 * gives way to bisection when it would leave them. */
static inline double siftcu_bracketed_root(const double *polynomial, const double *derivative, int degree, double below,
                                           double above)
{
    double x = (below + above) / 2;
    for (int i = 0; i < SIFTCU_ROOT_ITERATIONS; i++) {
        const double value = siftcu_evaluate(polynomial, degree, x);
        const double step = value / siftcu_evaluate(derivative, degree - 1, x);
        if (value < 0)
            below = x;
        else
            above = x;
        x -= step;
        if (fabs(step) < SIFTCU_ROOT_STEP)
            break;
        if (!((x - below) * (x - above) < 0))
            x = (below + above) / 2;
    }
    return x;
}

/* The roots between -limit and limit, in order. Those of each derivative bracket those of the one before it. */
static inline int siftcu_roots_within(const double *polynomial, int degree, double limit, double *roots)
{
    double derivatives[SIFTCU_MAX_DEGREE + 1][SIFTCU_MAX_DEGREE + 1]; /* by their degree */
    memcpy(derivatives[degree], polynomial, (degree + 1) * sizeof *polynomial);
    for (int order = degree; order > 0; order--)
        for (int i = 1; i <= order; i++)
            derivatives[order - 1][i - 1] = i * derivatives[order][i];

    int count = 0;
    for (int order = 1; order <= degree; order++) {
        const double *p = derivatives[order];
        const int turns = count;
        double left = -limit;
        bool was_below = siftcu_evaluate(p, order, left) < 0;
        count = 0;
        for (int i = 0; i <= turns; i++) {
            const double right = i < turns ? roots[i] : limit;
            const bool is_below = siftcu_evaluate(p, order, right) < 0;
            if (is_below != was_below)
                roots[count++] = siftcu_bracketed_root(p, derivatives[order - 1], order, was_below ? left : right,
                                                       was_below ? right : left);
            left = right;
            was_below = is_below;
        }
    }
    return count;
}

/* Near 1, but no round number, which might be a root. */
#define SIFTCU_SMALL_ROOT 1.0471975

/* The real roots at which the sign changes, at most `degree` of them. The large ones are found as their reciprocals,
 * which are the roots of the reversed polynomial, so nothing overflows and the leading coefficient may be 0. */
static inline int siftcu_real_roots(const double *polynomial, int degree, double *roots)
{
    double reversed[SIFTCU_MAX_DEGREE + 1], reciprocals[SIFTCU_MAX_DEGREE];
    while (degree > 0 && polynomial[degree] == 0)
        degree--;
    for (int i = 0; i <= degree; i++)
        reversed[i] = polynomial[degree - i];
    int count = siftcu_roots_within(polynomial, degree, SIFTCU_SMALL_ROOT, roots);
    const int large = siftcu_roots_within(reversed, degree, 1 / SIFTCU_SMALL_ROOT, reciprocals);
    for (int i = 0; i < large && count < degree; i++)
        roots[count++] = 1 / reciprocals[i];
    return count;
}

#endif
