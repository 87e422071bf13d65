/* The path in TUM's format, the lens in OpenCV's, and the points as PLY. */
#include "app/commands/solve/formats.h"
#include "app/commands/track/tum.h"

void write_path(output *out, const shot_content *content)
{
    const siftcu_shot *shot = content->shot;
    for (int i = 0; i < shot->frame_count; i++)
        tum_write_pose(out, shot_frame(content, &shot->frames[i])->time, &shot->frames[i].pose);
}

static void begin_matrix(output *out, const char *name, int rows, int columns)
{
    output_print(out, "%s: !!opencv-matrix\n   rows: %d\n   cols: %d\n   dt: d\n   data: [", name, rows, columns);
}

static void write_matrix(output *out, const char *name, int rows, int columns, const double *values)
{
    begin_matrix(out, name, rows, columns);
    for (int i = 0; i < rows * columns; i++)
        output_print(out, "%s %.12g", i > 0 ? "," : "", values[i]);
    output_print(out, " ]\n");
}

static void write_distortion(output *out, const siftcu_lens *lens)
{
    const char *model = "plumb_bob";
    int terms = LENS_POLYNOMIAL_TERMS;
    if (lens->projection == SIFTCU_PROJECTION_FISHEYE) {
        model = "equidistant";
        terms = LENS_FISHEYE_TERMS;
    } else if (lens_count_terms(lens) > LENS_POLYNOMIAL_TERMS) {
        model = "rational_polynomial";
        terms = SIFTCU_DISTORTION_TERMS;
    }
    output_print(out, "distortion_model: %s\n", model);
    write_matrix(out, "distortion_coefficients", 1, terms, lens->distortion);
}

static void write_zooms(output *out, const siftcu_shot *shot)
{
    output_print(out, "# The factor on fx and fy, for each row of " PATH_FILE "\n");
    begin_matrix(out, "zoom", shot->frame_count, 1);
    for (int i = 0; i < shot->frame_count; i++)
        output_print(out, "%s\n      %.9g", i > 0 ? "," : "", shot->frames[i].pose.zoom);
    output_print(out, " ]\n");
}

void write_camera(output *out, const shot_content *content)
{
    static const char *const sources[] = {
        [SIFTCU_LENS_GIVEN] = "given", [SIFTCU_LENS_MEASURED] = "measured", [SIFTCU_LENS_ASSUMED] = "assumed"};
    const siftcu_shot *shot = content->shot;
    const siftcu_lens *lens = &shot->lens;
    output_print(out, "%%YAML:1.0\n---\nimage_width: %d\nimage_height: %d\n", lens->picture.width,
                 lens->picture.height);
    write_matrix(out, "camera_matrix", 3, 3, (double[]){lens->fx, 0, lens->cx, 0, lens->fy, lens->cy, 0, 0, 1});
    write_distortion(out, lens);
    output_print(out, "lens_source: %s\navg_reprojection_error: %.4f\n", sources[shot->lens_source], shot->error);
    if (shot->readout.x != 0 || shot->readout.y != 0)
        write_matrix(out, "readout", 1, 2, (double[]){shot->readout.x, shot->readout.y});
    if (shot->zooms)
        write_zooms(out, shot);
}

void write_points(output *out, const shot_content *content)
{
    const siftcu_shot *shot = content->shot;
    output_print(out,
                 "ply\nformat binary_little_endian 1.0\nelement vertex %d\n"
                 "property float x\nproperty float y\nproperty float z\n"
                 "property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n",
                 shot->point_count);
    for (int i = 0; i < shot->point_count; i++) {
        const siftcu_scene_point *point = &shot->points[i];
        const float xyz[] = {(float)point->position.x, (float)point->position.y, (float)point->position.z};
        const uint8_t *rgb = track_colours_find(content->colours, point->track);
        output_write(out, xyz, xyz + 3);
        output_write(out, rgb, rgb + 3);
    }
}
