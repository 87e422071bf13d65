// Turns a block of four pixels by two into NV12, in BT.709's limited range. One fragment makes all twelve bytes, so that
// each pixel is fetched once, which is most of the cost in software OpenGL.

uniform sampler2D picture;

layout(location = 0) out vec4 upper_luma;
layout(location = 1) out vec4 lower_luma;
layout(location = 2) out vec4 chroma; // Cb and Cr of the left half, then of the right

const vec3 WEIGHTS = vec3(0.2126, 0.7152, 0.0722);

// Video counts rows from the top, and OpenGL from the bottom. The last block may overhang the picture.
vec3 pixel(int x, int y)
{
    return texelFetch(picture, ivec2(min(x, int(viewport.x) - 1), int(viewport.y) - 1 - y), 0).rgb;
}

mat4x3 four_pixels(int x, int y)
{
    return mat4x3(pixel(x, y), pixel(x + 1, y), pixel(x + 2, y), pixel(x + 3, y));
}

vec4 luma_of(mat4x3 colours)
{
    return (16.0 + 219.0 * (WEIGHTS * colours)) / 255.0;
}

vec2 chroma_of(vec3 colour)
{
    return (128.0 + 112.0 * (colour.br - dot(WEIGHTS, colour)) / (1.0 - WEIGHTS.br)) / 255.0;
}

void main()
{
    ivec2 first = ivec2(4, 2) * ivec2(gl_FragCoord.xy);
    mat4x3 upper = four_pixels(first.x, first.y), lower = four_pixels(first.x, first.y + 1);
    upper_luma = luma_of(upper);
    lower_luma = luma_of(lower);
    mat4x3 columns = upper + lower;
    chroma = vec4(chroma_of((columns[0] + columns[1]) / 4.0), chroma_of((columns[2] + columns[3]) / 4.0));
}
