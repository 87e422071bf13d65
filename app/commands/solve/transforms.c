/* The chosen views, as nerfstudio's transforms.json. */
#include "app/commands/solve/formats.h"
#include "app/output/results_folder.h"

/* The names are those of COLMAP's models. nerfstudio's own k4 is not the rational model's, which it refuses. */
static void write_distortion(output *out, const siftcu_lens *lens)
{
    static const char *const pinhole_terms[] = {"k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6"};
    static const char *const fisheye_terms[] = {"k1", "k2", "k3", "k4"};
    const char *model = "OPENCV", *const *names = pinhole_terms;
    int count = LENS_POLYNOMIAL_TERMS;
    if (lens->projection == SIFTCU_PROJECTION_FISHEYE) {
        model = "OPENCV_FISHEYE";
        names = fisheye_terms;
        count = LENS_FISHEYE_TERMS;
    } else if (lens_count_terms(lens) > LENS_POLYNOMIAL_TERMS) {
        model = "FULL_OPENCV";
        count = SIFTCU_DISTORTION_TERMS;
    }
    output_print(out, "  \"camera_model\": \"%s\",\n", model);
    for (int i = 0; i < count; i++)
        output_print(out, "  \"%s\": %.12g,\n", names[i], lens->distortion[i]);
}

static void write_focal(output *out, const char *indent, siftcu_lens lens)
{
    output_print(out, "%s\"fl_x\": %.12g,\n%s\"fl_y\": %.12g,\n", indent, lens.fx, indent, lens.fy);
}

static void write_frame(output *out, const shot_content *content, const siftcu_posed_frame *view)
{
    const siftcu_camera_pose *pose = &view->pose;
    output_print(out, "    {\n      \"file_path\": \"" IMAGES_FOLDER "/" RESULTS_FRAME_NAME "\",\n",
                 shot_frame(content, view)->index);
    if (content->shot->zooms)
        write_focal(out, "      ", lens_from_corner(content->shot->lens, pose->zoom));
    output_print(out, "      \"transform_matrix\": [\n");
    for (int row = 0; row < 3; row++)
        output_print(out, "        [%.9f, %.9f, %.9f, %.9f],\n", pose_opengl_entry(pose, row, 0),
                     pose_opengl_entry(pose, row, 1), pose_opengl_entry(pose, row, 2), pose_opengl_entry(pose, row, 3));
    output_print(out, "        [0.0, 0.0, 0.0, 1.0]\n      ]\n    }");
}

void write_transforms(output *out, const shot_content *content)
{
    const siftcu_lens lens = lens_from_corner(content->shot->lens, 1);
    output_print(out, TRANSFORMS_SIGNATURE "\n  \"w\": %d,\n  \"h\": %d,\n", lens.picture.width, lens.picture.height);
    if (!content->shot->zooms) /* here they would override each frame's own */
        write_focal(out, "  ", lens);
    output_print(out, "  \"cx\": %.12g,\n  \"cy\": %.12g,\n", lens.cx, lens.cy);
    write_distortion(out, &lens);
    if (content->shot->point_count > 0)
        output_print(out, "  \"ply_file_path\": \"" POINTS_FILE "\",\n");
    output_print(out, "  \"frames\": [\n");
    for (int i = 0; i < content->model->view_count; i++) {
        write_frame(out, content, &content->model->views[i]);
        output_print(out, i + 1 < content->model->view_count ? ",\n" : "\n");
    }
    output_print(out, "  ]\n}\n");
}
