// Precedes the vertex shaders of line.frag.

out vec2 offset; // from the tail, with x towards the head
flat out float span;
flat out vec2 swells; // of the dots at the tail and the head
flat out vec4 ink;

// Makes this vertex's corner of a line between two places on the screen.
void place_line(vec2 tail, vec2 head, vec2 dots, vec4 paint)
{
    span = distance(tail, head);
    swells = dots;
    ink = paint;
    float reach = stroke_reach() + max(dots.x, dots.y);
    offset = mix(vec2(-reach), vec2(span + reach, reach), corner(gl_VertexID));
    vec2 heading = span > 0.01 ? (head - tail) / span : vec2(1.0, 0.0);
    gl_Position = screen_to_clip(paint.a > 0.0 ? tail + turn(offset, heading) : vec2(0.0));
}
