/* A reconstruction in COLMAP's binary format. Its ids count from 1. */
#include "app/commands/solve/formats.h"
#include "app/output/colmap_camera.h"
#include "app/output/results_folder.h"

#include <errno.h>
#include <stdlib.h>

static void write_32(output *out, uint32_t value)
{
    output_write(out, &value, &value + 1);
}

static void write_64(output *out, uint64_t value)
{
    output_write(out, &value, &value + 1);
}

static void write_doubles(output *out, const double *values, int count)
{
    output_write(out, values, values + count);
}

static void write_model_camera(output *out, int id, siftcu_lens lens, double zoom)
{
    lens.fx *= zoom;
    lens.fy *= zoom;
    const colmap_camera camera = colmap_camera_of(&lens, false);
    write_32(out, id);
    write_32(out, camera.model);
    write_64(out, lens.picture.width);
    write_64(out, lens.picture.height);
    write_doubles(out, camera.parameters, camera.count);
}

/* In a zoom, each view has its own. */
void write_model_cameras(output *out, const shot_content *content)
{
    const int count = content->shot->zooms ? content->model->view_count : 1;
    write_64(out, count);
    for (int i = 0; i < count; i++)
        write_model_camera(out, i + 1, content->shot->lens, content->model->views[i].pose.zoom);
}

/* World to camera, with the quaternion's w first. */
static void write_pose(output *out, const siftcu_camera_pose *pose)
{
    double q[4];
    siftcu_mat3_to_quaternion(pose->rotation, q);
    write_doubles(out, (double[]){q[3], -q[0], -q[1], -q[2]}, 4);
    const siftcu_vec3 centre = pose->centre;
    for (const double *axis = pose->rotation.m; axis < pose->rotation.m + 3; axis++)
        write_doubles(out, &(double){-(axis[0] * centre.x + axis[3] * centre.y + axis[6] * centre.z)}, 1);
}

static void write_image_heading(output *out, const shot_content *content, int view)
{
    const siftcu_posed_frame *posed = &content->model->views[view];
    write_32(out, view + 1);
    write_pose(out, &posed->pose);
    write_32(out, content->shot->zooms ? view + 1 : 1);
    output_print(out, RESULTS_FRAME_NAME "%c", shot_frame(content, posed)->index, '\0');
}

static int compare_by_view(const void *first, const void *second)
{
    const siftcu_observation *a = first, *b = second;
    return a->view != b->view ? a->view - b->view : a->point - b->point;
}

void write_model_images(output *out, const shot_content *content)
{
    const siftcu_sparse_model *model = content->model;
    siftcu_observation *sorted = calloc(model->observation_count + 1, sizeof *sorted);
    if (!sorted) {
        out->error = ENOMEM;
        return;
    }
    for (int i = 0; i < model->observation_count; i++)
        sorted[i] = model->observations[i];
    qsort(sorted, model->observation_count, sizeof *sorted, compare_by_view);

    write_64(out, model->view_count);
    for (int view = 0, next = 0, end = 0; view < model->view_count; view++) {
        while (end < model->observation_count && sorted[end].view == view)
            end++;
        write_image_heading(out, content, view);
        write_64(out, end - next);
        for (; next < end; next++) {
            write_doubles(out, (double[]){sorted[next].x + 0.5, sorted[next].y + 0.5}, 2);
            write_64(out, sorted[next].point + 1);
        }
    }
    free(sorted);
}

static void write_point_heading(output *out, const shot_content *content, int index)
{
    const siftcu_scene_point *point = &content->model->points[index];
    const uint8_t *rgb = track_colours_find(content->colours, point->track);
    write_64(out, index + 1);
    write_doubles(out, (double[]){point->position.x, point->position.y, point->position.z}, 3);
    output_write(out, rgb, rgb + 3);
    write_doubles(out, &(double){point->error}, 1);
}

/* An image lists its observations by point too, so each is the next of its image's. */
void write_model_points(output *out, const shot_content *content)
{
    const siftcu_sparse_model *model = content->model;
    int *listed = calloc(model->view_count, sizeof *listed);
    if (!listed) {
        out->error = ENOMEM;
        return;
    }
    write_64(out, model->point_count);
    for (int point = 0, next = 0, end = 0; point < model->point_count; point++) {
        while (end < model->observation_count && model->observations[end].point == point)
            end++;
        write_point_heading(out, content, point);
        write_64(out, end - next);
        for (; next < end; next++) {
            const int view = model->observations[next].view;
            write_32(out, view + 1);
            write_32(out, listed[view]++);
        }
    }
    free(listed);
}
