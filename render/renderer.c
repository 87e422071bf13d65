#include "render/renderer.h"

#include <math.h>
#include <stdlib.h>

#include "render/error.h"
#include "render/overlay.h"
#include "render/picture.h"
#include "render/text.h"

struct renderer {
    frame_store store;
    picture video;
    overlay marks;
    text_painter *text;
};

static bool init(renderer *painter, int device, siftcu_error *err)
{
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    glClearColor(0, 0, 0, 1);
    frame_store_init(&painter->store, device);
    painter->text = text_create(err);
    return painter->text && picture_init(&painter->video, err) && overlay_init(&painter->marks, &painter->store, err);
}

renderer *renderer_create(int device, siftcu_error *err)
{
    renderer *painter = calloc(1, sizeof *painter);
    if (painter ? init(painter, device, err) : render_fail(err, "out of memory"))
        return painter;
    renderer_destroy(painter);
    return NULL;
}

void renderer_destroy(renderer *painter)
{
    if (!painter)
        return;
    text_destroy(painter->text);
    overlay_uninit(&painter->marks);
    picture_uninit(&painter->video);
    frame_store_uninit(&painter->store);
    free(painter);
}

bool renderer_load(renderer *painter, const render_frame *frame, siftcu_error *err)
{
    return frame_store_load(&painter->store, frame, err);
}

const char *renderer_reason_for_upload(const renderer *painter)
{
    return painter->store.interop ? NULL : painter->store.reason_for_upload.message;
}

/* X11 reports no density, so lines and text also grow with a large target. */
static view whole_of(render_target target)
{
    const float unit = fmaxf(target.density, fminf((float)target.width, (float)target.height) / 1080);
    return (view){.width = target.width, .height = target.height, .zoom_x = 1, .zoom_y = 1, .unit = unit};
}

static view letterbox(view whole, const frame_store *store)
{
    const int frame_width = store->sizes[0].width, frame_height = store->sizes[0].height;
    const double aspect = frame_width * store->coding.pixel_aspect / frame_height;
    const int width = (int)ceil(fmin(whole.width, whole.height * aspect) - 1e-6);
    const int height = (int)ceil(fmin(whole.height, whole.width / aspect) - 1e-6);
    return (view){
        .left = (whole.width - width) / 2,
        .bottom = (whole.height - height) / 2,
        .width = width,
        .height = height,
        .zoom_x = (float)width / (float)frame_width,
        .zoom_y = (float)height / (float)frame_height,
        .unit = whole.unit,
    };
}

bool renderer_draw(renderer *painter, render_target target, const readout *table, siftcu_error *err)
{
    const view whole = whole_of(target), area = letterbox(whole, &painter->store);
    glClear(GL_COLOR_BUFFER_BIT);
    glDisable(GL_BLEND);
    picture_draw(&painter->video, &painter->store, &area);
    glEnable(GL_BLEND);
    overlay_draw(&painter->marks, &painter->store, &area);
    return readout_draw(table, painter->text, &whole, err) && render_check_gl("draw the frame", err);
}
