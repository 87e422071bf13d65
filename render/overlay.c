#include "render/overlay.h"

#include <math.h>

#include "assets/assets.h"

static void read_points(const program *drawer, const frame_store *store)
{
    static const program_attribute attributes[] = {
        {GL_FLOAT, 4, offsetof(siftcu_track_point, keypoint)},
        {GL_FLOAT, 2, offsetof(siftcu_track_point, previous_x)},
        {GL_INT, 1, offsetof(siftcu_track_point, age)},
    };
    program_read_instances(drawer, store->points, sizeof(siftcu_track_point), attributes,
                           sizeof attributes / sizeof *attributes);
}

bool overlay_init(overlay *out, const frame_store *store, siftcu_error *err)
{
    if (!program_init(&out->keypoints, "", asset_keypoint_vert, asset_keypoint_frag, err) ||
        !program_init(&out->matches, "", asset_match_vert, asset_match_frag, err))
        return false;
    read_points(&out->keypoints, store);
    read_points(&out->matches, store);
    return true;
}

void overlay_uninit(const overlay *marks)
{
    program_uninit(&marks->keypoints);
    program_uninit(&marks->matches);
}

/* Keypoints fade as they crowd, so that the picture shows through. */
static float opacity_for(int count, const view *area)
{
    const float uncrowded = 1400; /* square points for each mark */
    const float room = (float)area->width * (float)area->height / (area->unit * area->unit * (float)(count + 1));
    return fminf(fmaxf(sqrtf(room / uncrowded), 0.25f), 1);
}

void overlay_draw(const overlay *marks, const frame_store *store, const view *area)
{
    program_use(&marks->keypoints, area);
    glUniform1f(program_uniform(&marks->keypoints, "opacity"), opacity_for(store->point_count, area));
    program_draw_quads(store->point_count);
    program_use(&marks->matches, area);
    program_draw_quads(store->point_count);
}
