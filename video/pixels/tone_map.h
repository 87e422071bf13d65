/* How HDR and wide gamuts are brought to sRGB: as three curves and a matrix, which keyframes and the viewer's shader
 * both apply. The signal becomes linear light, is scaled by a gain that depends on its luminance, changes primaries,
 * and becomes the display's signal. */
#ifndef VIDEO_PIXELS_TONE_MAP_H
#define VIDEO_PIXELS_TONE_MAP_H

#include "video/pixels/colours.h"

#include <math.h>

enum { VIDEO_CURVE_STEPS = 4096 }; /* so many that the nearest entry will do */

/* The first is indexed by the signal. The others are by sqrt(light / (1 + light)), which has no upper limit to the
 * light, and gives the darks more steps. */
typedef enum video_curve { VIDEO_TO_LIGHT, VIDEO_GAIN, VIDEO_TO_DISPLAY, VIDEO_CURVES } video_curve;

typedef struct video_tone_map {
    float curves[VIDEO_CURVES][VIDEO_CURVE_STEPS + 1]; /* each for an index from 0 to 1 */
    video_colour luminance, to_bt709[3];
} video_tone_map;

/* In static memory. NULL if the frame's colours are sRGB's already. */
const video_tone_map *video_tone_map_for(const video_frame *frame);

static inline float video_curve_at(const video_tone_map *map, video_curve curve, float index)
{
    const int step = (int)(index * VIDEO_CURVE_STEPS + 0.5f);
    return map->curves[curve][step < 0 ? 0 : step < VIDEO_CURVE_STEPS ? step : VIDEO_CURVE_STEPS];
}

static inline float video_curve_at_light(const video_tone_map *map, video_curve curve, float light)
{
    return video_curve_at(map, curve, light > 0 ? sqrtf(light / (1 + light)) : 0);
}

/* From the frame's R'G'B' to sRGB's, each from 0 to 255. */
static inline video_colour video_map_tone(const video_tone_map *map, video_colour signal)
{
    const video_colour wide = {video_curve_at(map, VIDEO_TO_LIGHT, signal.r * (1.0f / 255)),
                               video_curve_at(map, VIDEO_TO_LIGHT, signal.g * (1.0f / 255)),
                               video_curve_at(map, VIDEO_TO_LIGHT, signal.b * (1.0f / 255))};
    const float gain = video_curve_at_light(map, VIDEO_GAIN, video_weigh(map->luminance, wide));
    float shown[3];
    for (int i = 0; i < 3; i++)
        shown[i] = 255 * video_curve_at_light(map, VIDEO_TO_DISPLAY, gain * video_weigh(map->to_bt709[i], wide));
    return (video_colour){shown[0], shown[1], shown[2]};
}

#endif
