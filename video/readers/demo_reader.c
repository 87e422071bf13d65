/* Offers the built-in demo as if it were a decoded video. */
#include "demo/scene.h"
#include "video/error.h"
#include "video/pixels/pixel_format.h"
#include "video/range.h"
#include "video/readers/reader.h"

typedef struct demo_reader {
    video_reader base;
    demo_scene *scene;
    AVFrame *frame;
    int next;
} demo_reader;

static bool create_scene(demo_reader *reader, siftcu_error *err)
{
    reader->scene = demo_scene_create();
    reader->frame = video_allocate_frame(AV_PIX_FMT_YUV420P, DEMO_WIDTH, DEMO_HEIGHT);
    if (!reader->scene || !reader->frame)
        return VIDEO_FAIL(err, "out of memory");
    reader->frame->colorspace = AVCOL_SPC_BT709;
    reader->frame->color_range = AVCOL_RANGE_MPEG;
    return true;
}

static video_status read_demo(video_reader *base, video_picture *picture, siftcu_error *err)
{
    demo_reader *reader = (demo_reader *)base;
    /* Made here, on the decode thread, so that it overlaps CUDA's start. */
    if (!reader->scene && !create_scene(reader, err))
        return VIDEO_FAILED;
    if (reader->next == DEMO_FRAMES)
        return VIDEO_END;
    demo_scene_draw(reader->scene, reader->next, reader->frame->data, reader->frame->linesize);
    *picture = (video_picture){
        .stored = reader->frame,
        .index = reader->next,
        .time = (double)reader->next / DEMO_FPS,
        .duration = 1.0 / DEMO_FPS,
        .pixel_aspect = 1,
    };
    reader->next++;
    return VIDEO_FRAME;
}

static bool seek_demo(video_reader *base, video_position position, siftcu_error *err)
{
    (void)err;
    ((demo_reader *)base)->next = (int)video_index_at(position, DEMO_FPS, DEMO_FRAMES);
    return true;
}

static void close_demo(video_reader *base)
{
    demo_reader *reader = (demo_reader *)base;
    av_frame_free(&reader->frame);
    demo_scene_destroy(reader->scene);
    free(reader);
}

video_reader *video_open_demo(siftcu_error *err)
{
    demo_reader *reader = video_allocate(sizeof *reader, err);
    if (!reader)
        return NULL;
    *reader = (demo_reader){.base = {.read = read_demo, .seek = seek_demo, .close = close_demo}};
    reader->base.info =
        (video_info){.seekable = true, .duration = (double)DEMO_FRAMES / DEMO_FPS, .frames = DEMO_FRAMES};
    return &reader->base;
}
