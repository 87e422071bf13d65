// TAPS is the number of luma samples each way: more than one where the picture shrinks so much that it would alias.
// It is 0 where the frame's pixels are the screen's, and need no filter.
// CONVERTS is 1 for HDR and wide gamuts.

uniform sampler2D luma, blue, red;
uniform vec2 luma_scale; // from a position to texture coordinates
uniform vec2 chroma_scale, chroma_offset;
uniform mat4x3 to_rgb;

in vec2 position;
out vec4 colour;

#if CONVERTS
// Applies the tone map of video/pixels/tone_map.h.
uniform samplerBuffer curves;
uniform int steps;
uniform vec3 luminance;
uniform mat3 to_bt709;

const int TO_LIGHT = 0, GAIN = 1, TO_DISPLAY = 2;

vec3 curve_at(int curve, vec3 index)
{
    ivec3 at = curve * (steps + 1) + ivec3(clamp(index, 0.0, 1.0) * float(steps) + 0.5);
    return vec3(texelFetch(curves, at.r).r, texelFetch(curves, at.g).r, texelFetch(curves, at.b).r);
}

vec3 curve_at_light(int curve, vec3 light)
{
    light = max(light, 0.0);
    return curve_at(curve, sqrt(light / (1.0 + light)));
}

vec3 to_display(vec3 signal)
{
    vec3 wide = curve_at(TO_LIGHT, signal);
    float gain = curve_at_light(GAIN, vec3(dot(luminance, wide))).r;
    return curve_at_light(TO_DISPLAY, gain * (to_bt709 * wide));
}
#else
#define to_display(signal) (signal)
#endif

float read_luma()
{
#if TAPS == 0
    return texelFetch(luma, ivec2(position), 0).r;
#else
    vec2 spacing = luma_scale / (zoom * float(TAPS));
    vec2 first = position * luma_scale - 0.5 * float(TAPS - 1) * spacing;
    float sum = 0.0;
    for (int row = 0; row < TAPS; row++)
        for (int column = 0; column < TAPS; column++)
            sum += texture(luma, first + vec2(column, row) * spacing).r;
    return sum / float(TAPS * TAPS);
#endif
}

void main()
{
    vec2 chroma = position * chroma_scale + chroma_offset;
    vec4 coded = vec4(read_luma(), texture(blue, chroma).r, texture(red, chroma).r, 1.0);
    colour = vec4(to_display(to_rgb * coded), 1.0);
}
