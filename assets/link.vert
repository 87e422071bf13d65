// A line from a track's point in another frame to its point in this one.

uniform isamplerBuffer other_points;
uniform int other_count;
uniform mat3 other_to_screen;
uniform float share; // of the tracks that get a line

// Points are in the order of their tracks. Comparing by difference is right even where the ids' low halves wrap.
int search_other(int track)
{
    int low = 0, high = other_count - 1;
    while (low < high) {
        int middle = (low + high) / 2;
        if (texelFetch(other_points, 3 * middle).x - track < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void main()
{
    point p = read_point(points, gl_VertexID / 6), other = read_point(other_points, search_other(p.track));
    // Choosing by the id, scattered by the golden ratio, keeps the same tracks from frame to frame.
    bool chosen = other.track == p.track && float(uint(p.track) * 2654435769u) <= share * 4294967296.0;
    place_line(project(other_to_screen, other.position), project(to_screen, p.position), vec2(2.0 * unit),
               vec4(inks[p.background ? CYAN : ORANGE].rgb, chosen ? 0.9 * presence(p) : 0.0));
}
