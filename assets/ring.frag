in vec2 offset;
flat in float radius, swell;
flat in vec4 ink;
out vec4 colour;

void main()
{
    colour = stroke(min(abs(length(offset) - radius), distance_to_segment(offset, radius)) - swell, ink);
}
