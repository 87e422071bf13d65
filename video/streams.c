#include "video/streams.h"

#include <libavcodec/version.h>

#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 30, 100)
const void *video_get_side_data(const AVStream *stream, enum AVPacketSideDataType type, size_t *bytes)
{
    const AVCodecParameters *codec = stream->codecpar;
    const AVPacketSideData *side = av_packet_side_data_get(codec->coded_side_data, codec->nb_coded_side_data, type);
    *bytes = side ? side->size : 0;
    return side ? side->data : NULL;
}

static uint8_t *new_side_data(AVStream *stream, enum AVPacketSideDataType type, size_t bytes)
{
    AVCodecParameters *codec = stream->codecpar;
    const AVPacketSideData *side =
        av_packet_side_data_new(&codec->coded_side_data, &codec->nb_coded_side_data, type, bytes, 0);
    return side ? side->data : NULL;
}

/* It is among the codec's parameters. */
#define copy_side_data(to, from) true
#else
const void *video_get_side_data(const AVStream *stream, enum AVPacketSideDataType type, size_t *bytes)
{
    return av_stream_get_side_data(stream, type, bytes);
}

#define new_side_data av_stream_new_side_data

static bool copy_side_data(AVStream *to, const AVStream *from)
{
    for (int i = 0; i < from->nb_side_data; i++)
        if (!video_add_side_data(to, from->side_data[i].type, from->side_data[i].data, from->side_data[i].size))
            return false;
    return true;
}
#endif

bool video_add_side_data(AVStream *stream, enum AVPacketSideDataType type, const void *data, size_t bytes)
{
    uint8_t *copy = new_side_data(stream, type, bytes);
    if (copy)
        memcpy(copy, data, bytes);
    return copy;
}

AVStream *video_copy_stream(AVFormatContext *to, const AVStream *stream)
{
    AVStream *copy = avformat_new_stream(to, NULL);
    if (!copy || avcodec_parameters_copy(copy->codecpar, stream->codecpar) < 0 ||
        av_dict_copy(&copy->metadata, stream->metadata, 0) < 0 || !copy_side_data(copy, stream))
        return NULL;
    copy->time_base = stream->time_base;
    copy->disposition = stream->disposition;
    return copy;
}

AVChapter *video_copy_chapter(AVFormatContext *to, const AVChapter *chapter)
{
    AVChapter *copy = av_memdup(chapter, sizeof *chapter);
    if (!copy || av_dynarray_add_nofree(&to->chapters, (int *)&to->nb_chapters, copy) < 0) {
        av_free(copy);
        return NULL;
    }
    copy->metadata = NULL;
    return av_dict_copy(&copy->metadata, chapter->metadata, 0) < 0 ? NULL : copy;
}
