/* The motion between two calibrated views from five points (Nistér 2004). For the host.
 *
 * The pairs leave the essential matrix as x X + y Y + z Z + W. Ten cubic equations say that it is one, and eliminating
 * x and y from them leaves a polynomial in z of degree ten. */
#ifndef SIFTCU_CORE_GEOMETRY_SOLVERS_FIVE_POINT_H
#define SIFTCU_CORE_GEOMETRY_SOLVERS_FIVE_POINT_H

#include "core/geometry/algebra.h"
#include "core/geometry/solvers/polynomial.h"
#include "core/geometry/solvers/vectors.h"

enum { SIFTCU_CUBICS = 10, SIFTCU_MONOMIALS = 20, SIFTCU_MIN_IN_FRONT = 4, SIFTCU_POLISH_ROUNDS = 6 };

/* The epipolar error, in radians, that needs no more polish. */
#define SIFTCU_POLISHED 1e-10

/* The squared part of a pair's equation that the others lack, below which it repeats them. */
#define SIFTCU_MIN_NOVELTY 1e-24

static inline double siftcu_inner_3x3(const siftcu_mat3 *a, const siftcu_mat3 *b)
{
    double sum = 0;
    for (int i = 0; i < 9; i++)
        sum += a->m[i] * b->m[i];
    return sum;
}

/* The pairs' five equations and then X, Y, Z and W, all orthonormal. Those four start as matrices with no pattern, so
 * that no plain motion, such as straight ahead, lacks W. */
static inline bool siftcu_epipolar_basis(const siftcu_vec3 first[5], const siftcu_vec3 second[5], siftcu_mat3 basis[9])
{
    static const siftcu_mat3 patternless[] = {{{0.31, -0.87, 0.52, 0.14, 0.69, -0.43, -0.95, 0.26, 0.78}},
                                              {{-0.64, 0.23, 0.91, -0.58, 0.37, 0.82, 0.11, -0.76, 0.45}},
                                              {{0.85, 0.49, -0.17, -0.93, -0.28, 0.61, 0.54, 0.72, 0.39}},
                                              {{0.19, 0.66, 0.74, 0.41, -0.97, -0.35, 0.83, -0.22, -0.57}}};
    for (int i = 0; i < 9; i++) {
        siftcu_mat3 next =
            i >= 5 ? patternless[i - 5]
                   : siftcu_matrix_of_rows(siftcu_scaled(first[i], second[i].x), siftcu_scaled(first[i], second[i].y),
                                           siftcu_scaled(first[i], second[i].z));
        for (int j = 0; j < i; j++)
            next = siftcu_combine_3x3(next, basis[j], -siftcu_inner_3x3(&next, &basis[j]));
        const double novelty = siftcu_inner_3x3(&next, &next);
        if (!(novelty > SIFTCU_MIN_NOVELTY))
            return false;
        basis[i] = siftcu_scale_3x3(next, 1 / sqrt(novelty));
    }
    return true;
}

/* The column of the product of three unknowns, each 0 to 3 for x, y, z and 1. The order is x^3, y^3, x^2 y, x y^2, and
 * then x^2, y^2, x y, x, y and 1, each times the rising powers of z. */
static inline int siftcu_monomial(int a, int b, int c)
{
    static const int without_z[4][4] = {{16, 13, 6, 1}, {10, 8, 3}, {4, 2}, {0}};
    int powers[4] = {0};
    powers[a]++;
    powers[b]++;
    powers[c]++;
    return without_z[powers[0]][powers[1]] + powers[2];
}

/* Adds up (E E' - trace(E E') / 2) E = 0 and det E = 0. */
static inline void siftcu_essential_cubics(const siftcu_mat3 span[4], double cubics[SIFTCU_CUBICS][SIFTCU_MONOMIALS])
{
    for (int a = 0; a < 4; a++) {
        for (int b = 0; b < 4; b++) {
            const siftcu_mat3 square = siftcu_multiply_3x3(span[a], siftcu_transpose_3x3(span[b]));
            const siftcu_mat3 factor =
                siftcu_combine_3x3(square, (siftcu_mat3)SIFTCU_MAT3_IDENTITY, -siftcu_trace_3x3(square) / 2);
            const siftcu_vec3 minors = siftcu_cross(siftcu_matrix_row(&span[a], 0), siftcu_matrix_row(&span[b], 1));
            for (int c = 0; c < 4; c++) {
                const int column = siftcu_monomial(a, b, c);
                const siftcu_mat3 term = siftcu_multiply_3x3(factor, span[c]);
                for (int i = 0; i < 9; i++)
                    cubics[i][column] += term.m[i];
                cubics[9][column] += siftcu_dot(minors, siftcu_matrix_row(&span[c], 2));
            }
        }
    }
}

/* Gauss-Jordan elimination, which leaves the identity on the left. */
static inline bool siftcu_reduce_cubics(double cubics[SIFTCU_CUBICS][SIFTCU_MONOMIALS])
{
    for (int column = 0; column < SIFTCU_CUBICS; column++) {
        int largest = column;
        for (int row = column + 1; row < SIFTCU_CUBICS; row++)
            if (fabs(cubics[row][column]) > fabs(cubics[largest][column]))
                largest = row;
        const double reciprocal = 1 / cubics[largest][column];
        if (!isfinite(reciprocal))
            return false;
        double pivot[SIFTCU_MONOMIALS];
        for (int i = 0; i < SIFTCU_MONOMIALS; i++)
            pivot[i] = cubics[largest][i] * reciprocal;
        memmove(cubics[largest], cubics[column], sizeof pivot);
        for (int row = 0; row < SIFTCU_CUBICS; row++) {
            const double factor = cubics[row][column];
            for (int i = 0; i < SIFTCU_MONOMIALS; i++)
                cubics[row][i] -= factor * pivot[i];
        }
        memcpy(cubics[column], pivot, sizeof pivot);
    }
    return true;
}

/* Three equations, whose terms in x, y and 1 are polynomials in z. */
typedef struct siftcu_hidden_z {
    double terms[3][3][5];
} siftcu_hidden_z;

/* The equation that begins with x^2 z, less z times the one that begins with x^2; and so for y^2 and x y. */
static inline siftcu_hidden_z siftcu_hide_z(double cubics[SIFTCU_CUBICS][SIFTCU_MONOMIALS])
{
    siftcu_hidden_z hidden = {0};
    for (int row = 0; row < 3; row++) {
        for (int term = 0; term < 3; term++) {
            for (int power = 0; power < (term == 2 ? 4 : 3); power++) {
                const int column = SIFTCU_CUBICS + 3 * term + power;
                hidden.terms[row][term][power] += cubics[5 + 2 * row][column];
                hidden.terms[row][term][power + 1] -= cubics[4 + 2 * row][column];
            }
        }
    }
    return hidden;
}

/* Where the three equations' determinant vanishes. */
static inline int siftcu_solve_for_z(const siftcu_hidden_z *hidden, double roots[10])
{
    double determinant[11] = {0};
    for (int row = 0; row < 3; row++) {
        const double(*upper)[5] = hidden->terms[(row + 1) % 3], (*lower)[5] = hidden->terms[(row + 2) % 3];
        double minor[7] = {0};
        siftcu_add_product(minor, upper[0], 3, lower[1], 3, 1);
        siftcu_add_product(minor, upper[1], 3, lower[0], 3, -1);
        siftcu_add_product(determinant, minor, 6, hidden->terms[row][2], 4, 1);
    }
    return siftcu_real_roots(determinant, 10, roots);
}

/* Scaled so that its two singular values are 1. */
static inline siftcu_mat3 siftcu_essential_at(const siftcu_mat3 span[4], const siftcu_hidden_z *hidden, double z)
{
    siftcu_mat3 columns;
    for (int i = 0; i < 9; i++)
        columns.m[i] = siftcu_evaluate(hidden->terms[i % 3][i / 3], 4, z);
    const siftcu_vec3 v = siftcu_left_null_vector(columns);
    double weights[] = {v.x, v.y, z * v.z, v.z};
    siftcu_scale_to_unit(weights, 4);
    siftcu_mat3 essential = {{0}};
    for (int i = 0; i < 4; i++)
        essential = siftcu_combine_3x3(essential, span[i], M_SQRT2 * weights[i]);
    return essential;
}

/* 1 if two rays meet in front of both cameras, -1 if they would with the translation reversed, and otherwise 0. */
static inline int siftcu_cheirality(const siftcu_rigid *motion, siftcu_vec3 first, siftcu_vec3 second)
{
    const siftcu_vec3 turned = siftcu_rotate(&motion->rotation, first), normal = siftcu_cross(second, turned);
    const double first_depth = siftcu_dot(siftcu_cross(motion->translation, second), normal);
    const double second_depth = siftcu_dot(siftcu_cross(motion->translation, turned), normal);
    return (first_depth > 0 && second_depth > 0) - (first_depth < 0 && second_depth < 0);
}

/* Finds which of an essential matrix's four motions has the points in front. The rotations are its cofactors plus or
 * minus [t]x E (Horn 1990). */
static inline bool siftcu_decompose_essential(siftcu_mat3 essential, const siftcu_vec3 first[5],
                                              const siftcu_vec3 second[5], siftcu_rigid *motion)
{
    const siftcu_vec3 baseline = siftcu_unit(siftcu_left_null_vector(essential));
    const siftcu_mat3 cofactors = siftcu_transpose_3x3(siftcu_adjugate_3x3(essential));
    const siftcu_mat3 across = siftcu_multiply_3x3(siftcu_skew_matrix(baseline), essential);
    for (int twist = -1; twist <= 1; twist += 2) {
        const siftcu_mat3 rough = siftcu_combine_3x3(cofactors, across, twist);
        motion->rotation = siftcu_orthonormal_rows(siftcu_matrix_row(&rough, 0), siftcu_matrix_row(&rough, 1));
        motion->translation = baseline;
        int in_front = 0, behind = 0;
        for (int i = 0; i < 5; i++) {
            const int side = siftcu_cheirality(motion, first[i], second[i]);
            in_front += side > 0;
            behind += side < 0;
        }
        if (behind > in_front)
            motion->translation = siftcu_scaled(baseline, -1);
        if (siftcu_max(in_front, behind) >= SIFTCU_MIN_IN_FRONT)
            return true;
    }
    return false;
}

/* A root is inexact if others lie near it, as with little parallax. Newton's method on the pairs' own equations mends
 * that. False if they still do not hold. */
static inline bool siftcu_polish_motion(siftcu_rigid *motion, const siftcu_vec3 first[5], const siftcu_vec3 second[5])
{
    for (int round = 0; round < SIFTCU_POLISH_ROUNDS; round++) {
        const siftcu_vec3 t = motion->translation;
        double normal[SIFTCU_TRIANGLE(6)] = {0}, step[6] = {0}, squares = 0;
        siftcu_add_square(normal, 6, (double[]){0, 0, 0, t.x, t.y, t.z}, 1); /* keeps its length */
        for (int i = 0; i < 5; i++) {
            const siftcu_vec3 turned = siftcu_rotate(&motion->rotation, first[i]);
            const siftcu_vec3 by_turn = siftcu_cross(turned, siftcu_cross(second[i], t));
            const siftcu_vec3 by_shift = siftcu_cross(turned, second[i]);
            const double gradient[] = {by_turn.x, by_turn.y, by_turn.z, by_shift.x, by_shift.y, by_shift.z};
            const double residual = siftcu_dot(t, by_shift);
            siftcu_add_square(normal, 6, gradient, 1);
            for (int j = 0; j < 6; j++)
                step[j] -= residual * gradient[j];
            squares += residual * residual;
        }
        if (squares < SIFTCU_POLISHED * SIFTCU_POLISHED)
            return true;
        siftcu_factorise(normal, 6);
        siftcu_solve(normal, 6, step);
        motion->rotation = siftcu_multiply_3x3(siftcu_cayley_rotation(step), motion->rotation);
        motion->translation = siftcu_unit((siftcu_vec3){t.x + step[3], t.y + step[4], t.z + step[5]});
    }
    return false;
}

/* The motions from the first camera to the second, with unit translations, that make each pair of unit rays meet, and
 * at least four of them in front of both cameras. */
static inline int siftcu_solve_five_point(const siftcu_vec3 first[5], const siftcu_vec3 second[5],
                                          siftcu_rigid motions[10])
{
    siftcu_mat3 basis[9];
    if (!siftcu_epipolar_basis(first, second, basis))
        return 0;
    const siftcu_mat3 *span = basis + 5;
    double cubics[SIFTCU_CUBICS][SIFTCU_MONOMIALS] = {{0}}, roots[10];
    siftcu_essential_cubics(span, cubics);
    if (!siftcu_reduce_cubics(cubics))
        return 0;
    const siftcu_hidden_z hidden = siftcu_hide_z(cubics);
    const int root_count = siftcu_solve_for_z(&hidden, roots);
    int count = 0;
    for (int i = 0; i < root_count; i++) {
        const siftcu_mat3 essential = siftcu_essential_at(span, &hidden, roots[i]);
        if (siftcu_decompose_essential(essential, first, second, &motions[count]))
            count += siftcu_polish_motion(&motions[count], first, second);
    }
    return count;
}

#endif
