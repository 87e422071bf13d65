/* Draws the views of a video's frames. It knows nothing of windows: it needs a current OpenGL 3.3 context for all its
 * life, and draws into whatever framebuffer is bound; a load binds the window's. Load a frame before anything else but
 * sizing the layout. */
#ifndef RENDER_RENDERER_H
#define RENDER_RENDERER_H

#include "render/chosen.h"
#include "render/frame.h"
#include "render/hud/hud.h"
#include "render/layout.h"
#include "render/space/world.h"

typedef struct renderer renderer;

/* Frames will be in the memory of this CUDA device or, for -1, in host memory. */
renderer *renderer_create(int device, render_view view, siftcu_error *err);

/* Accepts NULL. */
void renderer_destroy(renderer *painter);

/* For the caller to size, zoom and pan. */
layout *renderer_layout(renderer *painter);

render_view renderer_view(const renderer *painter);
void renderer_set_view(renderer *painter, render_view view);

/* Keeps the current frame for the pair and locked views. */
void renderer_pin(renderer *painter);
void renderer_unpin(renderer *painter);
bool renderer_has_pin(const renderer *painter);

/* Copies the picture and the tracks, which are the caller's again on return. Trails need every frame, drawn or not. */
bool renderer_load(renderer *painter, const render_frame *frame, siftcu_error *err);

/* Before loading a frame that was jumped to: end the trails, and extend them through the frames that lead up to it.
 * The points of those are in host memory. */
void renderer_end_trails(renderer *painter);
void renderer_extend_trails(renderer *painter, const siftcu_tracked_frame *tracked);

/* Copies the chosen points and the surfaces, and extends the points' trails. */
bool renderer_load_chosen(renderer *painter, const siftcu_tracked_frame *tracked, siftcu_error *err);

/* For the caller to pick and move handles. */
chosen_layer *renderer_chosen(renderer *painter);

/* Takes the current frame's pose. The scene and markers views need one for every frame, drawn or not. */
bool renderer_load_pose(renderer *painter, const render_pose *pose, siftcu_error *err);

/* Copies the current frame's warp, for the steady view. With NULL, the frame is shown as it is. */
void renderer_load_warp(renderer *painter, const siftcu_mesh *mesh);

/* For the caller to add and remove markers. NULL until a pose is loaded, and again once it is forgotten. */
world *renderer_world(renderer *painter);
void renderer_forget_world(renderer *painter);

/* The marker that the view shows at a place on the screen, or NULL. */
const marker *renderer_pick_marker(const renderer *painter, vec2 place);

/* Whether every track is now drawn, though it be unproven or beside chosen points. */
bool renderer_toggle_all_tracks(renderer *painter);

/* Copies the current frame's levels, if the view shows them. */
bool renderer_load_levels(renderer *painter, siftcu_extractor *extractor, siftcu_error *err);

/* Why the last frame was uploaded, or NULL if it came by CUDA-GL interop. */
const char *renderer_reason_for_upload(const renderer *painter);

/* Where the current frame lies, in any view but the pyramids and the scene. */
pane renderer_pane(const renderer *painter);

bool renderer_draw(renderer *painter, const hud *display, siftcu_error *err);

/* Waits until the drawing is complete. */
void renderer_finish(void);

#endif
