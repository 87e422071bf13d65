#include "video/pixels/colours.h"

const float *video_luma_weights(video_matrix matrix)
{
    static const float weights[][3] = {
        [VIDEO_MATRIX_BT601] = {0.299f, 0.587f, 0.114f},
        [VIDEO_MATRIX_BT709] = {0.2126f, 0.7152f, 0.0722f},
        [VIDEO_MATRIX_BT2020] = {0.2627f, 0.678f, 0.0593f},
    };
    return weights[matrix];
}

const float *video_matrix_to_bt709(const video_frame *frame)
{
    static const float matrices[][9] = {
        [VIDEO_PRIMARIES_BT709] = {1, 0, 0, 0, 1, 0, 0, 0, 1},
        [VIDEO_PRIMARIES_P3] = {1.2249f, -0.2249f, 0, -0.0421f, 1.0421f, 0, -0.0196f, -0.0786f, 1.0982f},
        [VIDEO_PRIMARIES_BT2020] = {1.6605f, -0.5876f, -0.0729f, -0.1246f, 1.1329f, -0.0083f, -0.0181f, -0.1006f,
                                    1.1187f},
    };
    const bool is_srgb = frame->transfer == VIDEO_TRANSFER_SDR && frame->primaries == VIDEO_PRIMARIES_BT709;
    return is_srgb ? NULL : matrices[frame->primaries];
}
