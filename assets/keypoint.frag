in vec2 offset;
flat in float radius;
flat in vec4 ink;
out vec4 colour;

void main()
{
    float from_ring = abs(length(offset) - radius);
    colour = ink.a * stroke(min(from_ring, distance_to_segment(offset, radius)), ink.rgb);
}
