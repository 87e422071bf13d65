/* A folder's images as frames. Each is decoded on a thread of its own, a few ahead of the one that is read. */
#include "video/range.h"
#include "video/readers/folder.h"
#include "video/readers/reader.h"
#include "video/thread.h"

#include <libavutil/common.h>
#include <libavutil/cpu.h>

#define MOST_IN_FLIGHT 16
#define PIXELS_IN_FLIGHT 128e6 /* so that large photographs do not fill the memory */

typedef struct image {
    const video_request *request;
    const char *path;
    video_thread thread;
    video_reader *reader;
    video_picture picture;
    bool decoded;
    siftcu_error failure;
} image;

/* Image n is in images[n % MOST_IN_FLIGHT] while oldest <= n < started. */
typedef struct folder_reader {
    video_reader base;
    const video_request *request;
    video_request for_images;
    video_folder folder;
    double fps;
    int oldest, next, started;
    int in_flight; /* how many there may be */
    image images[MOST_IN_FLIGHT];
} folder_reader;

static void *decode_image(void *argument)
{
    image *job = argument;
    job->reader = video_open_file(job->request, job->path, &job->failure);
    job->decoded = job->reader && job->reader->read(job->reader, &job->picture, &job->failure) == VIDEO_FRAME;
    return NULL;
}

static void discard_before(folder_reader *reader, int number)
{
    for (; reader->oldest < number; reader->oldest++) {
        image *job = &reader->images[reader->oldest % MOST_IN_FLIGHT];
        video_thread_join(&job->thread);
        if (job->reader)
            job->reader->close(job->reader);
    }
}

static bool start_images(folder_reader *reader, siftcu_error *err)
{
    while (reader->started < FFMIN(reader->folder.count, reader->oldest + reader->in_flight)) {
        image *job = &reader->images[reader->started % MOST_IN_FLIGHT];
        *job = (image){.request = &reader->for_images, .path = reader->folder.paths[reader->started++]};
        if (!video_thread_start(&job->thread, decode_image, job, err))
            return false;
    }
    return true;
}

static video_picture accept_image(folder_reader *reader, const image *job, int index)
{
    const video_damage *damage = &job->reader->damage;
    reader->base.damage.flawed += damage->flawed + damage->lost > 0;
    video_picture picture = job->picture;
    const double pixels = (double)picture.stored->width * picture.stored->height;
    reader->in_flight = (int)av_clipd(PIXELS_IN_FLIGHT / pixels, 1, FFMIN(av_cpu_count(), MOST_IN_FLIGHT));
    picture.index = index;
    picture.time = index / reader->fps;
    picture.duration = 1 / reader->fps;
    return picture;
}

/* An image that cannot be decoded keeps its number, so that frames and files stay paired. */
static video_status read_folder(video_reader *base, video_picture *picture, siftcu_error *err)
{
    folder_reader *reader = (folder_reader *)base;
    while (reader->next < reader->folder.count && !video_is_cancelled(reader->request)) {
        discard_before(reader, reader->next);
        if (!start_images(reader, err))
            return VIDEO_FAILED;
        const int index = reader->next++;
        image *job = &reader->images[index % MOST_IN_FLIGHT];
        video_thread_join(&job->thread);
        if (job->decoded) {
            *picture = accept_image(reader, job, index);
            return VIDEO_FRAME;
        }
        if (video_lacked_memory(&job->failure)) {
            *err = job->failure;
            return VIDEO_FAILED;
        }
        if (base->damage.lost++ == 0)
            (void)VIDEO_FAIL(&base->damage.cause, "%.100s: %.150s", strrchr(job->path, '/') + 1, job->failure.message);
    }
    return VIDEO_END;
}

static bool seek_folder(video_reader *base, video_position position, siftcu_error *err)
{
    (void)err;
    folder_reader *reader = (folder_reader *)base;
    discard_before(reader, reader->started);
    reader->oldest = reader->next = reader->started = (int)video_index_at(position, reader->fps, reader->folder.count);
    base->damage = (video_damage){0};
    return true;
}

static void close_folder(video_reader *base)
{
    folder_reader *reader = (folder_reader *)base;
    reader->for_images.cancelled = true;
    discard_before(reader, reader->started);
    video_folder_free(&reader->folder);
    free(reader);
}

video_reader *video_open_folder(const video_request *request, siftcu_error *err)
{
    folder_reader *reader = video_allocate(sizeof *reader, err);
    if (!reader)
        return NULL;
    const double fps = request->params.options.mode.fps;
    *reader = (folder_reader){
        .base = {.read = read_folder, .seek = seek_folder, .close = close_folder},
        .request = request,
        .for_images = {.params = {.host_only = true}, .device = VIDEO_NO_DEVICE},
        .fps = fps > 0 ? fps : VIDEO_DEFAULT_FOLDER_FPS,
        .in_flight = 1,
    };
    if (!video_folder_list(&reader->folder, request->params.input, err)) {
        close_folder(&reader->base);
        return NULL;
    }
    const int count = reader->folder.count;
    reader->base.info = (video_info){.seekable = true, .duration = count / reader->fps, .frames = count};
    return &reader->base;
}
