// Dims and hatches what a mask hides.

uniform sampler2D mask;
uniform vec2 frame_size;

in vec2 position;
out vec4 colour;

void main()
{
    float spacing = 12.0 * unit;
    float from_hatch = abs(mod(gl_FragCoord.x - gl_FragCoord.y, spacing) - 0.5 * spacing);
    float hatch = clamp(unit + 0.5 - from_hatch, 0.0, 1.0);
    colour = (1.0 - texture(mask, position / frame_size).r) * vec4(vec3(0.06 * hatch), 0.65);
}
