// A point of the scene as a dot.

uniform usamplerBuffer dots; // as in render/space/cloud.h
uniform mat3 projection;     // from a direction to the screen
uniform vec3 eye;
uniform float usual_depth, usual_width;

flat out vec3 ink;
flat out float width;

const float DARKEST = 0.14, GAMMA = 0.7, SATURATION = 1.5; // so that small, dim dots show against the background

void main()
{
    uvec4 texel = texelFetch(dots, gl_VertexID);
    vec3 mapped = projection * (uintBitsToFloat(texel.xyz) - eye);
    vec3 seen = vec3((uvec3(texel.w) >> uvec3(0, 8, 16)) & 255u) / 255.0;
    vec3 vivid = clamp(mix(vec3(dot(seen, vec3(1.0 / 3.0))), seen, SATURATION), 0.0, 1.0);
    ink = mix(vec3(DARKEST), vec3(1.0), pow(vivid, vec3(GAMMA)));
    width = usual_width * clamp(usual_depth / mapped.z, 0.5, 3.0);
    gl_PointSize = width + 1.0;
    gl_Position = mapped.z > 0.0 ? screen_to_clip(mapped.xy / mapped.z) : vec4(2.0, 2.0, 0.0, 1.0);
}
