#include "render/space/cone.h"

#include "assets/assets.h"

#define RADIUS 0.36 /* of the foot, as a share of the height */
#define SHADOW_RADIUS 0.6
#define OUTLINE_WIDTH 2.5 /* in points, of which the inner half is covered */
#define TIP_REACH 14      /* in points, from which even a small cone can be picked */

enum { SIDES = 32, STRIPES = 5 };

/* Two texels, as mesh.vert reads them. */
typedef struct vertex {
    float x, y, unused[2];
    ink paint;
} vertex;

typedef struct mesh {
    vertex vertices[6 * SIDES * STRIPES];
    int count;
} mesh;

/* The cone on the screen. Ring 0 is round its foot, and the last is its tip. Each ends where it began. */
typedef struct outline {
    vec2 foot, rings[STRIPES + 1][SIDES + 1], shadow[SIDES + 1];
    float lights[SIDES + 1];
} outline;

void cone_painter_free(const cone_painter *brush)
{
    glDeleteProgram(brush->drawer);
    texel_buffer_free(&brush->texels);
}

/* False unless the lens can see all of it. */
static bool project(const cone *solid, const viewpoint *eye, outline *out)
{
    const vec3 first = vec3_across(solid->axis, solid->light), second = vec3_cross(solid->axis, first);
    const vec3 tip = vec3_step(solid->foot, solid->height, solid->axis);
    bool seen = viewpoint_project(eye, solid->foot, &out->foot);
    for (int side = 0; seen && side <= SIDES; side++) {
        const double angle = 2 * M_PI * (side % SIDES) / SIDES;
        const vec3 outwards = vec3_step(vec3_scale(cos(angle), first), sin(angle), second);
        const vec3 rim = vec3_step(solid->foot, RADIUS * solid->height, outwards);
        const double facing = vec3_dot(vec3_unit(vec3_step(outwards, RADIUS, solid->axis)), solid->light);
        out->lights[side] = (float)fmin(0.62 + 0.46 * facing, 1);
        for (int ring = 0; ring <= STRIPES; ring++)
            seen &= viewpoint_project(eye, vec3_mix(rim, tip, (double)ring / STRIPES), &out->rings[ring][side]);
        const double reach = SHADOW_RADIUS * (1 - cos(angle) / 4) * solid->height; /* longer away from the lamp */
        seen &= viewpoint_project(eye, vec3_step(solid->foot, reach, outwards), &out->shadow[side]);
    }
    return seen;
}

static bool faces_eye(vec2 a, vec2 b, vec2 c)
{
    return (b.x - a.x) * (c.y - a.y) < (b.y - a.y) * (c.x - a.x);
}

static bool side_faces_eye(const outline *shape, int side)
{
    return faces_eye(shape->rings[0][side], shape->rings[0][side + 1], shape->rings[1][side]);
}

static bool foot_faces_eye(const outline *shape)
{
    return faces_eye(shape->foot, shape->rings[0][1], shape->rings[0][0]);
}

static void add_vertex(mesh *triangles, vec2 place, ink paint, float light)
{
    triangles->vertices[triangles->count++] = (vertex){
        .x = place.x, .y = place.y, .paint = {light * paint.r, light * paint.g, light * paint.b, paint.opacity}};
}

static void add_disc(mesh *triangles, vec2 centre, const vec2 rim[SIDES + 1], ink inner, ink outer)
{
    for (int side = 0; side < SIDES; side++) {
        add_vertex(triangles, centre, inner, 1);
        add_vertex(triangles, rim[side], outer, 1);
        add_vertex(triangles, rim[side + 1], outer, 1);
    }
}

static void add_side(mesh *triangles, const outline *shape, int side, ink paint)
{
    static const int ROUND[] = {0, 1, 0, 1, 1, 0}, UP[] = {0, 0, 1, 0, 1, 1};
    for (int stripe = 0; stripe < STRIPES; stripe++)
        for (int i = 0; i < 6; i++)
            add_vertex(triangles, shape->rings[stripe + UP[i]][side + ROUND[i]], stripe % 2 ? INK_TEXT : paint,
                       shape->lights[side + ROUND[i]]);
}

/* Draws the triangles, and starts afresh. */
static void flush(cone_painter *brush, mesh *triangles, const placement *place)
{
    if (triangles->count == 0)
        return;
    texel_buffer_fill(&brush->texels, GL_RGBA32F, triangles->count * sizeof(vertex), triangles->vertices);
    program_use(brush->drawer, place);
    program_set_texture(brush->drawer, "vertices", 0, GL_TEXTURE_BUFFER, brush->texels.texture);
    glDrawArrays(GL_TRIANGLES, 0, triangles->count);
    triangles->count = 0;
}

/* Sets the cone off from any picture, and hides the steps in its edge. */
static void draw_silhouette(const outline *shape, const placement *place, sketch *pad)
{
    const double width = OUTLINE_WIDTH * place->unit;
    for (int side = 0; side < SIDES; side++) {
        const bool faces = side_faces_eye(shape, side);
        if (faces != foot_faces_eye(shape))
            sketch_line(pad, shape->rings[0][side], shape->rings[0][side + 1], width, INK_PANEL);
        for (int ring = 0; ring < STRIPES && faces != side_faces_eye(shape, (side + SIDES - 1) % SIDES); ring++)
            sketch_line(pad, shape->rings[ring][side], shape->rings[ring + 1][side], width, INK_PANEL);
    }
    sketch_flush(pad, place);
}

/* It is convex, so the faces that are turned to the eye never overlap. */
bool cone_draw(cone_painter *brush, const cone *solid, const viewpoint *eye, sketch *pad, siftcu_error *err)
{
    const program_source source = {.vertex = asset_mesh_vert, .fragment = asset_mesh_frag};
    if (!brush->drawer && !program_build(&brush->drawer, source, err))
        return false;
    outline shape;
    if (!project(solid, eye, &shape))
        return true;
    mesh triangles;
    triangles.count = 0;
    add_disc(&triangles, shape.foot, shape.shadow, (ink){0, 0, 0, 1}, (ink){0});
    flush(brush, &triangles, &eye->place);
    draw_silhouette(&shape, &eye->place, pad);
    for (int side = 0; side < SIDES; side++)
        if (side_faces_eye(&shape, side))
            add_side(&triangles, &shape, side, solid->paint);
    flush(brush, &triangles, &eye->place);
    if (foot_faces_eye(&shape))
        add_disc(&triangles, shape.foot, shape.rings[0], solid->paint, solid->paint);
    flush(brush, &triangles, &eye->place);
    return true;
}

bool cone_is_at(const cone *solid, const viewpoint *eye, vec2 place)
{
    outline shape;
    if (!project(solid, eye, &shape))
        return false;
    const vec2 tip = shape.rings[STRIPES][0];
    bool is_on = hypot(place.x - tip.x, place.y - tip.y) < TIP_REACH * eye->place.unit;
    for (int side = 0; side < SIDES; side++) {
        const vec2 *low = &shape.rings[0][side], *high = &shape.rings[STRIPES - 1][side];
        is_on |= quad_contains((vec2[]){low[0], low[1], high[1], high[0]}, place);
    }
    return is_on;
}
