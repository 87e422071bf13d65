#include "video/pixels/tone_map.h"

#include <float.h>
#include <pthread.h>
#include <string.h>

#define GAMMA 2.2f            /* of the displays that show sRGB */
#define WHITE_NITS 203.0f     /* HDR's diffuse white, by BT.2408 */
#define PQ_PEAK_NITS 10000    /* by BT.2100 */
#define HLG_PEAK_NITS 1000    /* of BT.2100's reference display, */
#define HLG_SYSTEM_GAMMA 1.2f /* which has this gamma */

/* The share of diffuse white above which HDR's light is compressed: mid-tones and faces are below it. */
#define KNEE 0.5f

enum { TRANSFERS = VIDEO_TRANSFER_HLG + 1, PRIMARIES = VIDEO_PRIMARIES_BT2020 + 1 };

/* For linear light. */
static const video_colour matrices_to_bt709[PRIMARIES][3] = {
    [VIDEO_PRIMARIES_BT709] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
    [VIDEO_PRIMARIES_P3] = {{1.2249f, -0.2249f, 0}, {-0.0421f, 1.0421f, 0}, {-0.0196f, -0.0786f, 1.0982f}},
    [VIDEO_PRIMARIES_BT2020] = {{1.6605f, -0.5876f, -0.0729f},
                                {-0.1246f, 1.1329f, -0.0083f},
                                {-0.0181f, -0.1006f, 1.1187f}},
};

/* By BT.2100. PQ has diffuse white at 1, and HLG gives the scene's light. */
static float light_of(video_transfer transfer, float signal)
{
    if (transfer == VIDEO_TRANSFER_PQ) {
        const float root = powf(signal, 1 / 78.84375f);
        return PQ_PEAK_NITS / WHITE_NITS *
               powf(fmaxf(root - 0.8359375f, 0) / (18.8515625f - 18.6875f * root), 6.277395f);
    }
    if (transfer == VIDEO_TRANSFER_HLG)
        return signal < 0.5f ? signal * signal / 3 : (expf((signal - 0.55991073f) / 0.17883277f) + 0.28466892f) / 12;
    return powf(signal, GAMMA);
}

/* From HLG's scene light to a display's, with diffuse white at 1. */
static float gain_of(video_transfer transfer, float luminance)
{
    return transfer == VIDEO_TRANSFER_HLG ? HLG_PEAK_NITS / WHITE_NITS * powf(luminance, HLG_SYSTEM_GAMMA - 1) : 1;
}

/* Above the knee, HDR bends towards white. Each channel does so by itself: to keep a highlight's hue would magnify the
 * steps of 8-bit chroma into a cast. */
static float display_signal_of(video_transfer transfer, float light)
{
    if (transfer != VIDEO_TRANSFER_SDR && light > KNEE)
        light = KNEE + (1 - KNEE) * (light - KNEE) / (1 + light - 2 * KNEE);
    return powf(fminf(light, 1), 1 / GAMMA);
}

static void fill(video_tone_map *map, video_transfer transfer, video_primaries primaries)
{
    memcpy(map->to_bt709, matrices_to_bt709[primaries], sizeof map->to_bt709);
    map->luminance = video_luma_weights(VIDEO_MATRIX_BT2020);
    for (int i = 0; i <= VIDEO_CURVE_STEPS; i++) {
        const float index = (float)i / VIDEO_CURVE_STEPS, light = index * index / fmaxf(1 - index * index, FLT_EPSILON);
        map->curves[VIDEO_TO_LIGHT][i] = light_of(transfer, index);
        map->curves[VIDEO_GAIN][i] = gain_of(transfer, light);
        map->curves[VIDEO_TO_DISPLAY][i] = display_signal_of(transfer, light);
    }
}

const video_tone_map *video_tone_map_for(const video_frame *frame)
{
    static video_tone_map maps[TRANSFERS][PRIMARIES];
    static bool filled[TRANSFERS][PRIMARIES];
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    const video_transfer transfer = frame->transfer;
    const video_primaries primaries = frame->primaries;
    if (transfer == VIDEO_TRANSFER_SDR && primaries == VIDEO_PRIMARIES_BT709)
        return NULL;
    pthread_mutex_lock(&lock);
    if (!filled[transfer][primaries])
        fill(&maps[transfer][primaries], transfer, primaries);
    filled[transfer][primaries] = true;
    pthread_mutex_unlock(&lock);
    return &maps[transfer][primaries];
}
