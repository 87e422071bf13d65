#include "render/overlay.h"

#include <stdio.h>
#include <sys/param.h>

#include "assets/assets.h"
#include "render/inks.h"

enum { TRAIL_STRIDE = 3, TRAIL_VERTICES = 2 * ((TRAIL_KNOTS - 1) / TRAIL_STRIDE + 2) };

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
        [OVERLAY_GROWTH] = {.vertex = asset_trail_growth_vert, .fragment = asset_trail_growth_frag},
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
}

static int count_points(const frame_store *store)
{
    return store->frame.tracked.count;
}

void overlay_grow_trails(const overlay *marks, const frame_store *store, const frame_store *previous)
{
    const program grower = marks->programs[OVERLAY_GROWTH];
    glUseProgram(grower);
    program_set_texture(grower, "points", 0, GL_TEXTURE_BUFFER, store->points.texture);
    program_set_texture(grower, "old_trails", 1, GL_TEXTURE_2D, previous ? previous->trails : 0);
    glUniform1i(program_uniform(grower, "old_count"), previous ? count_points(previous) : 0);

    glBindFramebuffer(GL_FRAMEBUFFER, store->trails_target);
    glViewport(0, 0, TRAILS_IN_ROW * TRAIL_KNOTS, howmany(count_points(store), TRAILS_IN_ROW));
    glDisable(GL_BLEND);
    program_draw_quads(1);
    glEnable(GL_BLEND);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
}

static vec2 size_in_points(const pane *frame)
{
    const placement *place = &frame->place;
    return (vec2){frame_store_width(frame->store) * place->zoom.x / place->unit,
                  frame_store_height(frame->store) * place->zoom.y / place->unit};
}

/* Sets the uniforms of marks.glsl. */
static program use(const overlay *marks, int which, const pane *frame)
{
    const program drawer = marks->programs[which];
    program_use(drawer, &frame->place);
    program_set_texture(drawer, "points", 0, GL_TEXTURE_BUFFER, frame->store->points.texture);
    glUniform4fv(program_uniform(drawer, "inks"), INK_MARK_HUES, (const float *)INKS);
    const vec2 size = size_in_points(frame);
    glUniform1f(program_uniform(drawer, "area_per_point"), size.x * size.y / (count_points(frame->store) + 1));
    return drawer;
}

void overlay_draw_marks(const overlay *marks, const pane *frame, render_view view)
{
    const int count = count_points(frame->store);
    if (view == VIEW_TRAILS) {
        program_set_texture(use(marks, OVERLAY_TRAIL, frame), "trails", 1, GL_TEXTURE_2D, frame->store->trails);
        glDrawArrays(GL_TRIANGLE_STRIP, 0, count * TRAIL_VERTICES);
    }
    const int mark = view == VIEW_KEYPOINTS ? OVERLAY_RING : view == VIEW_MATCHES ? OVERLAY_VECTOR : OVERLAY_DOT;
    const program drawer = use(marks, mark, frame);
    if (mark == OVERLAY_DOT)
        glUniform1i(program_uniform(drawer, "by_age"), view == VIEW_TRAILS);
    program_draw_quads(count);
}

void overlay_draw_links(const overlay *marks, const pane *other, const pane *frame)
{
    if (count_points(other->store) == 0)
        return;
    const program drawer = use(marks, OVERLAY_LINK, frame);
    program_set_texture(drawer, "other_points", 1, GL_TEXTURE_BUFFER, other->store->points.texture);
    glUniform1i(program_uniform(drawer, "other_count"), count_points(other->store));
    program_set_homography(drawer, "other_to_screen", other->place.to_screen);
    const double links = size_in_points(frame).y / POINTS_BETWEEN_LINKS;
    glUniform1f(program_uniform(drawer, "share"), links / (count_points(frame->store) + 1));
    program_draw_quads(count_points(frame->store));
}
