#include "video/readers/still.h"

#include "demo/scene.h"
#include "video/error.h"
#include "video/pixels/pixel_format.h"

#include <pthread.h>

#define MAX_SPOOLED_BYTES (1L << 32) /* so that an endless pipe does not fill the disk */

bool video_stills_add(video_stills *stills, video_still still, siftcu_error *err)
{
    if (!av_dynarray2_add((void **)&stills->items, &stills->count, sizeof still, (const uint8_t *)&still))
        return VIDEO_FAIL(err, "out of memory");
    return true;
}

static demo_scene *scene;

static void create_scene(void)
{
    scene = demo_scene_create(DEMO_SOLID);
}

/* The scene is made with the first frame, so that it overlaps CUDA's start. */
static bool draw_demo(const video_still *still, video_picture *picture, siftcu_error *fault)
{
    static pthread_once_t created = PTHREAD_ONCE_INIT;
    pthread_once(&created, create_scene);
    if (!scene || !video_reserve_frame(&picture->stored, AV_PIX_FMT_YUV420P, DEMO_WIDTH, DEMO_HEIGHT, fault))
        return VIDEO_FAIL(fault, "out of memory");
    picture->stored->colorspace = AVCOL_SPC_BT709;
    demo_scene_draw(scene, (int)still->index, picture->stored->data, picture->stored->linesize);
    return true;
}

static bool list_demo(video_stills *stills, siftcu_error *err)
{
    stills->decode = draw_demo;
    stills->fps = DEMO_FPS;
    while (stills->count < DEMO_FRAMES)
        if (!video_stills_add(stills, (video_still){.index = stills->count}, err))
            return false;
    return true;
}

static bool decode_file(const video_still *still, video_picture *picture, siftcu_error *fault)
{
    static const video_request in_software = {.params.host_only = true, .device = VIDEO_NO_DEVICE};
    video_reader *file = NULL;
    const bool opened = video_open_file(&file, &in_software, still->path, fault);
    const video_status status = opened ? file->read(file, picture, fault) : VIDEO_FAILED;
    picture->frame.file = still->path;
    if (status != VIDEO_FAILED)
        *fault = file->damage.cause;
    if (status == VIDEO_FRAME && file->info.stills && file->info.frames > 1)
        (void)VIDEO_FAIL(fault, "only the first of its %" PRId64 " pages was read", file->info.frames);
    if (status != VIDEO_FAILED && !fault->message[0] && video_is_damage(&file->damage))
        (void)VIDEO_FAIL(fault, "a damaged image");
    video_close_reader(&file);
    return status == VIDEO_FRAME;
}

static bool list_files(video_stills *stills, const video_source_params *params, siftcu_error *err)
{
    stills->decode = decode_file;
    video_sequence *files = &stills->files;
    bool listed = video_sequence_list(files, params->input, &params->options, err);
    int64_t missing = 0;
    for (int i = 0; listed && i < files->count; i++) {
        missing += files->numbered ? video_sequence_count_missing(files, i) : 0;
        listed = video_stills_add(stills, (video_still){.path = files->paths[i], .index = i + missing}, err);
    }
    return listed;
}

static bool spool(video_stills *stills, video_container *container, siftcu_error *err)
{
    FILE *copy = stills->spool = tmpfile();
    AVIOContext *bytes = container->file ? container->file : container->connection.response;
    uint8_t block[1 << 16];
    int count = 0;
    while (copy && !ferror(copy) && (count = avio_read_partial(bytes, block, sizeof block)) >= 0) {
        if (avio_tell(bytes) > MAX_SPOOLED_BYTES)
            return VIDEO_FAIL(err, "an image of over %ld GiB must be given as a file", MAX_SPOOLED_BYTES >> 30);
        (void)fwrite(block, 1, count, copy);
        video_connection_renew(&container->connection);
    }
    if (!copy || ferror(copy) || fflush(copy) != 0)
        return VIDEO_FAIL(err, "cannot copy it to a temporary file: %s", strerror(errno));
    if (count != AVERROR_EOF)
        return video_connection_explain(&container->connection, count, err);
    snprintf(stills->spool_path, sizeof stills->spool_path, "/dev/fd/%d", fileno(copy));
    return true;
}

bool video_list_stills(video_stills *stills, const video_request *request, video_container *container,
                       siftcu_error *err)
{
    const video_source_params *params = &request->params;
    *stills = (video_stills){.fps = params->options.mode.fps ? params->options.mode.fps : VIDEO_DEFAULT_SEQUENCE_FPS};
    if (!container && strcmp(params->input, "demo") == 0)
        return list_demo(stills, err);
    if (!container)
        return list_files(stills, params, err);
    const bool has_path = container->file && container->file->seekable && strcmp(container->name, "-") != 0;
    if (!has_path && !spool(stills, container, err))
        return false;
    const char *path = has_path ? container->name : stills->spool_path;
    stills->decode = container->library == VIDEO_LIBTIFF ? video_decode_tiff : video_decode_heif;
    if (container->library == VIDEO_LIBTIFF)
        return video_list_tiff_pages(stills, path, err);
    return video_stills_add(stills, (video_still){.path = path}, err);
}

void video_stills_free(video_stills *stills)
{
    av_free(stills->items);
    video_sequence_free(&stills->files);
    if (stills->spool)
        fclose(stills->spool);
}
