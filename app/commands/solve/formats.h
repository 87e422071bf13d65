/* A writer for each of a shot's files. A failed write is kept by the output. */
#ifndef APP_COMMANDS_SOLVE_FORMATS_H
#define APP_COMMANDS_SOLVE_FORMATS_H

#include "app/commands/solve/colours.h"
#include "app/commands/solve/timeline.h"
#include "app/commands/track/export/footage.h"
#include "app/output/output.h"

#define PATH_FILE "path.txt"
#define CAMERA_FILE "camera.yaml"
#define POINTS_FILE "points.ply"
#define USD_FILE "scene.usda"
#define BLENDER_FILE "blender.py"

/* The data set, which --images adds. */
#define TRANSFORMS_FILE "transforms.json"
#define IMAGES_FOLDER "images"
#define MODELS_FOLDER "sparse"
#define MODEL_FOLDER MODELS_FOLDER "/0"

#define TRANSFORMS_SIGNATURE "{\n  \"generator\": \"siftcu\","

typedef struct shot_content {
    const siftcu_shot *shot;
    const siftcu_sparse_model *model; /* only for the data set */
    const timeline *line;
    const track_colours *colours;
    const footage *footage;
} shot_content;

static inline const timeline_frame *shot_frame(const shot_content *content, const siftcu_posed_frame *posed)
{
    return &content->line->frames[posed->frame];
}

/* How many of the lens's terms of distortion there are up to the last that is not 0. */
static inline int lens_count_terms(const siftcu_lens *lens)
{
    int count = SIFTCU_DISTORTION_TERMS;
    while (count > 0 && lens->distortion[count - 1] == 0)
        count--;
    return count;
}

enum { LENS_FISHEYE_TERMS = 4, LENS_POLYNOMIAL_TERMS = 5 };

/* The lens at a zoom, for programs whose pixels have their centres at halves. */
static inline siftcu_lens lens_from_corner(siftcu_lens lens, double zoom)
{
    lens.fx *= zoom;
    lens.fy *= zoom;
    lens.cx += 0.5;
    lens.cy += 0.5;
    return lens;
}

/* An entry of the 3x4 matrix from camera to world, for a camera of OpenGL's: y up, and looking down -z. */
static inline double pose_opengl_entry(const siftcu_camera_pose *pose, int row, int column)
{
    if (column == 3)
        return (double[]){pose->centre.x, pose->centre.y, pose->centre.z}[row];
    return (column == 0 ? 1 : -1) * pose->rotation.m[3 * row + column];
}

typedef void shot_writer(output *out, const shot_content *content);

shot_writer write_path, write_camera, write_points, write_usd, write_blender_scene;
shot_writer write_transforms, write_model_cameras, write_model_images, write_model_points;

#endif
