#include "core/stabilising/canvas.h"

/* Shake has some zoom in it. To take that out and still show enough, the crop gives up so much of its margin. */
#define ZOOM_RESERVE 0.035
#define LOCKED_ZOOM_RESERVE 0.1

static siftcu_mode mode(int x_term, double x, int y_term, double y, siftcu_distortion distortion)
{
    return (siftcu_mode){{x_term, y_term}, {x / hypot(x, y), y / hypot(x, y)}, distortion};
}

/* The other mode that has the same two terms. */
static siftcu_mode complement(siftcu_mode given, siftcu_distortion distortion)
{
    return mode(given.term[0], given.share[1], given.term[1], -given.share[0], distortion);
}

static void list_modes(siftcu_mode *modes, siftcu_vec2 half)
{
    const double a = half.x, b = half.y;
    modes[SIFTCU_SHIFT_X] = mode(SIFTCU_TERM_1, 1, SIFTCU_TERM_1, 0, SIFTCU_DISTORTS_NOTHING);
    modes[SIFTCU_SHIFT_Y] = mode(SIFTCU_TERM_1, 0, SIFTCU_TERM_1, 1, SIFTCU_DISTORTS_NOTHING);
    modes[SIFTCU_ROLL] = mode(SIFTCU_TERM_Y, -b, SIFTCU_TERM_X, a, SIFTCU_DISTORTS_NOTHING);
    modes[SIFTCU_ZOOM] = mode(SIFTCU_TERM_X, a, SIFTCU_TERM_Y, b, SIFTCU_DISTORTS_SIZE);
    int count = SIFTCU_SIMILARITY_MODES;
    modes[count++] = complement(modes[SIFTCU_ROLL], SIFTCU_DISTORTS_SHAPE);
    modes[count++] = complement(modes[SIFTCU_ZOOM], SIFTCU_DISTORTS_SHAPE);

    /* A homography's last two freedoms move a point by (xx, xy) and (xy, yy). */
    const siftcu_mode keystones[] = {
        mode(SIFTCU_TERM_XX, 2 * a / sqrt(5), SIFTCU_TERM_XY, b, SIFTCU_DISTORTS_PERSPECTIVE),
        mode(SIFTCU_TERM_XY, a, SIFTCU_TERM_YY, 2 * b / sqrt(5), SIFTCU_DISTORTS_PERSPECTIVE),
    };
    for (int axis = 0; axis < 2; axis++) {
        modes[count++] = keystones[axis];
        modes[count++] = complement(keystones[axis], SIFTCU_DISTORTS_LINES);
    }
    modes[count++] = mode(SIFTCU_TERM_YY, 1, SIFTCU_TERM_XX, 0, SIFTCU_DISTORTS_LINES);
    modes[count++] = mode(SIFTCU_TERM_YY, 0, SIFTCU_TERM_XX, 1, SIFTCU_DISTORTS_LINES);
    for (int term = SIFTCU_TERM_XXX; term < SIFTCU_TERMS; term++) {
        modes[count++] = mode(term, 1, term, 0, SIFTCU_DISTORTS_LINES);
        modes[count++] = mode(term, 0, term, 1, SIFTCU_DISTORTS_LINES);
    }
}

siftcu_canvas siftcu_make_canvas(siftcu_size picture, const siftcu_stabiliser_params *params)
{
    const double pixel_aspect = params->pixel_aspect, keep = params->keep;
    const double across = siftcu_max(picture.width - 1, 1) * pixel_aspect, down = siftcu_max(picture.height - 1, 1);
    const double diagonal = hypot(across, down);
    siftcu_canvas canvas = {
        .picture = picture,
        .half = {across / diagonal, down / diagonal},
        .pixel = {2 * pixel_aspect / diagonal, 2 / diagonal},
        .keep = keep,
        .crop = sqrt(keep + (params->lock ? LOCKED_ZOOM_RESERVE : ZOOM_RESERVE) * (1 - keep)),
    };
    list_modes(canvas.modes, canvas.half);
    return canvas;
}

siftcu_mat3 siftcu_motion_on_canvas(const siftcu_canvas *canvas, const double *by_rows)
{
    const siftcu_mat3 from_pixels = {
        {canvas->pixel.x, 0, -canvas->half.x, 0, canvas->pixel.y, -canvas->half.y, 0, 0, 1}};
    return siftcu_multiply_3x3(from_pixels,
                               siftcu_multiply_3x3(siftcu_load_3x3(by_rows), siftcu_mat3_invert(from_pixels)));
}

siftcu_field siftcu_field_of(const siftcu_canvas *canvas, const siftcu_correction *correction)
{
    siftcu_field field = {0};
    for (int i = 0; i < SIFTCU_MODES; i++)
        for (int axis = 0; axis < 2; axis++)
            field.coefficients[axis][canvas->modes[i].term[axis]] +=
                canvas->modes[i].share[axis] * correction->amplitudes[i];
    return field;
}

siftcu_vec2 siftcu_grid_point(const siftcu_canvas *canvas, int index, double *weight)
{
    static const double abscissas[] = {-0.8611363115940526, -0.3399810435848563, 0.3399810435848563,
                                       0.8611363115940526};
    static const double weights[] = {0.1739274225687269, 0.3260725774312731, 0.3260725774312731, 0.1739274225687269};
    const int column = index % 4, row = index / 4;
    *weight = weights[column] * weights[row];
    return (siftcu_vec2){abscissas[column] * canvas->half.x, abscissas[row] * canvas->half.y};
}

siftcu_correction siftcu_correction_like(const siftcu_canvas *canvas, siftcu_mat3 homography)
{
    siftcu_correction correction = {0};
    for (int index = 0; index < SIFTCU_GRID_POINTS; index++) {
        double weight, terms[SIFTCU_TERMS];
        const siftcu_vec2 from = siftcu_grid_point(canvas, index, &weight), to = siftcu_mat3_project(homography, from);
        siftcu_evaluate_terms(canvas, from, terms);
        for (int i = 0; i < SIFTCU_MODES; i++) {
            const siftcu_mode *own = &canvas->modes[i];
            correction.amplitudes[i] += weight * (own->share[0] * terms[own->term[0]] * (to.x - from.x) +
                                                  own->share[1] * terms[own->term[1]] * (to.y - from.y));
        }
    }
    return correction;
}
