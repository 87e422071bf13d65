// Triangles that are already on the screen, with a colour at each corner.

uniform samplerBuffer vertices; // as in render/space/cone.c

out vec4 ink;

void main()
{
    vec4 paint = texelFetch(vertices, 2 * gl_VertexID + 1);
    ink = vec4(paint.rgb * paint.a, paint.a);
    gl_Position = screen_to_clip(texelFetch(vertices, 2 * gl_VertexID).xy);
}
