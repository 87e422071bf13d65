#include "core/stabilising/crop.h"

#include "core/vector.h"

/* The shares of the margin, and of the area above the least, that a path may plan to use. */
#define USABLE_MARGIN 0.98
#define USABLE_AREA 0.7

enum {
    LAST = SIFTCU_MESH_SIDE - 1,
    VERTICES = SIFTCU_MESH_SIDE * SIFTCU_MESH_SIDE,
    INVERSION_ROUNDS = 6, /* each multiplies the error by the correction's slope, which is about its roll */
    HALVINGS = 16,
};

/* A point of the picture's edge must stay outside the crop. Only shift and roll are used to keep it there, since the
 * others would show as pumping or as jelly. */
static siftcu_crop_limit limit_edge(const siftcu_canvas *canvas, const siftcu_field *field, int axis, double side,
                                    double along)
{
    const double reach = along * canvas->crop;
    const siftcu_vec2 point = {canvas->half.x * (axis ? reach : side), canvas->half.y * (axis ? side : reach)};
    const siftcu_vec2 moved = siftcu_displacement(canvas, field, point);
    const double margin = USABLE_MARGIN * (1 - canvas->crop) * (axis ? canvas->half.y : canvas->half.x);
    siftcu_crop_limit limit = {.slack = margin + side * (axis ? moved.y : moved.x)};
    double terms[SIFTCU_TERMS];
    siftcu_evaluate_terms(canvas, point, terms);
    for (int i = SIFTCU_SHIFT_X; i <= SIFTCU_ROLL; i++)
        limit.gradient[i] = side * canvas->modes[i].share[axis] * terms[canvas->modes[i].term[axis]];
    return limit;
}

/* The magnification is taken across the part of the picture that is shown. */
static void limit_area(siftcu_crop_limit *limit, const siftcu_canvas *canvas, const siftcu_field *field)
{
    const double x = -field->coefficients[0][SIFTCU_TERM_1], y = -field->coefficients[1][SIFTCU_TERM_1];
    const double across = canvas->crop * canvas->half.x, down = canvas->crop * canvas->half.y;
    const siftcu_vec2 left = siftcu_displacement(canvas, field, (siftcu_vec2){x - across, y});
    const siftcu_vec2 right = siftcu_displacement(canvas, field, (siftcu_vec2){x + across, y});
    const siftcu_vec2 top = siftcu_displacement(canvas, field, (siftcu_vec2){x, y - down});
    const siftcu_vec2 bottom = siftcu_displacement(canvas, field, (siftcu_vec2){x, y + down});
    const double area = (1 + (right.x - left.x) / (2 * across)) * (1 + (bottom.y - top.y) / (2 * down)) -
                        (right.y - left.y) * (bottom.x - top.x) / (4 * across * down);
    const double most = 1 + USABLE_AREA * (canvas->crop * canvas->crop / canvas->keep - 1);
    *limit = (siftcu_crop_limit){.slack = (most - area) / (2 * sqrt(3)), .gradient[SIFTCU_ZOOM] = -1};
}

static void limit_borders(siftcu_crop_limit *limits, const siftcu_canvas *canvas, const siftcu_field *field)
{
    int count = 0;
    for (int axis = 0; axis < 2; axis++)
        for (int side = -1; side <= 1; side += 2)
            for (int along = -1; along <= 1; along++)
                limits[count++] = limit_edge(canvas, field, axis, side, along);
}

const siftcu_crop_rule siftcu_area_rule = {SIFTCU_SIMILARITY_MODES, 1, limit_area};
const siftcu_crop_rule siftcu_border_rule = {SIFTCU_ROLL + 1, SIFTCU_MAX_CROP_LIMITS, limit_borders};

/* Each vertex shows the point that the field moves to it. */
SIFTCU_CLONED static void invert_field(siftcu_mesh *restrict mesh, const siftcu_canvas *restrict canvas,
                                       const siftcu_field *restrict field)
{
    const siftcu_vec2 corner = {canvas->crop * canvas->half.x, canvas->crop * canvas->half.y};
    float(*vertices)[2] = (float(*)[2])mesh->vertices;
#pragma omp simd
    for (int i = 0; i < VERTICES; i++) {
        const int column = i % SIFTCU_MESH_SIDE, row = i / SIFTCU_MESH_SIDE;
        const double shown_x = corner.x * (2.0 * column / LAST - 1), shown_y = corner.y * (2.0 * row / LAST - 1);
        double x = shown_x, y = shown_y;
        SIFTCU_UNROLL
        for (int round = 0; round < INVERSION_ROUNDS; round++) {
            const siftcu_vec2 moved = siftcu_displacement(canvas, field, (siftcu_vec2){x, y});
            x = shown_x - moved.x;
            y = shown_y - moved.y;
        }
        vertices[i][0] = (float)((x / canvas->half.x + 1) * (canvas->picture.width - 1) / 2);
        vertices[i][1] = (float)((y / canvas->half.y + 1) * (canvas->picture.height - 1) / 2);
    }
    mesh->picture = canvas->picture;
}

/* A cell lies between its vertices, so they speak for every pixel. */
static bool is_inside(const siftcu_mesh *mesh)
{
    const float right = (float)(mesh->picture.width - 1), bottom = (float)(mesh->picture.height - 1);
    bool inside = true;
    for (int row = 0; row <= LAST; row++)
        for (int column = 0; column <= LAST; column++) {
            const float x = mesh->vertices[row][column][0], y = mesh->vertices[row][column][1];
            inside &= (x >= 0) & (x <= right) & (y >= 0) & (y <= bottom);
        }
    return inside;
}

static double cross(const float *from, const float *to)
{
    return (double)from[0] * to[1] - (double)from[1] * to[0];
}

/* By the shoelace formula, clockwise round the outline. */
static double share_shown(const siftcu_mesh *mesh)
{
    const float(*v)[SIFTCU_MESH_SIDE][2] = mesh->vertices;
    double twice = 0;
    for (int i = 0; i < LAST; i++)
        twice += cross(v[0][i], v[0][i + 1]) + cross(v[i][LAST], v[i + 1][LAST]) + cross(v[LAST][i + 1], v[LAST][i]) +
                 cross(v[i + 1][0], v[i][0]);
    const double whole = (mesh->picture.width - 1.0) * (mesh->picture.height - 1.0);
    return whole > 0 ? twice / (2 * whole) : 1;
}

static siftcu_correction weaken(siftcu_correction correction, double strength)
{
    for (int i = 0; i < SIFTCU_MODES; i++)
        correction.amplitudes[i] = strength > 0 ? strength * correction.amplitudes[i] : 0; /* even if not finite */
    return correction;
}

static bool try_mesh(siftcu_steady_frame *frame, const siftcu_canvas *canvas, siftcu_correction correction)
{
    const siftcu_field field = siftcu_field_of(canvas, &correction);
    invert_field(&frame->mesh, canvas, &field);
    frame->kept = share_shown(&frame->mesh);
    return is_inside(&frame->mesh) && frame->kept >= canvas->keep;
}

/* With no correction the mesh is the crop itself, so there is always a strength that will do. */
bool siftcu_make_mesh(siftcu_steady_frame *frame, const siftcu_canvas *canvas, siftcu_correction *correction)
{
    if (try_mesh(frame, canvas, *correction))
        return false;
    double strength = 0;
    for (int i = 1; i <= HALVINGS; i++)
        if (try_mesh(frame, canvas, weaken(*correction, strength + ldexp(1, -i))))
            strength += ldexp(1, -i);
    *correction = weaken(*correction, strength);
    (void)try_mesh(frame, canvas, *correction);
    return true;
}
