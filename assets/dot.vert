// A point as a dot.

uniform bool by_age; // otherwise by how it moved

void main()
{
    point p = read_point(points, gl_VertexID / 6);
    vec2 place = project(to_screen, p.position);
    place_line(place, place, vec2(dot_swell()), vec4(by_age ? ink_by_age(p.age) : ink_by_motion(p), 1.0));
}
