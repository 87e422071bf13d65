#include "render/chosen.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "render/error.h"

enum { MOST_LABELLED = 100 }; /* points in view; more would be buried by their own rings and ids */

/* In points */
#define RING_RADIUS 8.0
#define HANDLE_RADIUS 4.5
#define GRAB_REACH 11.0

void chosen_layer_free(const chosen_layer *layer)
{
    free(layer->points);
    free(layer->seen);
    free(layer->seen_before);
    texel_buffer_free(&layer->buffer);
    trails_free(&layer->paths);
}

static bool resize(void *array, size_t bytes)
{
    void *resized = realloc(*(void **)array, bytes);
    if (resized)
        *(void **)array = resized;
    return resized;
}

static bool reserve(chosen_layer *layer, int count, siftcu_error *err)
{
    if (count <= layer->capacity)
        return true;
    if (!resize(&layer->points, count * sizeof *layer->points) || !resize(&layer->seen, count * sizeof *layer->seen) ||
        !resize(&layer->seen_before, count * sizeof *layer->seen))
        return render_fail(err, "out of memory");
    layer->capacity = count;
    return true;
}

/* Both frames' points are by id, so one walk pairs them. */
static void list_seen(chosen_layer *layer)
{
    siftcu_track_point *before = layer->seen;
    const int before_count = layer->seen_count;
    layer->seen = layer->seen_before;
    layer->seen_before = before;
    layer->seen_count = 0;
    for (int i = 0, earlier = 0; i < layer->count; i++) {
        const siftcu_chosen_point *point = &layer->points[i];
        if (point->sighting != SIFTCU_SIGHTING_SEEN)
            continue;
        while (earlier < before_count && before[earlier].track < point->id)
            earlier++;
        const bool goes_on = earlier < before_count && before[earlier].track == point->id;
        const siftcu_keypoint *from = goes_on ? &before[earlier].keypoint : &point->keypoint;
        layer->seen[layer->seen_count++] = (siftcu_track_point){
            .track = point->id,
            .keypoint = point->keypoint,
            .previous_index = goes_on ? earlier : -1,
            .previous_x = from->x,
            .previous_y = from->y,
        };
    }
}

bool chosen_layer_load(chosen_layer *layer, const overlay *marks, const siftcu_tracked_frame *tracked,
                       siftcu_error *err)
{
    if (!reserve(layer, tracked->chosen_count, err))
        return false;
    layer->count = tracked->chosen_count;
    for (int i = 0; i < layer->count; i++)
        layer->points[i] = tracked->chosen[i];
    layer->surface_count = tracked->surface_count;
    for (int i = 0; i < layer->surface_count; i++)
        layer->surfaces[i] = tracked->surfaces[i];

    list_seen(layer);
    if (layer->seen_count > 0)
        texel_buffer_fill(&layer->buffer, GL_RGBA32I, layer->seen_count * sizeof *layer->seen, layer->seen);
    trails_grow(&layer->paths, marks->programs[OVERLAY_GROWTH], &layer->buffer,
                layer->count <= CHOSEN_MOST_TRAILED ? layer->seen_count : 0);
    return true;
}

void chosen_layer_end_trails(chosen_layer *layer)
{
    layer->seen_count = 0;
}

static bool is_marked(siftcu_sighting sighting, bool shows_unseen)
{
    return sighting == SIFTCU_SIGHTING_SEEN || (shows_unseen && sighting != SIFTCU_SIGHTING_ENDED);
}

static ink ink_of(siftcu_sighting sighting, ink if_seen)
{
    return sighting == SIFTCU_SIGHTING_SEEN ? if_seen : INK_WARNING;
}

static vec2 place_of_point(const siftcu_chosen_point *point, const pane *frame)
{
    return pane_to_screen(frame, point->keypoint.x, point->keypoint.y);
}

static void place_corners(const siftcu_surface *surface, const pane *frame, vec2 corners[4])
{
    for (int i = 0; i < 4; i++)
        corners[i] = pane_to_screen(frame, surface->corners[i][0], surface->corners[i][1]);
}

/* Above and to the right of a mark. */
static void draw_name(const char *noun, int64_t id, siftcu_sighting sighting, ink paint, vec2 mark,
                      const placement *place, sketch *pad)
{
    static const char *const REMARKS[] = {
        [SIFTCU_SIGHTING_SEEN] = "", [SIFTCU_SIGHTING_HIDDEN] = " lost", [SIFTCU_SIGHTING_PLAIN] = " too plain"};
    char text[48];
    snprintf(text, sizeof text, "%s%" PRId64 "%s", noun, id, REMARKS[sighting]);
    const double away = RING_RADIUS * place->unit;
    sketch_tag(pad, (vec2){mark.x + away, mark.y - 2 * away}, sketch_em(place), paint, text);
}

static void draw_surface(const siftcu_surface *surface, const pane *frame, sketch *pad)
{
    const double unit = frame->place.unit;
    const ink paint = ink_of(surface->sighting, INK_SURFACE);
    vec2 corners[4];
    place_corners(surface, frame, corners);
    sketch_outline(pad, corners, (surface->sighting == SIFTCU_SIGHTING_SEEN ? 2 : 1) * unit, paint);
    for (int i = 0; i < 4; i++) {
        sketch_disc(pad, corners[i], (HANDLE_RADIUS + 1) * unit, INK_SHADE);
        sketch_disc(pad, corners[i], HANDLE_RADIUS * unit, i == 0 ? paint : INK_TEXT); /* shows which way up it is */
    }
    draw_name("surface ", surface->id, surface->sighting, paint, corners[0], &frame->place, pad);
}

static bool is_in_view(vec2 mark, const placement *place)
{
    return mark.x >= 0 && mark.y >= 0 && mark.x <= place->viewport.x && mark.y <= place->viewport.y;
}

/* Gives none if there are too many. Zooming in thins them. */
static int list_labelled(const chosen_layer *layer, const pane *frame, bool shows_unseen, int list[MOST_LABELLED])
{
    int count = 0;
    for (int i = 0; i < layer->count; i++) {
        const siftcu_chosen_point *point = &layer->points[i];
        if (!is_marked(point->sighting, shows_unseen) || !is_in_view(place_of_point(point, frame), &frame->place))
            continue;
        if (count == MOST_LABELLED)
            return 0;
        list[count++] = i;
    }
    return count;
}

void chosen_layer_draw(const chosen_layer *layer, const overlay *marks, const pane *frame, bool shows_unseen,
                       sketch *pad)
{
    const placement *place = &frame->place;
    if (layer->seen_count > 0)
        overlay_draw_chosen(marks, frame, &layer->buffer, layer->seen_count, layer->paths.count ? &layer->paths : NULL);
    for (int i = 0; i < layer->surface_count; i++)
        if (is_marked(layer->surfaces[i].sighting, shows_unseen))
            draw_surface(&layer->surfaces[i], frame, pad);

    int labelled[MOST_LABELLED];
    const int count = list_labelled(layer, frame, shows_unseen, labelled);
    for (int i = 0; i < count; i++) {
        const siftcu_chosen_point *point = &layer->points[labelled[i]];
        const vec2 mark = place_of_point(point, frame);
        const ink paint = ink_of(point->sighting, INK_POINT);
        sketch_ring(pad, mark, RING_RADIUS * place->unit, 2 * place->unit, paint);
        draw_name("", point->id, point->sighting, paint, mark, place, pad);
    }
}

typedef struct search {
    vec2 place;
    double reach;
    chosen_handle nearest;
} search;

static void consider(search *state, const pane *frame, chosen_handle handle)
{
    const vec2 mark = pane_to_screen(frame, handle.position.x, handle.position.y);
    const double distance = hypot(mark.x - state->place.x, mark.y - state->place.y);
    if (distance < state->reach) {
        state->reach = distance;
        state->nearest = handle;
    }
}

static void consider_surface(search *state, const pane *frame, const siftcu_surface *surface)
{
    vec2 corners[4];
    place_corners(surface, frame, corners);
    if (state->nearest.kind == HANDLE_NONE && quad_contains(corners, state->place))
        state->nearest = (chosen_handle){.kind = HANDLE_INSIDE, .id = surface->id};
    for (int i = 0; i < 4; i++)
        consider(state, frame,
                 (chosen_handle){HANDLE_CORNER, surface->id, i, {surface->corners[i][0], surface->corners[i][1]}});
}

chosen_handle chosen_layer_pick(const chosen_layer *layer, const pane *frame, bool shows_unseen, vec2 place)
{
    search state = {.place = place, .reach = GRAB_REACH * frame->place.unit};
    for (int i = 0; i < layer->surface_count; i++)
        if (is_marked(layer->surfaces[i].sighting, shows_unseen))
            consider_surface(&state, frame, &layer->surfaces[i]);
    for (int i = 0; i < layer->count; i++) {
        const siftcu_chosen_point *point = &layer->points[i];
        if (is_marked(point->sighting, shows_unseen))
            consider(&state, frame,
                     (chosen_handle){HANDLE_POINT, point->id, 0, {point->keypoint.x, point->keypoint.y}});
    }
    return state.nearest;
}

void chosen_layer_move(chosen_layer *layer, const chosen_handle *handle)
{
    const float x = (float)handle->position.x, y = (float)handle->position.y;
    for (int i = 0; handle->kind == HANDLE_POINT && i < layer->count; i++) {
        if (layer->points[i].id != handle->id)
            continue;
        layer->points[i].keypoint.x = x;
        layer->points[i].keypoint.y = y;
    }
    for (int i = 0; handle->kind == HANDLE_CORNER && i < layer->surface_count; i++) {
        siftcu_surface *surface = &layer->surfaces[i];
        if (surface->id != handle->id)
            continue;
        surface->corners[handle->corner][0] = x;
        surface->corners[handle->corner][1] = y;
    }
}

const float *chosen_layer_corners(const chosen_layer *layer, int64_t id)
{
    const siftcu_surface *surface = layer->surfaces;
    while (surface->id != id)
        surface++;
    return (const float *)surface->corners;
}
