#include "video/encode/jpeg_writer.h"

#include "video/pixels/colours.h"
#include "video/pixels/pixel_format.h"

#include <libavcodec/avcodec.h>
#include <libavutil/imgutils.h>

#define QUANTISER 2 /* from 2, the finest, to 31 */

/* As 4:2:0, with each chroma sample taken from the nearest. */
static void copy_picture(AVFrame *picture, const video_frame *frame)
{
    av_image_copy_plane(picture->data[0], picture->linesize[0], frame->planes[0].pixels, (int)frame->planes[0].stride,
                        frame->width, frame->height);
    for (int i = 1; i < 3; i++)
        for (ptrdiff_t y = 0; 2 * y < frame->height; y++) {
            const uint8_t *from = frame->planes[i].pixels + (2 * y >> frame->chroma_shift_y) * frame->planes[i].stride;
            uint8_t *to = picture->data[i] + y * picture->linesize[i];
            for (int x = 0; 2 * x < frame->width; x++)
                to[x] = from[2 * x >> frame->chroma_shift_x];
        }
}

static int encode(AVPacket *packet, AVFrame *picture)
{
    AVCodecContext *codec = avcodec_alloc_context3(avcodec_find_encoder(AV_CODEC_ID_MJPEG));
    if (!codec)
        return AVERROR(ENOMEM);
    codec->width = picture->width;
    codec->height = picture->height;
    codec->pix_fmt = picture->format;
    codec->color_range = picture->color_range = AVCOL_RANGE_JPEG;
    codec->time_base = (AVRational){1, 1};
    codec->flags |= AV_CODEC_FLAG_QSCALE | AV_CODEC_FLAG_BITEXACT;
    picture->quality = QUANTISER * FF_QP2LAMBDA;
    int result = avcodec_open2(codec, NULL, NULL);
    if (result >= 0)
        result = avcodec_send_frame(codec, picture);
    if (result >= 0)
        result = avcodec_receive_packet(codec, packet);
    avcodec_free_context(&codec);
    return result;
}

static int save(const char *path, const AVPacket *packet)
{
    FILE *file = fopen(path, "w");
    if (!file)
        return AVERROR(errno);
    const bool written = fwrite(packet->data, packet->size, 1, file) == 1;
    return fclose(file) == 0 && written ? 0 : AVERROR(errno);
}

static void *run_task(void *argument)
{
    video_jpeg_task *task = argument;
    video_convert_to_srgb(task->picture, &task->frame);
    AVPacket *packet = av_packet_alloc();
    task->result = packet ? encode(packet, task->picture) : AVERROR(ENOMEM);
    if (task->result >= 0)
        task->result = save(task->path, packet);
    av_packet_free(&packet);
    return NULL;
}

static void end_task(video_jpeg_writer *writer, video_jpeg_task *task)
{
    video_thread_join(&task->thread);
    if (!writer->err.message[0])
        video_check(task->result, &writer->err);
    av_frame_free(&task->picture);
}

bool video_jpeg_writer_add(video_jpeg_writer *writer, const video_frame *frame, const char *folder, const char *name)
{
    video_jpeg_task *task = &writer->tasks[writer->started++ % VIDEO_JPEG_THREADS];
    end_task(writer, task);
    if (writer->err.message[0])
        return false;
    if (!video_reserve_frame(&task->picture, AV_PIX_FMT_YUV420P, frame->width, frame->height, &writer->err))
        return false;
    copy_picture(task->picture, frame);
    task->frame = *frame;
    if (snprintf(task->path, sizeof task->path, "%s/%s", folder, name) >= (int)sizeof task->path)
        return video_check(AVERROR(ENAMETOOLONG), &writer->err);
    return video_thread_start(&task->thread, run_task, task, &writer->err);
}

bool video_jpeg_writer_finish(video_jpeg_writer *writer)
{
    for (int i = 0; i < VIDEO_JPEG_THREADS; i++)
        end_task(writer, &writer->tasks[i]);
    return !writer->err.message[0];
}
