// A line with a dot at each end.

in vec2 offset;
flat in float span;
flat in vec2 swells;
flat in vec4 ink;
out vec4 colour;

void main()
{
    float from_dots = min(length(offset) - swells.x, length(offset - vec2(span, 0.0)) - swells.y);
    colour = stroke(min(distance_to_segment(offset, span), from_dots), ink);
}
