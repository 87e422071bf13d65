// All trails are one triangle strip. Each has a pair of vertices at every STRIDE-th knot, after a pair that leads up to
// it. That pair and the last have no width, so that nothing shows between trails.

uniform sampler2D trails;

out float across; // from the trail's middle
out float swell;  // how much wider than a stroke it is
out vec4 ink;

const int PAIRS = (KNOTS - 1) / STRIDE + 2;

// On the screen: x, y and the distance from the head.
vec3 place_knot(int trail, int back)
{
    vec4 knot = read_knot(trails, trail, clamp(back, 0, KNOTS - 1));
    return vec3(project(to_screen, knot.xy), knot.z * sqrt(zoom.x * zoom.y));
}

void main()
{
    int trail = gl_VertexID / (2 * PAIRS), back = (gl_VertexID / 2 % PAIRS - 1) * STRIDE;
    point p = read_point(points, trail);
    vec3 here = place_knot(trail, back);
    vec3 newer = place_knot(trail, back - STRIDE), older = place_knot(trail, back + STRIDE);

    // Trails are cut short, so that together they cover little of the picture.
    float longest = clamp(0.08 * area_per_point, 12.0, 240.0) * unit;
    bool hidden = back < 0 || back == KNOTS - 1 || newer.z >= longest || presence(p) == 0.0;
    if (here.z > longest && newer.z < longest)
        here = mix(newer, here, (longest - newer.z) / (here.z - newer.z));
    float spent = min(max(float(back) / float(KNOTS - 1), here.z / longest), 1.0);

    vec2 path = older.xy - newer.xy;
    swell = 0.4 * dot_swell() * (1.0 - spent);
    across = hidden ? 0.0 : (stroke_reach() + swell) * float(2 * (gl_VertexID & 1) - 1);
    ink = vec4(ink_by_age(p.age), (1.0 - spent * spent) * prominence(trails, trail));
    gl_Position = screen_to_clip(here.xy + turn(vec2(0.0, across), path / max(length(path), 0.5)));
}
