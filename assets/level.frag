// A level of the Gaussian pyramid, or its difference from the next.

uniform sampler2D level, next_level;
uniform vec2 steps; // frame pixels to a pixel of each
uniform bool difference;

in vec2 position;
out vec4 colour;

const vec3 BRIGHT_SPOT = vec3(1.0, 0.55, 0.15), DARK_SPOT = vec3(0.15, 0.6, 1.0), FLAT = vec3(0.07, 0.08, 0.1);
const float GAIN = 30.0;

float read_level(sampler2D from, float step_size)
{
    return texture(from, ((position - 0.5) / step_size + 0.5) / vec2(textureSize(from, 0))).r;
}

void main()
{
    float grey = read_level(level, steps.x), response = GAIN * (grey - read_level(next_level, steps.y));
    vec3 glow = 1.0 - exp(-1.6 * abs(response) * (response > 0.0 ? BRIGHT_SPOT : DARK_SPOT));
    colour = vec4(difference ? FLAT + glow : vec3(grey), 1.0);
}
