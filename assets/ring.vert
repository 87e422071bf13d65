// A keypoint as a ring for its scale and a tick for its orientation.

out vec2 offset; // from the centre, with x along the orientation
flat out float radius, swell;
flat out vec4 ink;

void main()
{
    point p = read_point(points, gl_VertexID / 6);

    // A disc of this radius gives a keypoint of this scale.
    float true_radius = sqrt(2.0 * zoom.x * zoom.y) * p.scale;
    radius = max(true_radius, (1.8 + 1.7 * ease() * ease()) * unit);
    swell = (0.3 * ease() - 0.12) * unit;

    // The finest keypoints are many and the coarsest take much ink, so both are fainter than those between.
    float size = true_radius / unit;
    float weight = mix(max(ease(), 0.3), 1.0, smoothstep(3.0, 10.0, size) * (1.0 - smoothstep(20.0, 60.0, size)));
    ink = vec4(inks[p.age > 0 ? CYAN : PINK].rgb, weight);

    offset = (2.0 * corner(gl_VertexID) - 1.0) * (radius + stroke_reach() + swell);
    vec2 heading = normalize(zoom * vec2(cos(p.angle), sin(p.angle)));
    gl_Position = screen_to_clip(project(to_screen, p.position) + turn(offset, heading));
}
