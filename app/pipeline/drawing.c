#include "app/pipeline/drawing.h"

#include "video/pixels/tone_map.h"

static render_tone_map tone_map_of(const video_frame *frame)
{
    const video_tone_map *map = video_tone_map_for(frame);
    if (!map)
        return (render_tone_map){0};
    return (render_tone_map){(const float *)map->curves, VIDEO_CURVE_STEPS, (const float *)&map->luminance,
                             (const float *)map->to_bt709};
}

static render_coding coding_of(const video_frame *frame)
{
    const video_colour weights = video_luma_weights(frame->matrix);
    return (render_coding){
        .chroma_shift_x = frame->chroma_shift_x,
        .chroma_shift_y = frame->chroma_shift_y,
        .red_weight = weights.r,
        .blue_weight = weights.b,
        .full_range = frame->full_range,
        .tone_map = tone_map_of(frame),
        .pixel_aspect = frame->pixel_aspect,
    };
}

bool drawing_load_tracks(renderer *painter, const pipeline_step *step, siftcu_error *err)
{
    render_frame frame = {.coding = coding_of(step->frame),
                          .tracked = *step->tracked,
                          .stream = step->frame->stream,
                          .jumped = step->jumped};
    for (int i = RENDER_LUMA; i <= RENDER_RED; i++) {
        const video_plane *plane = &step->frame->planes[i];
        frame.planes[i] = (render_plane){plane->pixels, plane->width, plane->height, plane->stride};
    }
    const siftcu_image *mask = step->mask;
    if (mask)
        frame.planes[RENDER_MASK] = (render_plane){mask->pixels, mask->width, mask->height, mask->stride};
    return renderer_load(painter, &frame, err) && renderer_load_levels(painter, step->extractor, err);
}

bool drawing_load(renderer *painter, const pipeline_step *step, siftcu_error *err)
{
    return drawing_load_tracks(painter, step, err) && renderer_load_chosen(painter, step->tracked, err);
}

void drawing_place_markers(renderer *painter, bool is_unattended)
{
    world *space = renderer_world(painter);
    const chosen_layer *chosen = renderer_chosen(painter);
    if (!space || renderer_view(painter) != VIEW_MARKERS)
        return;
    if (chosen->count > 0)
        world_mark_points(space, chosen->points, chosen->count);
    else if (is_unattended)
        world_scatter_markers(space);
}

vec2 drawing_size_of(const video_frame *frame)
{
    return (vec2){frame->width * frame->pixel_aspect, frame->height};
}

bool offscreen_renderer_open(offscreen_renderer *out, const siftcu_context *context, render_view view, int width,
                             int height, siftcu_error *err)
{
    *out = (offscreen_renderer){0};
    if (!display_connect_offscreen(err))
        return false;
    out->win = window_open_hidden(err);
    if (!out->win)
        return false;
    out->painter = renderer_create(siftcu_context_describe(context)->device, view, err);
    if (!out->painter)
        return false;
    layout_resize(renderer_layout(out->painter), width, height, 1);
    return snapshot_init(&out->shot, out->painter, err);
}

void offscreen_renderer_close(const offscreen_renderer *offscreen)
{
    if (offscreen->painter)
        snapshot_uninit(&offscreen->shot);
    renderer_destroy(offscreen->painter);
    window_close(offscreen->win);
    display_disconnect();
}
