#include "app/commands/match/match_picture.h"

#include "app/pipeline/drawing.h"
#include "render/error.h"

#include <math.h>
#include <stdlib.h>

/* Of a 4K screen, which every OpenGL can draw. */
#define MAX_WIDTH 4096
#define MAX_HEIGHT 2160

/* The pictures go in as two frames of a video, in which each match is a track. */
static bool load_side(renderer *painter, const pictures *set, const siftcu_fitted *fitted, int side, siftcu_error *err)
{
    siftcu_track_point *points = calloc(fitted->fit.pairs + 1, sizeof *points);
    if (!points)
        return render_fail(err, "out of memory");
    for (int i = 0; i < fitted->fit.pairs; i++) {
        const siftcu_pair *pair = &fitted->pairs[i];
        points[i] = (siftcu_track_point){
            .track = i,
            .keypoint = {.x = side ? pair->x2 : pair->x1, .y = side ? pair->y2 : pair->y1},
            .previous_index = i,
            .background = fitted->inliers[i],
        };
    }
    const siftcu_tracked_frame tracked = {.count = fitted->fit.pairs, .points = points};
    const bool loaded = drawing_load(painter, &(pipeline_step){.frame = set->frames[side], .tracked = &tracked}, err);
    free(points);
    return loaded;
}

/* Both at the height of the taller, unless that is huge. */
static vec2 size_for(const pictures *set)
{
    const vec2 first = drawing_size_of(set->frames[0]), second = drawing_size_of(set->frames[1]);
    const double aspect = first.x / first.y + second.x / second.y;
    const double height = fmin(fmax(first.y, second.y), fmin(MAX_HEIGHT, MAX_WIDTH / aspect));
    return (vec2){fmax(round(aspect * height), 1), fmax(round(height), 1)};
}

void match_picture_write(output *out, pictures *set, const siftcu_fitted *fitted)
{
    job *work = &set->work;
    siftcu_error *err = &work->err;
    const vec2 size = size_for(set);
    offscreen_renderer offscreen;
    const bool written = offscreen_renderer_open(&offscreen, work->context, VIEW_PAIR, (int)size.x, (int)size.y, err) &&
                         load_side(offscreen.painter, set, fitted, 0, err) &&
                         load_side(offscreen.painter, set, fitted, 1, err) &&
                         snapshot_take(&offscreen.shot, offscreen.painter, &(hud){0}, err) &&
                         snapshot_write_png(&offscreen.shot, out->file, err);
    work->failed = !written && !output_excuse_failure(out, err);
    offscreen_renderer_close(&offscreen);
}
