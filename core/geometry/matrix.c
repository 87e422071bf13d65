/* The public side of matrix.h, and the chaining of motions. */
#include "core/geometry/matrix.h"

siftcu_mat3 siftcu_mat3_from_rows(const double entries[9])
{
    if (!entries)
        return (siftcu_mat3){0};
    return siftcu_load_3x3(entries);
}

siftcu_mat3 siftcu_mat3_multiply(siftcu_mat3 left, siftcu_mat3 right)
{
    return siftcu_multiply_3x3(left, right);
}

siftcu_mat3 siftcu_mat3_invert(siftcu_mat3 matrix)
{
    return siftcu_scale_3x3(siftcu_adjugate_3x3(matrix), 1.0 / siftcu_determinant_3x3(matrix));
}

siftcu_vec2 siftcu_mat3_project(siftcu_mat3 homography, siftcu_vec2 point)
{
    return (siftcu_vec2)SIFTCU_PROJECTION(homography.m, point.x, point.y);
}

void siftcu_mat3_project_all(siftcu_mat3 homography, siftcu_vec2 *points, int count)
{
    for (int i = 0; points && i < count; i++)
        points[i] = (siftcu_vec2)SIFTCU_PROJECTION(homography.m, points[i].x, points[i].y);
}

siftcu_motion_chain siftcu_chain_motion(siftcu_motion_chain chain, const siftcu_tracked_frame *frame)
{
    if (!frame)
        return (siftcu_motion_chain){0};
    if (frame->frames_back <= 1) /* otherwise the last frame was lost, and is passed over */
        chain.to_previous = chain.to_current;
    chain.to_current = chain.to_previous;
    if (frame->motion.found)
        chain.to_current = siftcu_multiply_3x3(siftcu_load_3x3(frame->motion.matrix), chain.to_previous);
    chain.broken |= frame->status == SIFTCU_MOTION_FIRST || frame->status == SIFTCU_MOTION_CUT;
    return chain;
}
