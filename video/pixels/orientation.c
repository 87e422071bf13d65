#include "video/pixels/orientation.h"

#include <stdlib.h>
#include <string.h>

video_orientation video_orientation_from_matrix(const int32_t *matrix)
{
    const int64_t x_from_x = matrix[0], y_from_x = matrix[1], x_from_y = matrix[3], y_from_y = matrix[4];
    if (llabs(y_from_x) + llabs(x_from_y) > llabs(x_from_x) + llabs(y_from_y))
        return (video_orientation){.transpose = true, .flip_x = x_from_y < 0, .flip_y = y_from_x < 0};
    return (video_orientation){.flip_x = x_from_x < 0, .flip_y = y_from_y < 0};
}

void video_orientation_to_matrix(video_orientation orientation, int32_t *matrix)
{
    const int32_t one = 1 << 16;
    memset(matrix, 0, 9 * sizeof *matrix);
    matrix[orientation.transpose ? 3 : 0] = orientation.flip_x ? -one : one;
    matrix[orientation.transpose ? 1 : 4] = orientation.flip_y ? -one : one;
    matrix[8] = 1 << 30;
}

video_orientation video_orientation_from_exif(uint32_t tag)
{
    return (video_orientation){
        .transpose = tag >= 5 && tag <= 8,
        .flip_x = tag == 2 || tag == 3 || tag == 6 || tag == 7,
        .flip_y = tag == 3 || tag == 4 || tag == 7 || tag == 8,
    };
}

video_orientation video_orientation_inverse(video_orientation orientation)
{
    if (!orientation.transpose)
        return orientation;
    return (video_orientation){.transpose = true, .flip_x = orientation.flip_y, .flip_y = orientation.flip_x};
}

video_samples video_turn_upright(video_samples stored, int width, int height, video_orientation orientation)
{
    video_samples upright = stored;
    if (orientation.transpose) {
        upright.x_step = stored.y_step;
        upright.y_step = stored.x_step;
    }
    if (orientation.flip_x) {
        upright.first += (width - 1) * upright.x_step;
        upright.x_step = -upright.x_step;
    }
    if (orientation.flip_y) {
        upright.first += (height - 1) * upright.y_step;
        upright.y_step = -upright.y_step;
    }
    return upright;
}
