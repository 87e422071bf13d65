#version 330 core
// Precedes every shader. "Screen" positions are pixels of the viewport, from its top-left corner.
// Colours are multiplied by their opacity.

uniform vec2 viewport; // its size
uniform vec2 zoom;     // screen pixels to a pixel of the frame
uniform float unit;    // screen pixels to a point, in which lines and text are measured

vec2 frame_to_screen(vec2 position)
{
    return (position + 0.5) * zoom;
}

vec4 screen_to_clip(vec2 position)
{
    return vec4((2.0 * position / viewport - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}

// A corner of the unit square, drawn as a strip of four vertices.
vec2 corner(int vertex)
{
    return vec2(vertex & 1, vertex >> 1);
}

// How far a stroke reaches from its middle.
float stroke_reach()
{
    return 1.4 * unit + 0.5;
}

// A bright line with a dark edge, which shows on any footage. `away` is the distance from its middle.
vec4 stroke(float away, vec3 ink)
{
    float line = clamp(0.62 * unit + 0.5 - away, 0.0, 1.0);
    float edge = 0.45 * clamp(stroke_reach() - away, 0.0, 1.0);
    return vec4(ink * line, mix(edge, 1.0, line));
}

// From the segment that runs along the x axis from 0 to `end`.
float distance_to_segment(vec2 position, float end)
{
    return length(vec2(position.x - clamp(position.x, 0.0, end), position.y));
}

// Turns an offset so that its x axis lies along `heading`, a unit vector.
vec2 turn(vec2 offset, vec2 heading)
{
    return offset.x * heading + offset.y * vec2(-heading.y, heading.x);
}
