#include "app/commands/play/loading.h"

#include <inttypes.h>
#include <sys/param.h>

static int64_t start_of_trails(const player *play)
{
    return MAX(play->loaded_index - (TRAIL_KNOTS - 1), 0);
}

static bool retrace_tracks(player *play)
{
    renderer_end_trails(play->view.painter);
    for (int64_t index = start_of_trails(play); index < play->loaded_index; index++) {
        const siftcu_tracked_frame *earlier = NULL;
        if (!pipeline_recall(play->input->pipe, index, &earlier))
            return false;
        if (earlier)
            renderer_extend_trails(play->view.painter, earlier);
    }
    return true;
}

static void retrace_chosen(player *play)
{
    editor *edit = &play->input->edit;
    chosen_layer_end_trails(renderer_chosen(play->view.painter));
    if (edit->list.point_count == 0 || edit->list.point_count > CHOSEN_MOST_TRAILED)
        return;
    for (int64_t index = start_of_trails(play); index < play->loaded_index; index++)
        if (editor_knows(edit, index))
            viewer_load_chosen(&play->view, editor_list(edit, index, &(siftcu_tracked_frame){0}));
}

/* Its own frame, where it is listed as soon as it is chosen, tells whether the latest choice is any use. */
static void announce_if_plain(player *play, const siftcu_tracked_frame *listed)
{
    const subject_key key = play->awaited.key;
    const siftcu_chosen_point *point = key.kind == SUBJECT_POINT ? frame_find_point(listed, key.id, &(int){0}) : NULL;
    const siftcu_surface *region = key.kind == SUBJECT_SURFACE ? frame_find_surface(listed, key.id) : NULL;
    const siftcu_sighting sighting = point ? point->sighting : region ? region->sighting : SIGHTING_NO_PLACE;
    if (!play->awaited.exists || sighting != SIFTCU_SIGHTING_PLAIN)
        return;
    play->awaited.exists = false;
    viewer_say(&play->view, "Cannot follow %s %" PRId64 ": %s", subject_noun(key.kind), key.id,
               point ? "there is too little detail" : "it is too plain or too small");
}

static const siftcu_tracked_frame *list_chosen(player *play)
{
    const siftcu_tracked_frame targets = {.surfaces = play->targets, .surface_count = play->target_count};
    const siftcu_tracked_frame *listed = editor_list(&play->input->edit, play->loaded_index, &targets);
    play->loaded_early = !editor_has_followed(&play->input->edit, only_frame(play->loaded_index));
    announce_if_plain(play, listed);
    return listed;
}

static void load_chosen(player *play)
{
    viewer_load_chosen(&play->view, list_chosen(play));
    drawing_place_markers(play->view.painter, play->is_unattended);
}

static bool have_levels(player *play)
{
    return !view_is_pyramid(renderer_view(play->view.painter)) || pipeline_extract(play->input->pipe, &play->step);
}

static void load_pose(player *play)
{
    player_input *input = play->input;
    render_pose pose;
    if (!input->is_posed || play->view.failed)
        return;
    if (poser_add(&input->poses, input->pipe, &play->step, &pose))
        viewer_load_pose(&play->view, &pose);
    else
        play->view.failed = true;
}

void load_warp(player *play)
{
    const siftcu_mesh *mesh = NULL;
    if (renderer_view(play->view.painter) != VIEW_STEADY || play->view.failed)
        return;
    play->view.failed = !steady_preview_find(&play->input->steady, play->input->pipe, &play->step, &mesh);
    renderer_load_warp(play->view.painter, mesh);
}

void load_step(player *play)
{
    pipeline_step *step = &play->step;
    play->target_count = step->tracked->surface_count;
    for (int i = 0; i < play->target_count; i++)
        play->targets[i] = step->tracked->surfaces[i];
    if (!have_levels(play) || (step->jumped && !retrace_tracks(play))) {
        play->quit = true;
        return;
    }
    editor_show(&play->input->edit, step);
    if (step->jumped || play->loaded_early || step->tracked->status == SIFTCU_MOTION_FIRST)
        retrace_chosen(play);
    viewer_load(&play->view, step);
    load_pose(play);
    load_warp(play);
    load_chosen(play);
}

void load_levels(player *play)
{
    if (have_levels(play))
        viewer_load_levels(&play->view, &play->step);
    else
        play->quit = true;
}

void reload_chosen(player *play)
{
    retrace_chosen(play);
    load_chosen(play);
    play->view.stale = true;
}
