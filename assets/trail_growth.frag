// Makes a frame's trails from those of the frame before.

uniform sampler2D old_trails;
uniform int old_count;

out vec4 knot;

void main()
{
    ivec2 texel = ivec2(gl_FragCoord.xy);
    point p = read_point(points, texel.y * TRAILS_IN_ROW + texel.x / KNOTS);
    int back = texel.x % KNOTS;
    if (back == 0 || p.previous_index < 0 || p.previous_index >= old_count)
        knot = vec4(p.position, 0.0, 0.0);
    else
        knot = read_knot(old_trails, p.previous_index, back - 1) +
               vec4(0.0, 0.0, distance(p.position, p.previous), 0.0);
}
