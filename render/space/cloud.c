#include "render/space/cloud.h"

#include <sys/param.h>

#include "assets/assets.h"

/* A dot's width as a share of the screen's height, which shrinks as they crowd; and its least, in points. */
#define WIDEST_DOT 0.008
#define NARROWEST_DOT 1.5
#define DOTS_AT_WIDEST 1500

void cloud_free(const cloud *points)
{
    texel_buffer_free(&points->texels);
    glDeleteProgram(points->drawer);
}

static int slot_of(const cloud *points, int64_t track)
{
    const int slot = points->slots[(uint64_t)track % CLOUD_TRACKS];
    return slot < points->added && points->points[slot].point.track == track ? slot : -1;
}

const cloud_point *cloud_find(const cloud *points, int shot, int64_t track)
{
    const int slot = slot_of(points, track);
    return slot >= 0 && points->points[slot].shot == shot ? &points->points[slot] : NULL;
}

void cloud_put(cloud *points, cloud_point point)
{
    int slot = slot_of(points, point.point.track);
    if (slot < 0)
        slot = (int)(points->added++ % CLOUD_POINTS);
    points->slots[(uint64_t)point.point.track % CLOUD_TRACKS] = slot;
    points->points[slot] = point;
}

void cloud_show(cloud *points, int shot)
{
    points->dot_count = 0;
    points->is_uploaded = false;
    for (const cloud_point *next = points->points; next < points->points + MIN(points->added, CLOUD_POINTS); next++) {
        const vec3 at = next->point.position;
        if (next->shot == shot)
            points->dots[points->dot_count++] = (cloud_dot){(float)at.x, (float)at.y, (float)at.z, next->colour};
    }
}

bool cloud_draw(cloud *points, const viewpoint *eye, double distance, siftcu_error *err)
{
    if (points->dot_count == 0)
        return true;
    const program_source source = {.vertex = asset_cloud_vert, .fragment = asset_cloud_frag};
    if (!points->drawer && !program_build(&points->drawer, source, err))
        return false;
    if (!points->is_uploaded)
        texel_buffer_fill(&points->texels, GL_RGBA32UI, points->dot_count * sizeof *points->dots, points->dots);
    points->is_uploaded = true;

    const program drawer = points->drawer;
    const siftcu_mat3 intrinsics = {{eye->lens.fx, 0, eye->lens.cx, 0, eye->lens.fy, eye->lens.cy, 0, 0, 1}};
    const double width = WIDEST_DOT * eye->place.viewport.y * cbrt(fmin((double)DOTS_AT_WIDEST / points->dot_count, 1));
    program_use(drawer, &eye->place);
    program_set_texture(drawer, "dots", 0, GL_TEXTURE_BUFFER, points->texels.texture);
    program_set_homography(drawer, "projection",
                           siftcu_mat3_multiply(intrinsics, siftcu_mat3_invert(eye->pose.rotation)));
    glUniform3f(program_uniform(drawer, "eye"), eye->pose.centre.x, eye->pose.centre.y, eye->pose.centre.z);
    glUniform1f(program_uniform(drawer, "usual_depth"), distance);
    glUniform1f(program_uniform(drawer, "usual_width"), fmax(width, NARROWEST_DOT * eye->place.unit));
    glEnable(GL_PROGRAM_POINT_SIZE);
    glDrawArrays(GL_POINTS, 0, points->dot_count);
    glDisable(GL_PROGRAM_POINT_SIZE);
    return true;
}
