// Covers a frame with a grid, each of whose vertices shows the place that a siftcu_mesh gives it.

uniform vec2 frame_size;
uniform samplerBuffer vertices;
uniform int side; // vertices

out vec2 position; // in the frame's pixels, from its top-left corner

void main()
{
    int cell = gl_VertexID / 6;
    ivec2 vertex = ivec2(cell % (side - 1), cell / (side - 1)) + ivec2(corner(gl_VertexID));
    position = texelFetch(vertices, vertex.y * side + vertex.x).xy + 0.5;
    gl_Position = screen_to_clip(project(to_screen, vec2(vertex) / float(side - 1) * frame_size - 0.5));
}
