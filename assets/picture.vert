out vec2 position; // in the frame's pixels, from its top-left corner

void main()
{
    vec2 screen = corner(gl_VertexID) * viewport;
    position = screen / zoom;
    gl_Position = screen_to_clip(screen);
}
