/* A Python script: blender_scene.py, and then a call of it with the shot. Numbers come as strings, which Python reads
 * many times faster than lists. */
#include "app/commands/solve/formats.h"
#include "app/commands/solve/scene_script.h"
#include "app/commands/track/export/blender_script.h"

#include <math.h>

static void write_lens(output *out, const siftcu_lens *given)
{
    const siftcu_lens lens = lens_from_corner(*given, 1);
    output_print(out, "    lens=Lens(\n        size=(%d, %d),\n        focal=(%.12g, %.12g),\n", lens.picture.width,
                 lens.picture.height, lens.fx, lens.fy);
    output_print(out, "        centre=(%.12g, %.12g),\n        is_fisheye=%s,\n        distortion=(", lens.cx, lens.cy,
                 blender_truth(lens.projection == SIFTCU_PROJECTION_FISHEYE));
    for (int i = 0; i < SIFTCU_DISTORTION_TERMS; i++)
        output_print(out, "%s%.12g", i > 0 ? ", " : "", lens.distortion[i]);
    output_print(out, "),\n    ),\n");
}

static void write_poses(output *out, const shot_content *content)
{
    output_print(out, "    poses=\"\"\"\n");
    for (int i = 0; i < content->shot->frame_count; i++) {
        const siftcu_posed_frame *posed = &content->shot->frames[i];
        const siftcu_vec3 centre = posed->pose.centre;
        double q[4];
        siftcu_mat3_to_quaternion(posed->pose.rotation, q);
        output_print(out, "%.0f %.8g %.8g %.8g %.8f %.8f %.8f %.8f %.8g\n",
                     round(timeline_place(shot_frame(content, posed))) + 1, centre.x, centre.y, centre.z, q[3], q[0],
                     q[1], q[2], posed->pose.zoom);
    }
    output_print(out, "\"\"\",\n");
}

static void write_cloud(output *out, const shot_content *content)
{
    output_print(out, "    points=\"\"\"\n");
    for (int i = 0; i < content->shot->point_count; i++) {
        const siftcu_scene_point *point = &content->shot->points[i];
        const uint8_t *rgb = track_colours_find(content->colours, point->track);
        output_print(out, "%.8g %.8g %.8g %d %d %d\n", point->position.x, point->position.y, point->position.z, rgb[0],
                     rgb[1], rgb[2]);
    }
    output_print(out, "\"\"\",\n");
}

void write_blender_scene(output *out, const shot_content *content)
{
    const track_picture *picture = &shot_frame(content, &content->shot->frames[0])->picture;
    blender_begin_script(out, asset_blender_scene_py, "footage = Footage", content->footage, picture);
    output_print(out, "set_up_scene(\n    footage,\n    rate=%.12g,\n", 1 / picture->duration);
    write_lens(out, &content->shot->lens);
    write_poses(out, content);
    write_cloud(out, content);
    output_print(out, ")\n");
}
