#include "app/output/colmap_camera.h"

#include <string.h>

/* Its parameters are its focal lengths, the principal point, and the first of the lens's terms of distortion. */
typedef struct camera_model {
    const char *name;
    int number;
    siftcu_projection projection;
    int focal_lengths, terms;
} camera_model;

/* The plainest first. The last of each projection holds any lens. */
static const camera_model models[] = {
    {"PINHOLE", 1, SIFTCU_PROJECTION_PINHOLE, 2, 0},     {"SIMPLE_RADIAL", 2, SIFTCU_PROJECTION_PINHOLE, 1, 1},
    {"RADIAL", 3, SIFTCU_PROJECTION_PINHOLE, 1, 2},      {"OPENCV", 4, SIFTCU_PROJECTION_PINHOLE, 2, 4},
    {"FULL_OPENCV", 6, SIFTCU_PROJECTION_PINHOLE, 2, 8}, {"OPENCV_FISHEYE", 5, SIFTCU_PROJECTION_FISHEYE, 2, 4},
};

static bool holds(const camera_model *model, const siftcu_lens *lens)
{
    for (int i = model->terms; i < SIFTCU_DISTORTION_TERMS; i++)
        if (lens->distortion[i] != 0)
            return false;
    return model->projection == lens->projection && (model->focal_lengths == 2 || lens->fx == lens->fy);
}

colmap_camera colmap_camera_of(const siftcu_lens *lens, int least_terms)
{
    const camera_model *model = models, *last = models + sizeof models / sizeof *models - 1;
    while (model < last && (model->terms < least_terms || !holds(model, lens)))
        model++;
    colmap_camera camera = {model->number, model->name, model->focal_lengths + 2 + model->terms, {lens->fx, lens->fy}};
    double *rest = camera.parameters + model->focal_lengths;
    rest[0] = lens->cx + 0.5;
    rest[1] = lens->cy + 0.5;
    memcpy(rest + 2, lens->distortion, model->terms * sizeof *rest);
    return camera;
}
