/* A calibrated camera's pose from three points. For the host.
 *
 * The law of cosines gives a quadratic equation in the points' depths for each side of their triangle. Without the
 * scale, these are two conics. A singular combination of the two is a pair of lines, which meets either at the
 * solutions (Persson and Nordberg 2018). */
#ifndef SIFTCU_CORE_GEOMETRY_SOLVERS_THREE_POINT_H
#define SIFTCU_CORE_GEOMETRY_SOLVERS_THREE_POINT_H

#include "core/geometry/solvers/polynomial.h"
#include "core/geometry/solvers/vectors.h"

/* The squared sine of an angle of the triangle, below which its corners lie on a line. */
#define SIFTCU_MIN_TRIANGLE 1e-12

/* Of a conic's terms, by which rounding may leave it clear of a line that it touches. */
#define SIFTCU_TANGENT_SLACK 1e-10

/* The depths d make d' forms[i] d equal to squares[i], the squared length of the side that is opposite corner i. */
typedef struct siftcu_triangle {
    siftcu_mat3 forms[3];
    double squares[3];
} siftcu_triangle;

static inline siftcu_triangle siftcu_view_triangle(const siftcu_vec3 rays[3], const siftcu_vec3 points[3])
{
    siftcu_triangle triangle = {0};
    for (int i = 0; i < 3; i++) {
        const int a = (i + 1) % 3, b = (i + 2) % 3;
        const siftcu_vec3 side = siftcu_minus(points[a], points[b]);
        double *form = triangle.forms[i].m;
        form[3 * a + a] = form[3 * b + b] = 1;
        form[3 * a + b] = form[3 * b + a] = -siftcu_dot(rays[a], rays[b]);
        triangle.squares[i] = siftcu_dot(side, side);
    }
    return triangle;
}

static inline double siftcu_bilinear(const siftcu_mat3 *form, siftcu_vec3 u, siftcu_vec3 v)
{
    return siftcu_dot(u, siftcu_rotate(form, v));
}

/* Finds the two real lines through the points that two conics share, and which conic is the less like them. */
static inline bool siftcu_common_lines(const siftcu_mat3 conics[2], siftcu_vec3 lines[2], int *other)
{
    const double cubic[] = {siftcu_determinant_3x3(conics[0]),
                            siftcu_trace_3x3(siftcu_multiply_3x3(siftcu_adjugate_3x3(conics[0]), conics[1])),
                            siftcu_trace_3x3(siftcu_multiply_3x3(siftcu_adjugate_3x3(conics[1]), conics[0])),
                            siftcu_determinant_3x3(conics[1])};
    double roots[3], widest = 0;
    int count = siftcu_real_roots(cubic, 3, roots);
    if (cubic[3] == 0)
        roots[count++] = INFINITY;
    for (int i = 0; i < count; i++) {
        const int lesser = fabs(roots[i]) < 1;
        const siftcu_mat3 pair = siftcu_combine_3x3(conics[!lesser], conics[lesser], lesser ? roots[i] : 1 / roots[i]);
        /* If the lines are real and meet at p, the adjugate is -p p', and adding [p]x leaves their outer product. */
        const siftcu_mat3 adjugate = siftcu_adjugate_3x3(pair);
        const double opening = -siftcu_trace_3x3(adjugate);
        if (!(opening > widest))
            continue;
        const siftcu_vec3 meeting = siftcu_unit(siftcu_longest_row(adjugate));
        const siftcu_mat3 product = siftcu_combine_3x3(pair, siftcu_skew_matrix(meeting), sqrt(opening));
        lines[0] = siftcu_longest_row(product);
        lines[1] = siftcu_longest_row(siftcu_transpose_3x3(product));
        *other = lesser;
        widest = opening;
    }
    return widest > 0;
}

static inline int siftcu_meet_conic(const siftcu_mat3 *conic, siftcu_vec3 line, siftcu_vec3 meetings[2])
{
    const siftcu_vec3 u = siftcu_longest_row(siftcu_skew_matrix(line)), v = siftcu_cross(siftcu_unit(line), u);
    const double a = siftcu_bilinear(conic, u, u), b = siftcu_bilinear(conic, u, v), c = siftcu_bilinear(conic, v, v);
    const double discriminant = b * b - a * c;
    if (!(discriminant > -SIFTCU_TANGENT_SLACK * b * b))
        return 0;
    const double q = -b - copysign(sqrt(fmax(discriminant, 0)), b);
    meetings[0] = siftcu_along(siftcu_scaled(u, q), v, a);
    meetings[1] = siftcu_along(siftcu_scaled(u, c), v, q);
    return discriminant > 0 ? 2 : 1;
}

/* `ratios` are the depths but for a factor. False if a point would be behind the camera. */
static inline bool siftcu_pose_of_depths(const siftcu_vec3 rays[3], const siftcu_vec3 points[3], siftcu_vec3 ratios,
                                         siftcu_rigid *pose)
{
    if (!(ratios.x * ratios.y > 0 && ratios.x * ratios.z > 0))
        return false;
    const siftcu_vec3 corner = siftcu_scaled(rays[0], fabs(ratios.x));
    const siftcu_vec3 seen[] = {siftcu_minus(siftcu_scaled(rays[1], fabs(ratios.y)), corner),
                                siftcu_minus(siftcu_scaled(rays[2], fabs(ratios.z)), corner)};
    const siftcu_vec3 sides[] = {siftcu_minus(points[1], points[0]), siftcu_minus(points[2], points[0])};
    const double scale =
        (siftcu_length(sides[0]) + siftcu_length(sides[1])) / (siftcu_length(seen[0]) + siftcu_length(seen[1]));
    pose->rotation = siftcu_multiply_3x3(siftcu_transpose_3x3(siftcu_orthonormal_rows(seen[0], seen[1])),
                                         siftcu_orthonormal_rows(sides[0], sides[1]));
    pose->translation = siftcu_minus(siftcu_scaled(corner, scale), siftcu_rotate(&pose->rotation, points[0]));
    return isfinite(siftcu_dot(pose->translation, pose->translation));
}

/* The poses, from world to camera, that put each point on its unit ray. There are none if the points lie on a line. */
static inline int siftcu_solve_three_point(const siftcu_vec3 rays[3], const siftcu_vec3 points[3],
                                           siftcu_rigid poses[4])
{
    const siftcu_triangle triangle = siftcu_view_triangle(rays, points);
    const double *squares = triangle.squares;
    const siftcu_vec3 normal = siftcu_cross(siftcu_minus(points[1], points[0]), siftcu_minus(points[2], points[0]));
    if (!(siftcu_dot(normal, normal) > SIFTCU_MIN_TRIANGLE * squares[1] * squares[2]))
        return 0;

    const int longer = squares[1] > squares[0], longest = squares[2] > squares[longer] ? 2 : longer;
    siftcu_mat3 conics[2];
    for (int i = 0; i < 2; i++) {
        const int side = (longest + 1 + i) % 3;
        conics[i] =
            siftcu_combine_3x3(triangle.forms[side], triangle.forms[longest], -squares[side] / squares[longest]);
    }
    siftcu_vec3 lines[2], ratios[2];
    int other = 0, count = 0;
    if (!siftcu_common_lines(conics, lines, &other))
        return 0;
    for (int line = 0; line < 2; line++) {
        const int meetings = siftcu_meet_conic(&conics[other], lines[line], ratios);
        for (int i = 0; i < meetings; i++)
            count += siftcu_pose_of_depths(rays, points, ratios[i], &poses[count]);
    }
    return count;
}

#endif
