layout(location = 0) in vec4 keypoint;
layout(location = 1) in vec2 previous;

out vec2 offset; // from the previous position, with x towards the present one
flat out float span;
flat out float weight;

void main()
{
    vec2 from = frame_to_screen(previous), path = frame_to_screen(keypoint.xy) - from;
    span = length(path);
    weight = smoothstep(0.5, 2.0, span);

    // A point that is new or still has a quad of no size.
    float reach = stroke_reach();
    offset = weight > 0.0 ? mix(vec2(-reach), vec2(span + reach, reach), corner(gl_VertexID)) : vec2(0.0);
    gl_Position = screen_to_clip(from + turn(offset, path / max(span, 0.5)));
}
