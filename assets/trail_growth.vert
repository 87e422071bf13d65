// Makes a frame's trails from those of the frame before. A trail is KNOTS knots, one a frame, the newest first.

uniform samplerBuffer old_trails;
uniform int old_count;

out vec4 knot; // x, y and the distance along the trail from its head

void main()
{
    point p = read_point(points, gl_VertexID / KNOTS);
    int back = gl_VertexID % KNOTS;
    if (back == 0 || p.previous_index < 0 || p.previous_index >= old_count)
        knot = vec4(p.position, 0.0, 0.0);
    else
        knot = texelFetch(old_trails, p.previous_index * KNOTS + back - 1) +
               vec4(0.0, 0.0, distance(p.position, p.previous), 0.0);
    gl_Position = vec4(0.0);
}
