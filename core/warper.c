#include "core/backend.h"
#include "core/geometry/host_input.h"
#include "core/image.h"

#include <stdlib.h>

struct siftcu_warper {
    siftcu_context *context;
    siftcu_warp_queue *queue; /* NULL on the CPU */
    bool is_busy;
};

siftcu_status siftcu_warper_create(siftcu_warper **out, siftcu_context *context, siftcu_error *err)
{
    SIFTCU_REQUIRE(out, err);
    *out = NULL;
    SIFTCU_REQUIRE(context, err);
    siftcu_warper *warper;
    SIFTCU_TRY(siftcu_calloc(&warper, 1, sizeof *warper, err));
    warper->context = context;
    const siftcu_status status =
        context->ops->warp_create ? context->ops->warp_create(&warper->queue, context, err) : SIFTCU_OK;
    if (status == SIFTCU_OK)
        *out = warper;
    else
        siftcu_warper_destroy(warper);
    return status;
}

void siftcu_warper_destroy(siftcu_warper *warper)
{
    if (!warper)
        return;
    if (warper->queue)
        warper->context->ops->warp_destroy(warper->queue);
    free(warper);
}

static siftcu_status check_mesh(const siftcu_mesh *mesh, siftcu_error *err)
{
    SIFTCU_REQUIRE(mesh, err);
    SIFTCU_TRY(siftcu_check_picture_size(mesh->picture, err));
    for (int row = 0; row < SIFTCU_MESH_SIDE; row++)
        for (int column = 0; column < SIFTCU_MESH_SIDE; column++)
            if (!isfinite(mesh->vertices[row][column][0]) || !isfinite(mesh->vertices[row][column][1]))
                return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "the mesh has a vertex that is not finite");
    return SIFTCU_OK;
}

static siftcu_status check_samples(const siftcu_warp_plane *plane, siftcu_error *err)
{
    if (plane->channels < 1 || plane->channels > SIFTCU_MAX_CHANNELS)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "a plane has 1 to %d channels, not %d", SIFTCU_MAX_CHANNELS,
                           plane->channels);
    if (plane->bits < 8 || plane->bits > 16)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "a sample has 8 to 16 bits, not %d", plane->bits);
    if (plane->shift < 0 || plane->shift > 8 * siftcu_sample_bytes(plane) - plane->bits)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "%d bits cannot be shifted by %d", plane->bits, plane->shift);
    return SIFTCU_OK;
}

static siftcu_status settle_rows(const siftcu_warp_plane *plane, const void *pixels, ptrdiff_t *stride,
                                 siftcu_error *err)
{
    SIFTCU_REQUIRE(pixels, err);
    if (*stride < 0)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "a plane's stride cannot be negative");
    return siftcu_settle_stride(stride, pixels, (ptrdiff_t)siftcu_row_bytes(plane), siftcu_sample_bytes(plane), err);
}

static siftcu_status settle_siting(double *step, double origin, siftcu_error *err)
{
    if (*step == 0)
        *step = 1;
    if (!(*step >= 1.0 / SIFTCU_MAX_SIDE && *step <= SIFTCU_MAX_SIDE && fabs(origin) <= SIFTCU_MAX_SIDE))
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "a plane cannot have a step of %g from %g", *step, origin);
    return SIFTCU_OK;
}

static siftcu_status settle_plane(siftcu_warp_plane *plane, siftcu_error *err)
{
    SIFTCU_TRY(siftcu_check_image_size(plane->width, plane->height, err));
    SIFTCU_TRY(check_samples(plane, err));
    SIFTCU_TRY(siftcu_check_memory(plane->from_memory, err));
    SIFTCU_TRY(siftcu_check_memory(plane->to_memory, err));
    SIFTCU_TRY(settle_rows(plane, plane->from, &plane->from_stride, err));
    SIFTCU_TRY(settle_rows(plane, plane->to, &plane->to_stride, err));
    if (plane->from == plane->to)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "a plane cannot be warped in place");
    SIFTCU_TRY(settle_siting(&plane->step.x, plane->origin.x, err));
    return settle_siting(&plane->step.y, plane->origin.y, err);
}

static void fit_axis(siftcu_plane_mesh *fitted, const siftcu_mesh *mesh, int axis, double step, double origin)
{
    const int size = axis ? mesh->picture.height : mesh->picture.width;
    const double cell = (double)siftcu_max(size - 1, 1) / SIFTCU_MESH_CELLS;
    fitted->first_cell[axis] = (float)(origin / cell);
    fitted->cells_per_pixel[axis] = (float)(step / cell);
    for (int row = 0; row < SIFTCU_MESH_SIDE; row++)
        for (int column = 0; column < SIFTCU_MESH_SIDE; column++)
            fitted->vertices[row][column][axis] = (float)((mesh->vertices[row][column][axis] - origin) / step);
}

siftcu_status siftcu_warper_submit(siftcu_warper *warper, const siftcu_mesh *mesh, const siftcu_warp_plane *planes,
                                   int count, void *stream, siftcu_error *err)
{
    SIFTCU_REQUIRE(warper, err);
    SIFTCU_REQUIRE(planes, err);
    SIFTCU_TRY(check_mesh(mesh, err));
    if (warper->is_busy)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "the warper's last picture has not been waited for");
    if (count < 1 || count > SIFTCU_MAX_PLANES)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "a picture has 1 to %d planes, not %d", SIFTCU_MAX_PLANES,
                           count);
    siftcu_warp_job jobs[SIFTCU_MAX_PLANES];
    for (int i = 0; i < count; i++) {
        siftcu_warp_plane *plane = &jobs[i].plane;
        *plane = planes[i];
        SIFTCU_TRY(settle_plane(plane, err));
        fit_axis(&jobs[i].mesh, mesh, 0, plane->step.x, plane->origin.x);
        fit_axis(&jobs[i].mesh, mesh, 1, plane->step.y, plane->origin.y);
    }
    SIFTCU_TRY(warper->context->ops->warp_submit(warper->context, warper->queue, jobs, count, stream, err));
    warper->is_busy = true;
    return SIFTCU_OK;
}

siftcu_status siftcu_warper_wait(siftcu_warper *warper, siftcu_error *err)
{
    SIFTCU_REQUIRE(warper, err);
    const bool is_running = warper->is_busy && warper->queue;
    warper->is_busy = false;
    return is_running ? warper->context->ops->warp_wait(warper->queue, err) : SIFTCU_OK;
}
