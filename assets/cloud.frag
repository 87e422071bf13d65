flat in vec3 ink;
flat in float width;
out vec4 colour;

void main()
{
    colour = vec4(ink, 1.0) * clamp((width + 1.0) * (0.5 - distance(gl_PointCoord, vec2(0.5))), 0.0, 1.0);
}
