#version 330 core
// Precedes every shader. "Screen" positions are pixels of the target, from its top-left corner.
// Colours are multiplied by their opacity.

uniform vec2 viewport;  // its size
uniform float unit;     // screen pixels to a point, in which lines and text are measured
uniform mat3 to_screen; // from the frame's coordinates
uniform vec2 zoom;      // screen pixels to a pixel of the frame

vec2 project(mat3 homography, vec2 position)
{
    vec3 mapped = homography * vec3(position, 1.0);
    return mapped.xy / mapped.z;
}

vec4 screen_to_clip(vec2 position)
{
    return vec4((2.0 * position / viewport - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}

// Quad n is vertices 6n to 6n + 5. This is a vertex's corner of the unit square.
vec2 corner(int vertex)
{
    int bit = 1 << (vertex % 6);
    return vec2((bit & 0x32) != 0, (bit & 0x2c) != 0);
}

// Turns an offset so that its x axis lies along `heading`, a unit vector.
vec2 turn(vec2 offset, vec2 heading)
{
    return offset.x * heading + offset.y * vec2(-heading.y, heading.x);
}
