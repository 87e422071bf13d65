#include "video/encode/translator.h"

#include "video/encode/cues.h"
#include "video/error.h"

#include <libswresample/swresample.h>

#define BITS_PER_CHANNEL 160000 /* a second: past where a loss is heard */
#define USUAL_SAMPLE_RATE 48000
#define MAX_CHANNELS 64 /* of the resampler */
#define MAX_SUBTITLE_BYTES (1 << 16)
#define MAX_DRIFT 0.02 /* seconds by which sound may leave its times before a gap is left or samples are dropped */

struct video_translator {
    video_muxer *muxer;
    const AVStream *to;
    AVCodecContext *decoder, *encoder;
    AVPacket *packet;

    SwrContext *resampler;             /* it also holds samples until there is a frame's worth */
    int format, channels, sample_rate; /* that it reads */
    AVFrame *decoded, *resampled;
    int64_t next_sample; /* AV_NOPTS_VALUE before the first */

    video_cues cues;
};

const AVCodec *video_choose_translation(const video_muxer *muxer, const AVStream *from)
{
    const AVCodecParameters *codec = from->codecpar;
    const bool webm = video_muxer_is(muxer, "webm");
    if (!avcodec_find_decoder(codec->codec_id))
        return NULL;
    if (codec->codec_type == AVMEDIA_TYPE_AUDIO)
        return avcodec_find_encoder_by_name(webm ? "libopus" : "aac");
    if (!(avcodec_descriptor_get(codec->codec_id)->props & AV_CODEC_PROP_TEXT_SUB))
        return NULL;
    if (video_muxer_is(muxer, VIDEO_QUICKTIME_FAMILY))
        return avcodec_find_encoder(AV_CODEC_ID_MOV_TEXT);
    return avcodec_find_encoder(webm ? AV_CODEC_ID_WEBVTT : AV_CODEC_ID_SUBRIP);
}

static bool is_sound(const video_translator *translator)
{
    return translator->decoder->codec_type == AVMEDIA_TYPE_AUDIO;
}

static void describe_sound(AVCodecContext *encoder, const AVCodecContext *decoder)
{
    const bool is_opus = encoder->codec_id == AV_CODEC_ID_OPUS;
    encoder->sample_fmt = is_opus ? AV_SAMPLE_FMT_FLT : AV_SAMPLE_FMT_FLTP;
    encoder->sample_rate = !is_opus && decoder->sample_rate == 44100 ? decoder->sample_rate : USUAL_SAMPLE_RATE;
    encoder->time_base = (AVRational){1, encoder->sample_rate};
    av_channel_layout_default(&encoder->ch_layout, decoder->ch_layout.nb_channels);
    encoder->bit_rate = (int64_t)BITS_PER_CHANNEL * encoder->ch_layout.nb_channels;
}

static int describe_subtitles(AVCodecContext *encoder, const AVCodecContext *decoder)
{
    encoder->time_base = decoder->pkt_timebase;
    if (!decoder->subtitle_header)
        return 0;
    encoder->subtitle_header = (uint8_t *)av_strdup((const char *)decoder->subtitle_header);
    encoder->subtitle_header_size = decoder->subtitle_header_size;
    return encoder->subtitle_header ? 0 : AVERROR(ENOMEM);
}

static int open_codecs(video_translator *translator, const AVStream *from)
{
    AVCodecContext *decoder = translator->decoder, *encoder = translator->encoder;
    decoder->pkt_timebase = from->time_base;
    encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    int result = avcodec_parameters_to_context(decoder, from->codecpar);
    if (result >= 0)
        result = avcodec_open2(decoder, NULL, NULL);
    if (result >= 0 && is_sound(translator))
        describe_sound(encoder, decoder);
    else if (result >= 0)
        result = describe_subtitles(encoder, decoder);
    return result < 0 ? result : avcodec_open2(encoder, NULL, NULL);
}

bool video_translator_open(video_translator **out, video_muxer *muxer, const AVStream *from, AVStream *to,
                           siftcu_error *err)
{
    video_translator *translator = *out = video_allocate(sizeof *translator, err);
    if (!translator)
        return false;
    *translator = (video_translator){.muxer = muxer, .to = to, .next_sample = AV_NOPTS_VALUE};
    translator->decoder = avcodec_alloc_context3(avcodec_find_decoder(from->codecpar->codec_id));
    translator->encoder = avcodec_alloc_context3(video_choose_translation(muxer, from));
    translator->packet = av_packet_alloc();
    translator->resampler = swr_alloc();
    translator->decoded = av_frame_alloc();
    translator->resampled = av_frame_alloc();
    if (!translator->decoder || !translator->encoder || !translator->packet || !translator->resampler ||
        !translator->decoded || !translator->resampled)
        return VIDEO_FAIL(err, "out of memory");
    const int result = open_codecs(translator, from);
    if (result < 0)
        return VIDEO_FAIL(err, "cannot convert the %s of stream %d for this kind of file (%s); try .mkv or .mov",
                          avcodec_get_name(from->codecpar->codec_id), from->index, av_err2str(result));
    to->time_base = translator->encoder->time_base;
    return video_check(avcodec_parameters_from_context(to->codecpar, translator->encoder), err);
}

void video_translator_free(video_translator *translator)
{
    if (!translator)
        return;
    avcodec_free_context(&translator->decoder);
    avcodec_free_context(&translator->encoder);
    av_packet_free(&translator->packet);
    swr_free(&translator->resampler);
    av_frame_free(&translator->decoded);
    av_frame_free(&translator->resampled);
    video_cues_free(&translator->cues);
    free(translator);
}

static bool write_packet(video_translator *translator, siftcu_error *err)
{
    return video_muxer_write(translator->muxer, translator->to, translator->packet, translator->encoder->time_base,
                             err);
}

/* ---- Sound ---- */

/* NULL drains the encoder. */
static bool encode_sound(video_translator *translator, const AVFrame *frame, siftcu_error *err)
{
    int result = avcodec_send_frame(translator->encoder, frame);
    while (result >= 0 && (result = avcodec_receive_packet(translator->encoder, translator->packet)) >= 0)
        if (!write_packet(translator, err))
            return false;
    return result == AVERROR(EAGAIN) || result == AVERROR_EOF || video_check(result, err);
}

static int64_t count_waiting_samples(const video_translator *translator)
{
    return swr_get_delay(translator->resampler, translator->encoder->sample_rate);
}

/* Encodes one frame of what the resampler holds, which only the last call may find too little for. */
static bool encode_next_frame(video_translator *translator, bool is_last, siftcu_error *err)
{
    const AVCodecContext *encoder = translator->encoder;
    AVFrame *frame = translator->resampled;
    av_frame_unref(frame);
    frame->format = encoder->sample_fmt;
    frame->ch_layout = encoder->ch_layout;
    frame->sample_rate = encoder->sample_rate;
    frame->nb_samples = encoder->frame_size;
    if (!video_check(av_frame_get_buffer(frame, 0), err))
        return false;
    const uint8_t *no_samples[MAX_CHANNELS] = {0};
    frame->nb_samples =
        swr_convert(translator->resampler, frame->extended_data, frame->nb_samples, is_last ? NULL : no_samples, 0);
    frame->pts = translator->next_sample;
    translator->next_sample += frame->nb_samples;
    return video_check(frame->nb_samples, err) && (frame->nb_samples == 0 || encode_sound(translator, frame, err));
}

static int start_resampling(video_translator *translator, const AVFrame *first)
{
    const AVCodecContext *encoder = translator->encoder;
    AVChannelLayout to = encoder->ch_layout, from = first->ch_layout;
    if (from.order == AV_CHANNEL_ORDER_UNSPEC)
        av_channel_layout_default(&from, from.nb_channels);
    const int result = swr_alloc_set_opts2(&translator->resampler, &to, encoder->sample_fmt, encoder->sample_rate,
                                           &from, first->format, first->sample_rate, 0, NULL);
    return result < 0 ? result : swr_init(translator->resampler);
}

static bool resample(video_translator *translator, const AVFrame *frame, siftcu_error *err)
{
    const AVCodecContext *encoder = translator->encoder;
    const int64_t due = av_rescale_q(frame->pts, translator->decoder->pkt_timebase, encoder->time_base);
    if (translator->next_sample == AV_NOPTS_VALUE) {
        translator->next_sample = due;
        translator->format = frame->format;
        translator->channels = frame->ch_layout.nb_channels;
        translator->sample_rate = frame->sample_rate;
        if (!video_check(start_resampling(translator, frame), err))
            return false;
    }
    if (frame->format != translator->format || frame->ch_layout.nb_channels != translator->channels ||
        frame->sample_rate != translator->sample_rate)
        return VIDEO_FAIL(err, "its sound changes format, so it cannot be converted; write .mkv");
    const int64_t gap = due - translator->next_sample - count_waiting_samples(translator);
    if ((double)gap < -MAX_DRIFT * encoder->sample_rate)
        return true;
    if ((double)gap > MAX_DRIFT * encoder->sample_rate)
        translator->next_sample += gap;
    if (!video_check(
            swr_convert(translator->resampler, NULL, 0, (const uint8_t **)frame->extended_data, frame->nb_samples),
            err))
        return false;
    while (count_waiting_samples(translator) >= 2 * (int64_t)encoder->frame_size) /* the filter needs some to spare */
        if (!encode_next_frame(translator, false, err))
            return false;
    return true;
}

static bool finish_sound(video_translator *translator, siftcu_error *err)
{
    for (bool more = translator->next_sample != AV_NOPTS_VALUE; more;) {
        if (!encode_next_frame(translator, true, err))
            return false;
        more = translator->resampled->nb_samples == translator->encoder->frame_size;
    }
    return encode_sound(translator, NULL, err);
}

static bool translate_sound(video_translator *translator, const AVPacket *packet, siftcu_error *err)
{
    int result = avcodec_send_packet(translator->decoder, packet);
    while (result >= 0 && (result = avcodec_receive_frame(translator->decoder, translator->decoded)) >= 0)
        if (translator->decoded->pts != AV_NOPTS_VALUE && !resample(translator, translator->decoded, err))
            return false;
    if (video_ran_out_of_memory(result))
        return VIDEO_FAIL(err, "out of memory");
    return packet || finish_sound(translator, err);
}

/* ---- Subtitles ---- */

static bool write_subtitle(video_translator *translator, const AVSubtitle *subtitle, int64_t start, int64_t duration,
                           siftcu_error *err)
{
    AVPacket *packet = translator->packet;
    if (!video_check(av_new_packet(packet, MAX_SUBTITLE_BYTES), err))
        return false;
    const int bytes = avcodec_encode_subtitle(translator->encoder, packet->data, packet->size, subtitle);
    if (!video_check(bytes, err))
        return false;
    av_shrink_packet(packet, bytes);
    packet->pts = packet->dts = start;
    packet->duration = duration;
    return write_packet(translator, err);
}

static bool write_spans(video_translator *translator, int64_t until, siftcu_error *err)
{
    for (video_cue_span span; video_cues_take(&translator->cues, until, &span);) {
        AVSubtitleRect event = {.type = SUBTITLE_ASS, .ass = span.text}, *events = &event;
        const AVSubtitle subtitle = {.format = 1, .num_rects = 1, .rects = &events};
        if (!write_subtitle(translator, &subtitle, span.start, span.end - span.start, err))
            return false;
    }
    return true;
}

static bool add_subtitle(video_translator *translator, const AVSubtitle *subtitle, const AVPacket *original,
                         siftcu_error *err)
{
    if (!video_muxer_is(translator->muxer, VIDEO_QUICKTIME_FAMILY))
        return write_subtitle(translator, subtitle, original->pts, original->duration, err);
    if (!write_spans(translator, original->pts, err))
        return false;
    const int64_t end = av_sat_add64(original->pts, original->duration);
    for (unsigned i = 0; i < subtitle->num_rects; i++)
        if (subtitle->rects[i]->ass && !video_cues_add(&translator->cues, subtitle->rects[i]->ass, original->pts, end))
            return VIDEO_FAIL(err, "out of memory");
    return true;
}

static bool translate_subtitle(video_translator *translator, const AVPacket *packet, siftcu_error *err)
{
    AVSubtitle subtitle;
    int has_subtitle = false;
    if (video_ran_out_of_memory(
            avcodec_decode_subtitle2(translator->decoder, &subtitle, &has_subtitle, (AVPacket *)packet)))
        return VIDEO_FAIL(err, "out of memory");
    if (!has_subtitle)
        return true;
    const bool written = subtitle.num_rects == 0 || add_subtitle(translator, &subtitle, packet, err);
    avsubtitle_free(&subtitle);
    return written;
}

bool video_translator_write(video_translator *translator, const AVPacket *packet, siftcu_error *err)
{
    if (is_sound(translator))
        return translate_sound(translator, packet, err);
    return packet ? translate_subtitle(translator, packet, err) : write_spans(translator, INT64_MAX, err);
}
