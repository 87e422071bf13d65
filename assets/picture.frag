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
uniform int transfer;
uniform mat3 to_bt709;
uniform float gamma, white_nits, knee;

const int SDR = 0, PQ = 1, HLG = 2;

// By BT.2100, with diffuse white at 1. HLG is taken as on a display of 1000 nits.
vec3 to_light(vec3 signal)
{
    if (transfer == PQ) {
        vec3 root = pow(signal, vec3(1.0 / 78.84375));
        return 10000.0 / white_nits * pow(max(root - 0.8359375, 0.0) / (18.8515625 - 18.6875 * root), vec3(6.277395));
    }
    if (transfer == HLG) {
        vec3 bright = (exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12.0;
        vec3 scene = mix(signal * signal / 3.0, bright, step(0.5, signal));
        return 1000.0 / white_nits * pow(dot(scene, vec3(0.2627, 0.678, 0.0593)), 0.2) * scene;
    }
    return pow(signal, vec3(gamma));
}

// Leaves all below the knee as it is, and bends the rest towards 1. The channels share a gain, which keeps the hue.
vec3 compress_highlights(vec3 light)
{
    float peak = max(max(light.r, light.g), max(light.b, knee)), excess = (peak - knee) / (1.0 - knee);
    return light * mix(knee, 1.0, excess / (1.0 + excess)) / peak;
}

vec3 to_display(vec3 signal)
{
    vec3 light = max(to_bt709 * to_light(clamp(signal, 1e-6, 1.0)), 1e-9);
    return pow(transfer == SDR ? light : compress_highlights(light), vec3(1.0 / gamma));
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
