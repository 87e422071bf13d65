// Covers a frame.

uniform vec2 frame_size;

out vec2 position; // in the frame's pixels, from its top-left corner

void main()
{
    position = corner(gl_VertexID) * frame_size;
    vec3 mapped = to_screen * vec3(position - 0.5, 1.0);
    gl_Position = screen_to_clip(mapped.xy / mapped.z) * mapped.z;
}
