// A glyph or a rounded box.

uniform sampler2D atlas;

in vec2 offset;
flat in vec2 half_size;
// A glyph's corner in the atlas. Or for a box: a negative, the width of its rim or 0 if it is filled, and its rounding.
flat in vec3 form;
flat in vec4 ink;
out vec4 colour;

float box_cover(float rim, float rounding)
{
    vec2 outside = abs(offset) - half_size + rounding;
    float depth = rounding + 0.5 - length(max(outside, 0.0)) - min(max(outside.x, outside.y), 0.0);
    return clamp(depth, 0.0, 1.0) - (rim > 0.0 ? clamp(depth - rim, 0.0, 1.0) : 0.0);
}

void main()
{
    if (form.x < 0.0)
        colour = ink * box_cover(form.y, form.z);
    else
        colour = ink * texelFetch(atlas, ivec2(form.xy + half_size + offset), 0).r;
}
