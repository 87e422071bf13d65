// A match as a dot where the point is, and a line back towards where it was.

const float STRETCH = 4.0; // most motion is too small to read as it is

void main()
{
    point p = read_point(points, gl_VertexID / 6);
    vec2 head = project(to_screen, p.position), tail = mix(head, project(to_screen, p.previous), STRETCH);
    // In a fast pan the lines are long enough to cover the picture, and so they fade.
    float opacity = clamp(0.05 * area_per_point * unit / max(distance(tail, head), 1.0), 0.2, 1.0);
    vec4 paint = vec4(ink_by_motion(p), presence(p) * (p.previous_index < 0 ? 0.6 : opacity));
    place_line(tail, head, vec2(0.0, dot_swell()), paint);
}
