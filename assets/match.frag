in vec2 offset;
flat in float span;
flat in float weight;
out vec4 colour;

const vec3 INK = vec3(1.0, 0.93, 0.3);

void main()
{
    // The tail fades, which shows the way the point is going.
    float fade = mix(0.7, 1.0, clamp(offset.x / span, 0.0, 1.0));
    colour = weight * fade * stroke(distance_to_segment(offset, span), INK);
}
