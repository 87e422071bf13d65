uniform samplerBuffer shapes; // as in render/hud/sketch.h

out vec2 offset; // from the centre
flat out vec2 half_size;
flat out vec3 form;
flat out vec4 ink;

void main()
{
    int first = gl_VertexID / 6 * 3;
    vec4 box = texelFetch(shapes, first), details = texelFetch(shapes, first + 1);
    vec4 paint = texelFetch(shapes, first + 2);
    half_size = box.zw;
    form = details.xyz;
    ink = vec4(paint.rgb * paint.a, paint.a);
    offset = (2.0 * corner(gl_VertexID) - 1.0) * (half_size + (form.x < 0.0 ? 1.0 : 0.0));
    gl_Position = screen_to_clip(box.xy + turn(offset, vec2(cos(details.w), sin(details.w))));
}
