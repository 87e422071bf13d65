#include "video/encode/muxer.h"

#include "video/error.h"

#include <libavcodec/avcodec.h>
#include <libavutil/avstring.h>
#include <libavutil/opt.h>

#define BUFFER_BYTES (1 << 20)
#define MAX_INTERLEAVING_SECONDS INT64_C(2) /* of video that waits in memory for a subtitle */

/* The keys that have a place of their own in MP4 and MOV. */
#define CLASSIC_TAGS                                                                                                   \
    "album,album_artist,artist,comment,composer,copyright,creation_time,date,description,disc,encoder,episode_id,"     \
    "genre,grouping,keywords,location,location-eng,lyrics,network,show,synopsis,timecode,title,track"

#if LIBAVFORMAT_VERSION_MAJOR >= 61
typedef const uint8_t *bytes_to_write;
#else
typedef uint8_t *bytes_to_write;
#endif

static int write_file(void *file, bytes_to_write bytes, int count)
{
    return fwrite(bytes, 1, count, file) == (size_t)count ? count : AVERROR(errno);
}

/* Its reader may be waiting for the end of a frame. */
static int write_pipe(void *file, bytes_to_write bytes, int count)
{
    const int result = write_file(file, bytes, count);
    return result < 0 || fflush(file) == 0 ? result : AVERROR(errno);
}

static int64_t seek_file(void *file, int64_t offset, int whence)
{
    return fseeko(file, offset, whence) == 0 ? ftello(file) : AVERROR(errno);
}

bool video_muxer_open(video_muxer *muxer, FILE *file, const char *name, siftcu_error *err)
{
    *muxer = (video_muxer){0};
    const char *ending = strrchr(name, '.');
    const AVOutputFormat *kind = av_guess_format(ending ? NULL : VIDEO_Y4M, ending, NULL);
    if (!video_check(avformat_alloc_output_context2(&muxer->format, kind, NULL, NULL), err))
        return false;
    const bool seeks = ftello(file) >= 0;
    uint8_t *buffer = av_malloc(BUFFER_BYTES);
    if (buffer)
        muxer->io = avio_alloc_context(buffer, BUFFER_BYTES, 1, file, NULL, seeks ? write_file : write_pipe,
                                       seeks ? seek_file : NULL);
    if (!muxer->io) {
        av_free(buffer);
        return VIDEO_FAIL(err, "out of memory");
    }
    muxer->format->pb = muxer->io;
    muxer->format->max_interleave_delta = MAX_INTERLEAVING_SECONDS * AV_TIME_BASE;
    muxer->format->strict_std_compliance = FF_COMPLIANCE_EXPERIMENTAL; /* for deep Y4M, and FLAC in MP4 */
    return true;
}

void video_muxer_close(video_muxer *muxer)
{
    avformat_free_context(muxer->format);
    if (muxer->io)
        av_free(muxer->io->buffer);
    avio_context_free(&muxer->io);
}

bool video_muxer_is(const video_muxer *muxer, const char *names)
{
    return av_match_name(muxer->format->oformat->name, names);
}

/* MOV's table lists codecs that its muxer then refuses, and Matroska takes some pictures that its own does not list. */
bool video_muxer_holds(const video_muxer *muxer, enum AVCodecID codec)
{
    if (video_muxer_is(muxer, "mov") && av_match_name(avcodec_get_name(codec), "av1,flac,opus,truehd,vorbis,vp8,vp9"))
        return false;
    if (video_muxer_is(muxer, VIDEO_QUICKTIME_FAMILY) && avcodec_get_type(codec) == AVMEDIA_TYPE_SUBTITLE)
        return codec == AV_CODEC_ID_MOV_TEXT;
    if (video_muxer_is(muxer, "matroska") && avcodec_get_type(codec) == AVMEDIA_TYPE_VIDEO)
        return true;
    return avformat_query_codec(muxer->format->oformat, codec, FF_COMPLIANCE_EXPERIMENTAL) > 0;
}

/* As a phone's are, such as com.apple.quicktime.model. They need a form of tags that fewer programs read. */
static bool has_free_tags(const AVDictionary *tags)
{
    for (const AVDictionaryEntry *tag = NULL; (tag = av_dict_get(tags, "", tag, AV_DICT_IGNORE_SUFFIX));)
        if (!av_match_name(tag->key, CLASSIC_TAGS))
            return true;
    return false;
}

bool video_muxer_start(video_muxer *muxer, const char *signature, siftcu_error *err)
{
    AVFormatContext *format = muxer->format;
    const bool free_tags = video_muxer_is(muxer, VIDEO_QUICKTIME_FAMILY) && has_free_tags(format->metadata);
    if (free_tags && !video_check(av_opt_set(format->priv_data, "movflags", "+use_metadata_tags", 0), err))
        return false;
    /* Initialising puts FFmpeg's name in the first tag. MP4's classic tags have the second instead. */
    return video_check(avformat_init_output(format, NULL), err) &&
           video_check(av_dict_set(&format->metadata, "encoder", signature, 0), err) &&
           video_check(av_dict_set(&format->metadata, "encoding_tool", free_tags ? NULL : signature, 0), err) &&
           video_check(avformat_write_header(format, NULL), err);
}

bool video_muxer_write(video_muxer *muxer, const AVStream *stream, AVPacket *packet, AVRational units,
                       siftcu_error *err)
{
    packet->stream_index = stream->index;
    packet->pos = -1;
    av_packet_rescale_ts(packet, units, stream->time_base);
    return video_check(av_interleaved_write_frame(muxer->format, packet), err);
}
