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

/* Four times the quaternion's outer product can be read off the matrix. Its largest row is the best conditioned. */
void siftcu_mat3_to_quaternion(siftcu_mat3 rotation, double quaternion[4])
{
    if (!quaternion)
        return;
    const double *m = rotation.m, trace = siftcu_trace_3x3(rotation);
    const double products[4][4] = {
        {1 + 2 * m[0] - trace, m[1] + m[3], m[2] + m[6], m[7] - m[5]},
        {m[1] + m[3], 1 + 2 * m[4] - trace, m[5] + m[7], m[2] - m[6]},
        {m[2] + m[6], m[5] + m[7], 1 + 2 * m[8] - trace, m[3] - m[1]},
        {m[7] - m[5], m[2] - m[6], m[3] - m[1], 1 + trace},
    };
    int largest = 0;
    for (int i = 1; i < 4; i++)
        if (products[i][i] > products[largest][largest])
            largest = i;
    const double scale = copysign(0.5 / sqrt(products[largest][largest]), products[largest][3]);
    for (int i = 0; i < 4; i++)
        quaternion[i] = scale * products[largest][i];
}
