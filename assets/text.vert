layout(location = 0) in vec4 box;   // left, top, width, height
layout(location = 1) in vec2 glyph; // its corner in the atlas; negative for a panel
layout(location = 2) in vec4 paint;

out vec2 offset;
flat out vec2 size, atlas_corner;
flat out vec4 ink;

void main()
{
    size = box.zw;
    offset = corner(gl_VertexID) * size;
    atlas_corner = glyph;
    ink = vec4(paint.rgb * paint.a, paint.a);
    gl_Position = screen_to_clip(box.xy + offset);
}
