// A glyph or a rounded box.

uniform sampler2D atlas;

in vec2 offset;
flat in vec2 half_size;
flat in vec3 form; // a glyph's corner in the atlas, which is negative for a box; and a box's rounding
flat in vec4 ink;
out vec4 colour;

float box_cover(float rounding)
{
    vec2 outside = abs(offset) - half_size + rounding;
    return clamp(rounding + 0.5 - length(max(outside, 0.0)) - min(max(outside.x, outside.y), 0.0), 0.0, 1.0);
}

void main()
{
    colour = ink * (form.x < 0.0 ? box_cover(form.z) : texelFetch(atlas, ivec2(form.xy + half_size + offset), 0).r);
}
