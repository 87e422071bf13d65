layout(location = 0) in vec4 keypoint; // x, y, scale, angle
layout(location = 2) in int age;

uniform float opacity;

out vec2 offset; // from the centre, with x along the orientation
flat out float radius;
flat out vec4 ink;

const vec3 MATCHED = vec3(0.55, 0.97, 1.0), FRESH = vec3(1.0, 0.5, 0.72);

void main()
{
    // A disc of this radius gives a keypoint of this scale.
    float true_radius = sqrt(2.0 * zoom.x * zoom.y) * keypoint.z;
    radius = max(true_radius, 2.0 * unit);

    // The finest keypoints are many and the coarsest take much ink, so both are fainter than those between.
    float size = true_radius / unit;
    float weight = mix(opacity, 1.0, smoothstep(3.0, 10.0, size) * (1.0 - smoothstep(20.0, 60.0, size)));
    ink = age > 0 ? vec4(MATCHED, weight) : vec4(FRESH, 0.85 * weight);

    offset = (2.0 * corner(gl_VertexID) - 1.0) * (radius + stroke_reach());
    vec2 heading = normalize(zoom * vec2(cos(keypoint.w), sin(keypoint.w)));
    gl_Position = screen_to_clip(frame_to_screen(keypoint.xy) + turn(offset, heading));
}
