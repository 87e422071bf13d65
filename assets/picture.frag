// TAPS is the number of luma samples each way: more than one where the picture shrinks so much that it would alias.

uniform sampler2D luma, blue, red;
uniform vec2 luma_scale;                 // from a position to texture coordinates
uniform vec2 chroma_scale, chroma_offset;
uniform mat4x3 to_rgb;

in vec2 position;
out vec4 colour;

void main()
{
    vec2 spacing = luma_scale / (zoom * float(TAPS));
    vec2 first = position * luma_scale - 0.5 * float(TAPS - 1) * spacing;
    float sum = 0.0;
    for (int row = 0; row < TAPS; row++)
        for (int column = 0; column < TAPS; column++)
            sum += textureLod(luma, first + vec2(column, row) * spacing, 0.0).r;

    vec2 chroma = position * chroma_scale + chroma_offset;
    vec4 coded = vec4(sum / float(TAPS * TAPS), textureLod(blue, chroma, 0.0).r, textureLod(red, chroma, 0.0).r, 1.0);
    colour = vec4(to_rgb * coded, 1.0);
}
