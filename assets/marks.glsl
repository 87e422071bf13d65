// Precedes the shaders that mark points.

uniform isamplerBuffer points; // each siftcu_track_point is three texels
uniform vec4 inks[4];          // as in render/inks.h
uniform vec4 sole_ink;         // takes the place of the inks by age, unless it is transparent
uniform int least_age;         // of a track that is drawn
uniform bool fades_still;      // see prominence()
uniform float area_per_point;  // square points of the picture for each of the frame's points

const int PINK = 0, ORANGE = 1, YELLOW = 2, CYAN = 3;

struct point {
    int track; // the low half of its id
    vec2 position, previous;
    float scale, angle;
    int age, previous_index;
    bool background;
};

point read_point(isamplerBuffer from, int index)
{
    ivec4 a = texelFetch(from, 3 * index), b = texelFetch(from, 3 * index + 1), c = texelFetch(from, 3 * index + 2);
    return point(a.x, intBitsToFloat(a.zw), intBitsToFloat(c.yz), intBitsToFloat(b.x), intBitsToFloat(b.y), b.w, c.x,
                 c.w != 0);
}

// A point's trail is KNOTS texels, one a frame, the newest first: x, y and the distance along the trail from its head.
vec4 read_knot(sampler2D trails, int index, int back)
{
    return texelFetch(trails, ivec2(index % TRAILS_IN_ROW * KNOTS + back, index / TRAILS_IN_ROW), 0);
}

vec3 ink_by_motion(point p)
{
    return inks[p.background ? CYAN : p.previous_index < 0 ? PINK : ORANGE].rgb;
}

// Each ink stands for three times the age of the one before: orange for 10 frames. From yellow to cyan the way is
// through white, as green would be lost on a landscape.
vec3 ink_by_age(int age)
{
    float place = clamp(1.0 + log(max(float(age), 1.0) / 10.0) / log(3.0), 0.0, 2.999);
    float whiteness = max(1.0 - 2.0 * abs(place - 2.5), 0.0);
    vec3 aged = mix(mix(inks[int(place)], inks[int(place) + 1], fract(place)).rgb, vec3(1.0), whiteness);
    return mix(aged, sole_ink.rgb, sole_ink.a);
}

// 1 for a point that is drawn, and otherwise 0.
float presence(point p)
{
    return float(p.age >= least_age);
}

const float UNCROWDED_AREA = 1400.0; // for each point, at which full-sized marks seldom touch

// 1 for a picture with few points, falling towards 0 as they crowd.
float ease()
{
    return min(sqrt(area_per_point / UNCROWDED_AREA), 1.0);
}

// In a crowd, the points that stay where they are would hide the few that move, and so they fade.
float prominence(sampler2D trails, int index)
{
    if (!fades_still)
        return 1.0;
    vec2 travel = zoom * (read_knot(trails, index, KNOTS - 1).xy - read_knot(trails, index, 0).xy);
    return mix(max(ease(), 0.25), 1.0, smoothstep(2.0, 6.0, length(travel) / unit));
}

// How far a stroke reaches from its middle.
float stroke_reach()
{
    return 1.4 * unit + 0.5;
}

// A bright line with a dark edge, which shows on any footage. `away` is the distance from its middle.
vec4 stroke(float away, vec4 ink)
{
    float line = clamp(0.62 * unit + 0.5 - away, 0.0, 1.0);
    float edge = 0.5 * clamp(stroke_reach() - away, 0.0, 1.0);
    return ink.a * vec4(ink.rgb * line, mix(edge, 1.0, line));
}

// From the segment that runs along the x axis from 0 to `end`.
float distance_to_segment(vec2 position, float end)
{
    return length(vec2(position.x - clamp(position.x, 0.0, end), position.y));
}

// How much wider than a stroke a dot is.
float dot_swell()
{
    return 1.7 * ease() * unit;
}
