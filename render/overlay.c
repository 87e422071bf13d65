#include "render/overlay.h"

#include <stdio.h>
#include <sys/param.h>

#include "assets/assets.h"
#include "render/inks.h"

enum { TRAIL_STRIDE = 3, TRAIL_VERTICES = 2 * ((TRAIL_KNOTS - 1) / TRAIL_STRIDE + 2) };

enum { PROVEN_AGE = 10 }; /* frames: most tracks that will not last have ended by then */

#define POINTS_BETWEEN_LINKS 7.0 /* on average, down the picture */

bool overlay_init(overlay *out, siftcu_error *err)
{
    program_source sources[OVERLAY_PROGRAMS] = {
        [OVERLAY_RING] = {.vertex = asset_ring_vert, .fragment = asset_ring_frag},
        [OVERLAY_DOT] = {.vertex_library = asset_line_glsl, .vertex = asset_dot_vert, .fragment = asset_line_frag},
        [OVERLAY_VECTOR] = {.vertex_library = asset_line_glsl,
                            .vertex = asset_vector_vert,
                            .fragment = asset_line_frag},
        [OVERLAY_LINK] = {.vertex_library = asset_line_glsl, .vertex = asset_link_vert, .fragment = asset_line_frag},
        [OVERLAY_TRAIL] = {.vertex = asset_trail_vert, .fragment = asset_trail_frag},
        [OVERLAY_GROWTH] = {.vertex = asset_viewport_vert, .fragment = asset_trail_growth_frag},
    };
    char definitions[96];
    snprintf(definitions, sizeof definitions, "#define KNOTS %d\n#define TRAILS_IN_ROW %d\n#define STRIDE %d\n",
             TRAIL_KNOTS, TRAILS_IN_ROW, TRAIL_STRIDE);
    for (int i = 0; i < OVERLAY_PROGRAMS; i++) {
        sources[i].definitions = definitions;
        sources[i].library = asset_marks_glsl;
        if (!program_build(&out->programs[i], sources[i], err))
            return false;
    }
    return true;
}

void overlay_uninit(const overlay *marks)
{
    for (int i = 0; i < OVERLAY_PROGRAMS; i++)
        glDeleteProgram(marks->programs[i]);
    trails_free(&marks->paths);
}

static int count_points(const frame_store *store)
{
    return store->frame.tracked.count;
}

void overlay_advance(overlay *marks, const texel_buffer *points, const siftcu_tracked_frame *tracked)
{
    if (tracked->status == SIFTCU_MOTION_FIRST || tracked->status == SIFTCU_MOTION_CUT)
        marks->shot_age = 0;
    else if (marks->shot_age < PROVEN_AGE)
        marks->shot_age++;
    if (tracked->count > 0) /* the next frame's motion passes over a blank one */
        trails_grow(&marks->paths, marks->programs[OVERLAY_GROWTH], points, tracked->count);
}

/* A track that is as old as its shot has done all that it could, so an image keeps its marks. */
int overlay_least_age(const overlay *marks, render_view view)
{
    return marks->shows_all || view == VIEW_KEYPOINTS ? 0 : marks->shot_age;
}

static vec2 size_in_points(const pane *frame)
{
    const placement *place = &frame->place;
    return (vec2){frame_store_width(frame->store) * place->zoom.x / place->unit,
                  frame_store_height(frame->store) * place->zoom.y / place->unit};
}

/* Points, and how to mark them. */
typedef struct mark_set {
    const texel_buffer *points;
    const trails *paths; /* NULL for none */
    int count, least_age;
    bool chosen, fades_still;
} mark_set;

static mark_set tracks_of(const overlay *marks, const pane *frame, render_view view)
{
    return (mark_set){
        .points = &frame->store->points,
        .paths = view == VIEW_TRAILS ? &marks->paths : NULL,
        .count = count_points(frame->store),
        .least_age = overlay_least_age(marks, view),
        .fades_still = view == VIEW_TRAILS && !marks->shows_all,
    };
}

/* Sets the uniforms of marks.glsl. */
static program use(const overlay *marks, int which, const pane *frame, mark_set set)
{
    const program drawer = marks->programs[which];
    program_use(drawer, &frame->place);
    program_set_texture(drawer, "points", 0, GL_TEXTURE_BUFFER, set.points->texture);
    glUniform4fv(program_uniform(drawer, "inks"), INK_MARK_HUES, (const float *)INKS);
    glUniform4f(program_uniform(drawer, "sole_ink"), INK_POINT.r, INK_POINT.g, INK_POINT.b, set.chosen);
    glUniform1i(program_uniform(drawer, "least_age"), set.least_age);
    glUniform1i(program_uniform(drawer, "fades_still"), set.fades_still);
    program_set_texture(drawer, "trails", 2, GL_TEXTURE_2D, set.paths ? set.paths->current.name : 0);
    const vec2 size = size_in_points(frame);
    glUniform1f(program_uniform(drawer, "area_per_point"), size.x * size.y / (set.count + 1));
    return drawer;
}

static void draw_dots(const overlay *marks, const pane *frame, mark_set set)
{
    if (set.paths) {
        use(marks, OVERLAY_TRAIL, frame, set);
        glDrawArrays(GL_TRIANGLE_STRIP, 0, set.count * TRAIL_VERTICES);
    }
    glUniform1i(program_uniform(use(marks, OVERLAY_DOT, frame, set), "by_age"), set.paths || set.chosen);
    program_draw_quads(set.count);
}

void overlay_draw_marks(const overlay *marks, const pane *frame, render_view view)
{
    const mark_set set = tracks_of(marks, frame, view);
    if (view == VIEW_KEYPOINTS || view == VIEW_MATCHES) {
        use(marks, view == VIEW_KEYPOINTS ? OVERLAY_RING : OVERLAY_VECTOR, frame, set);
        program_draw_quads(set.count);
    } else {
        draw_dots(marks, frame, set);
    }
}

void overlay_draw_chosen(const overlay *marks, const pane *frame, const texel_buffer *points, int count,
                         const trails *paths)
{
    draw_dots(marks, frame, (mark_set){.points = points, .paths = paths, .count = count, .chosen = true});
}

void overlay_draw_links(const overlay *marks, const pane *other, const pane *frame)
{
    if (count_points(other->store) == 0)
        return;
    const program drawer = use(marks, OVERLAY_LINK, frame, tracks_of(marks, frame, VIEW_PAIR));
    program_set_texture(drawer, "other_points", 1, GL_TEXTURE_BUFFER, other->store->points.texture);
    glUniform1i(program_uniform(drawer, "other_count"), count_points(other->store));
    program_set_homography(drawer, "other_to_screen", other->place.to_screen);
    const double links = size_in_points(frame).y / POINTS_BETWEEN_LINKS;
    glUniform1f(program_uniform(drawer, "share"), links / (count_points(frame->store) + 1));
    program_draw_quads(count_points(frame->store));
}
