/* An animated camera and the points, as USD's text. */
#include "app/commands/solve/formats.h"

#include <math.h>

#define APERTURE 0.36    /* 36 mm, in tenths of a metre */
#define POINT_WIDTH 0.02 /* a few pixels, at the scene's usual depth */
#define TIME_JITTER 0.05 /* frames; some containers round times to milliseconds */

static double time_code(const shot_content *content, int index)
{
    const double place = timeline_place(shot_frame(content, &content->shot->frames[index]));
    return fabs(place - round(place)) < TIME_JITTER ? round(place) : place;
}

static void write_stage(output *out, const shot_content *content)
{
    const siftcu_shot *shot = content->shot;
    const double rate = 1 / shot_frame(content, &shot->frames[0])->picture.duration;
    output_print(out,
                 "#usda 1.0\n(\n    defaultPrim = \"Scene\"\n    upAxis = \"Z\"\n    metersPerUnit = 1\n"
                 "    timeCodesPerSecond = %.12g\n    framesPerSecond = %.12g\n"
                 "    startTimeCode = %.10g\n    endTimeCode = %.10g\n)\n\n",
                 rate, rate, time_code(content, 0), time_code(content, shot->frame_count - 1));
}

/* USD's camera has no distortion, so that is only noted. */
static void write_lens(output *out, const siftcu_lens *given)
{
    const siftcu_lens lens = lens_from_corner(*given, 1);
    const int width = lens.picture.width, height = lens.picture.height;
    const double across = APERTURE / width, down = across * lens.fx / lens.fy; /* a pixel's sides */
    output_print(out, "        float focalLength = %.9g\n", across * lens.fx);
    output_print(out, "        float horizontalAperture = %.9g\n", across * width);
    output_print(out, "        float verticalAperture = %.9g\n", down * height);
    output_print(out, "        float horizontalApertureOffset = %.9g\n", across * (width / 2.0 - lens.cx));
    output_print(out, "        float verticalApertureOffset = %.9g\n", down * (lens.cy - height / 2.0));
    output_print(out, "        float2 clippingRange = (0.01, 100000)\n");
    output_print(out, "        custom int2 siftcu:resolution = (%d, %d)\n", width, height);
    output_print(out, "        custom token siftcu:distortionModel = \"%s\"\n",
                 lens.projection == SIFTCU_PROJECTION_FISHEYE ? "fisheye" : "pinhole");
    output_print(out, "        custom double[] siftcu:distortion = [");
    for (int i = 0; i < SIFTCU_DISTORTION_TERMS; i++)
        output_print(out, "%s%.12g", i > 0 ? ", " : "", lens.distortion[i]);
    output_print(out, "]\n");
}

typedef void sample_writer(output *out, const siftcu_lens *lens, const siftcu_camera_pose *pose);

static void write_focal_length(output *out, const siftcu_lens *lens, const siftcu_camera_pose *pose)
{
    output_print(out, "%.9g", APERTURE / lens->picture.width * lens->fx * pose->zoom);
}

/* USD's matrices take row vectors. */
static void write_transform(output *out, const siftcu_lens *lens, const siftcu_camera_pose *pose)
{
    (void)lens;
    for (int column = 0; column < 4; column++)
        output_print(out, "%s(%.9f, %.9f, %.9f, %d)", column > 0 ? ", " : "(", pose_opengl_entry(pose, 0, column),
                     pose_opengl_entry(pose, 1, column), pose_opengl_entry(pose, 2, column), column == 3);
    output_print(out, ")");
}

static void write_samples(output *out, const shot_content *content, const char *attribute, sample_writer *write)
{
    const siftcu_shot *shot = content->shot;
    output_print(out, "        %s.timeSamples = {\n", attribute);
    for (int i = 0; i < shot->frame_count; i++) {
        output_print(out, "            %.10g: ", time_code(content, i));
        write(out, &shot->lens, &shot->frames[i].pose);
        output_print(out, ",\n");
    }
    output_print(out, "        }\n");
}

static void write_camera_prim(output *out, const shot_content *content)
{
    output_print(out, "    def Camera \"Camera\"\n    {\n");
    write_lens(out, &content->shot->lens);
    if (content->shot->zooms)
        write_samples(out, content, "float focalLength", write_focal_length);
    write_samples(out, content, "matrix4d xformOp:transform", write_transform);
    output_print(out, "        uniform token[] xformOpOrder = [\"xformOp:transform\"]\n    }\n");
}

/* From sRGB, by IEC 61966-2-1. */
static double to_linear(uint8_t byte)
{
    const double level = byte / 255.0;
    return level <= 0.04045 ? level / 12.92 : pow((level + 0.055) / 1.055, 2.4);
}

static void write_points_prim(output *out, const shot_content *content)
{
    const siftcu_shot *shot = content->shot;
    output_print(out, "\n    def Points \"Points\"\n    {\n        point3f[] points = [");
    for (int i = 0; i < shot->point_count; i++) {
        const siftcu_vec3 position = shot->points[i].position;
        output_print(out, "%s(%.8g, %.8g, %.8g)", i > 0 ? ", " : "", position.x, position.y, position.z);
    }
    output_print(out, "]\n        color3f[] primvars:displayColor = [");
    for (int i = 0; i < shot->point_count; i++) {
        const uint8_t *rgb = track_colours_find(content->colours, shot->points[i].track);
        output_print(out, "%s(%.3g, %.3g, %.3g)", i > 0 ? ", " : "", to_linear(rgb[0]), to_linear(rgb[1]),
                     to_linear(rgb[2]));
    }
    output_print(out, "] (interpolation = \"vertex\")\n");
    output_print(out, "        float[] widths = [%g] (interpolation = \"constant\")\n    }\n", POINT_WIDTH);
}

void write_usd(output *out, const shot_content *content)
{
    write_stage(out, content);
    output_print(out, "def Xform \"Scene\"\n{\n");
    write_camera_prim(out, content);
    if (content->shot->point_count > 0)
        write_points_prim(out, content);
    output_print(out, "}\n");
}
