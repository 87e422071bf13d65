#include "app/commands/play/keys.h"

#include "app/commands/play/edits.h"
#include "app/commands/play/following.h"
#include "app/commands/play/loading.h"

#include <math.h>
#include <string.h>

#define MAX_SPEED 64.0    /* six doublings, past which decoding cannot keep up anyway */
#define LEAST_BUDGET 10   /* fewer features give no motion */
#define MOST_BUDGET 64000 /* four doublings of the default, whose marks already cover the picture */

static const hud_key HELP[] = {
    {"follow a point; follow a surface", {"click", "drag a box"}},
    {"correct a point or a corner", {"drag it"}},
    {"delete it; delete the last surface", {"x", "t"}},
    {"save points, regions and their tracks", {"w"}},
    {"trails, keypoints, matches", {"1", "2", "3"}},
    {"side by side, Gaussian, DoG, locked", {"4", "5", "6", "7"}},
    {"the scene in 3D, which a drag turns", {"8"}},
    {"markers, which a click stands in the scene", {"9"}},
    {"the original beside the stabilised video", {"v"}},
    {"next view", {"Tab"}},
    {"pin this frame for views 4 and 7, or let it go", {"k"}},
    {"pause", {"Space"}},
    {"a frame back, a frame on", {",", "."}},
    {"seek 5 s, or 1 s with Shift", {"←", "→"}},
    {"seek 1 min; go to the start", {"↓", "↑", "Home"}},
    {"slower, faster; Backspace resets", {"[", "]", "{", "}"}},
    {"loop", {"L"}},
    {"halve or double the features", {"−", "+"}},
    {"zoom; pan; reset", {"wheel", "right drag", "0"}},
    {"full screen", {"f"}},
    {"all tracks, unproven ones too", {"a"}},
    {"the readout; stage times", {"i", "I"}},
    {"screenshot", {"s"}},
    {"quit", {"q"}},
    {0},
};

typedef enum action {
    SET_VIEW,
    CYCLE_VIEW,
    PIN,
    PAUSE,
    LOOP,
    SCALE_BUDGET,
    DELETE,
    DELETE_SURFACE,
    SAVE,
    RESET_ZOOM,
    FULL_SCREEN,
    ALL_TRACKS,
    READOUT,
    STAGE_TIMES,
    SCREENSHOT,
    LIST_KEYS,
    ESCAPE,
    QUIT,
    RESET_SPEED,
    /* These repeat while the key is down. */
    STEP,
    SEEK,
    SCALE_SPEED,
} action;

static const struct binding {
    const char *key;
    action what;
    double amount;
} BINDINGS[] = {
    // clang-format off
    {"1", SET_VIEW, VIEW_TRAILS}, {"2", SET_VIEW, VIEW_KEYPOINTS}, {"3", SET_VIEW, VIEW_MATCHES},
    {"4", SET_VIEW, VIEW_PAIR}, {"5", SET_VIEW, VIEW_GAUSSIAN}, {"6", SET_VIEW, VIEW_DOG}, {"7", SET_VIEW, VIEW_LOCKED},
    {"8", SET_VIEW, VIEW_SCENE}, {"9", SET_VIEW, VIEW_MARKERS}, {"v", SET_VIEW, VIEW_STEADY},
    {"Tab", CYCLE_VIEW, 1}, {"Shift+Tab", CYCLE_VIEW, VIEW_COUNT - 1}, {"k", PIN, 0},
    {"Space", PAUSE, 0}, {"p", PAUSE, 0}, {",", STEP, -1}, {".", STEP, 1}, {"L", LOOP, 0},
    {"Left", SEEK, -5}, {"Right", SEEK, 5}, {"Shift+Left", SEEK, -1}, {"Shift+Right", SEEK, 1},
    {"Down", SEEK, -60}, {"Up", SEEK, 60}, {"Home", SEEK, -INFINITY},
    {"[", SCALE_SPEED, 1 / 1.1}, {"]", SCALE_SPEED, 1.1}, {"{", SCALE_SPEED, 0.5}, {"}", SCALE_SPEED, 2},
    {"Backspace", RESET_SPEED, 0},
    {"-", SCALE_BUDGET, 0.5}, {"+", SCALE_BUDGET, 2}, {"=", SCALE_BUDGET, 2},
    {"x", DELETE, 0}, {"Delete", DELETE, 0}, {"t", DELETE_SURFACE, 0}, {"w", SAVE, 0},
    {"0", RESET_ZOOM, 0}, {"Alt+Backspace", RESET_ZOOM, 0}, {"f", FULL_SCREEN, 0}, {"a", ALL_TRACKS, 0},
    {"i", READOUT, 0}, {"I", STAGE_TIMES, 0},
    {"s", SCREENSHOT, 0}, {"?", LIST_KEYS, 0}, {"Escape", ESCAPE, 0}, {"q", QUIT, 0},
    // clang-format on
};

static void set_view(player *play, render_view view)
{
    renderer_set_view(play->view.painter, view);
    if (view_is_pyramid(view) && player_current_step(play))
        load_levels(play);
    if (view == VIEW_STEADY && player_current_step(play))
        load_warp(play);
    if (view_needs_poses(view))
        player_start_posing(play);
    if (view == VIEW_MARKERS)
        drawing_place_markers(play->view.painter, play->is_unattended);
}

static void toggle_pin(viewer *view)
{
    /* In the locked view there is always a pinned frame, so the key can only mean another. */
    const bool pins = !renderer_has_pin(view->painter) || renderer_view(view->painter) == VIEW_LOCKED;
    if (pins) {
        renderer_pin(view->painter);
        viewer_say(view, "Pinned this frame");
    } else {
        renderer_unpin(view->painter);
        viewer_say(view, "Let the pinned frame go");
    }
}

static void toggle_loop(player *play)
{
    player_set_loop(play, !play->input->opts.loop);
    viewer_say(&play->view, "Loop %s", play->input->opts.loop ? "on" : "off");
}

static void set_speed(player *play, double speed)
{
    player_set_speed(play, fmin(fmax(speed, 1 / MAX_SPEED), MAX_SPEED));
    viewer_say(&play->view, "Speed ×%.2f", play->speed);
}

/* Without a budget, it starts from the features that there are. */
static void scale_budget(player *play, double factor)
{
    const int budget = pipeline_extraction(play->input->pipe)->max_features;
    const int from = budget > 0 ? budget : play->view.stats.features;
    const int wanted = (int)fmin(fmax(factor * from, fmin(from, LEAST_BUDGET)), fmax(from, MOST_BUDGET));
    if (wanted != budget && wanted > 0)
        player_set_budget(play, wanted);
    viewer_say(&play->view, "Up to %d features", wanted);
}

/* Leaves the list of keys, then the full screen, then the program. */
static void escape(player *play)
{
    viewer *view = &play->view;
    if (view->help)
        view->help = NULL;
    else if (window_is_full_screen(view->win))
        window_set_full_screen(view->win, false);
    else
        following_quit(play);
}

static void act(player *play, action what, double amount)
{
    viewer *view = &play->view;
    switch (what) {
    case SET_VIEW:
        set_view(play, (render_view)amount);
        break;
    case CYCLE_VIEW:
        set_view(play, (renderer_view(view->painter) + (int)amount) % VIEW_COUNT);
        break;
    case PIN:
        toggle_pin(view);
        break;
    case PAUSE:
        player_set_paused(play, !play->paused);
        break;
    case LOOP:
        toggle_loop(play);
        break;
    case SCALE_BUDGET:
        scale_budget(play, amount);
        break;
    case DELETE:
        edits_delete_under_pointer(play);
        break;
    case DELETE_SURFACE:
        edits_delete_last_surface(play);
        break;
    case SAVE:
        following_save(play);
        break;
    case RESET_ZOOM:
        layout_reset(renderer_layout(view->painter));
        break;
    case FULL_SCREEN:
        window_set_full_screen(view->win, !window_is_full_screen(view->win));
        break;
    case ALL_TRACKS:
        viewer_say(view, renderer_toggle_all_tracks(view->painter) ? "All tracks" : "Proven or chosen tracks only");
        break;
    case STAGE_TIMES:
        view->shows_times = !view->shows_times || view->hides_readout;
        view->hides_readout = false;
        break;
    case READOUT:
        view->hides_readout = !view->hides_readout;
        break;
    case SCREENSHOT:
        viewer_save_screenshot(view, &play->input->opts);
        break;
    case LIST_KEYS:
        view->help = view->help ? NULL : HELP;
        break;
    case ESCAPE:
        escape(play);
        break;
    case QUIT:
        following_quit(play);
        break;
    case RESET_SPEED:
        set_speed(play, 1);
        break;
    case STEP:
        player_step(play, amount > 0);
        break;
    case SEEK:
        player_seek(play, view->progress.time + amount);
        break;
    case SCALE_SPEED:
        set_speed(play, amount * play->speed);
        break;
    }
}

void keys_handle(player *play, const event *press)
{
    for (const struct binding *binding = BINDINGS; binding < BINDINGS + sizeof BINDINGS / sizeof *BINDINGS; binding++)
        if (strcmp(binding->key, press->key) == 0 && (!press->repeated || binding->what >= STEP)) {
            act(play, binding->what, binding->amount);
            play->view.stale = true;
        }
}
