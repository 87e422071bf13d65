uniform sampler2D atlas;

in vec2 offset;
flat in vec2 size, atlas_corner;
flat in vec4 ink;
out vec4 colour;

float panel_cover()
{
    float rounding = 7.0 * unit;
    vec2 outside = max(abs(offset - 0.5 * size) - 0.5 * size + rounding, 0.0);
    return clamp(rounding + 0.5 - length(outside), 0.0, 1.0);
}

void main()
{
    colour = ink * (atlas_corner.x < 0.0 ? panel_cover() : texelFetch(atlas, ivec2(atlas_corner + offset), 0).r);
}
