// A point as a dot.

uniform bool by_age;      // otherwise by how it moved, and fainter in a crowd
uniform sampler2D trails;

void main()
{
    point p = read_point(points, gl_VertexID / 6);
    vec2 place = project(to_screen, p.position);
    vec4 paint = by_age ? vec4(ink_by_age(p.age), 1.0) : vec4(ink_by_motion(p), clamp(1.5 * ease(), 0.3, 1.0));
    paint.a *= presence(p) * prominence(trails, gl_VertexID / 6);
    place_line(place, place, vec2(dot_swell()), paint);
}
