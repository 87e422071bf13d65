/* FFmpeg frees much of this itself, so it stays out of the ledger. LeakSanitizer finds its leaks. */
#include "tests/faults/injector.h"

#include <errno.h>
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/avstring.h>
#include <libavutil/fifo.h>
#include <libswresample/swresample.h>
#include <libswscale/swscale.h>

#define MAKES(type, name, parameters, arguments) FALLIBLE(type, name, parameters, NULL, name arguments)
#define FILLS(name, parameters, arguments) FALLIBLE(int, name, parameters, AVERROR(errno = ENOMEM), name arguments)

// clang-format off
MAKES(void *, av_malloc, (size_t bytes), (bytes))
MAKES(void *, av_mallocz, (size_t bytes), (bytes))
MAKES(void *, av_malloc_array, (size_t count, size_t size), (count, size))
MAKES(void *, av_calloc, (size_t count, size_t size), (count, size))
MAKES(void *, av_memdup, (const void *from, size_t bytes), (from, bytes))
MAKES(char *, av_strdup, (const char *text), (text))
MAKES(char *, av_append_path_component, (const char *folder, const char *name), (folder, name))
MAKES(AVBufferRef *, av_buffer_create,
      (uint8_t *bytes, size_t count, void (*release)(void *, uint8_t *), void *owner, int flags),
      (bytes, count, release, owner, flags))
MAKES(AVBufferRef *, av_hwdevice_ctx_alloc, (enum AVHWDeviceType type), (type))
MAKES(AVFifo *, av_fifo_alloc2, (size_t count, size_t size, unsigned flags), (count, size, flags))
MAKES(AVFrame *, av_frame_alloc, (void), ())
MAKES(AVFrame *, av_frame_clone, (const AVFrame *frame), (frame))
MAKES(AVPacket *, av_packet_alloc, (void), ())
MAKES(AVCodecContext *, avcodec_alloc_context3, (const AVCodec *codec), (codec))
MAKES(AVCodecParameters *, avcodec_parameters_alloc, (void), ())
MAKES(AVFormatContext *, avformat_alloc_context, (void), ())
MAKES(AVStream *, avformat_new_stream, (AVFormatContext *format, const AVCodec *codec), (format, codec))
MAKES(struct SwrContext *, swr_alloc, (void), ())
MAKES(struct SwsContext *, sws_alloc_context, (void), ())
MAKES(struct SwsContext *, sws_getContext,
      (int w, int h, enum AVPixelFormat format, int to_w, int to_h, enum AVPixelFormat to_format, int flags,
       SwsFilter *before, SwsFilter *after, const double *tuning),
      (w, h, format, to_w, to_h, to_format, flags, before, after, tuning))

FILLS(av_buffer_replace, (AVBufferRef **to, const AVBufferRef *from), (to, from))
FILLS(av_dict_copy, (AVDictionary **to, const AVDictionary *from, int flags), (to, from, flags))
FILLS(av_dict_set, (AVDictionary **set, const char *key, const char *value, int flags), (set, key, value, flags))
FILLS(av_dict_set_int, (AVDictionary **set, const char *key, int64_t value, int flags), (set, key, value, flags))
FILLS(av_dynarray_add_nofree, (void *array, int *count, void *item), (array, count, item))
FILLS(av_fifo_write, (AVFifo *fifo, const void *items, size_t count), (fifo, items, count))
FILLS(av_frame_get_buffer, (AVFrame *frame, int alignment), (frame, alignment))
FILLS(av_frame_make_writable, (AVFrame *frame), (frame))
FILLS(av_packet_ref, (AVPacket *to, const AVPacket *from), (to, from))
FILLS(av_read_frame, (AVFormatContext *format, AVPacket *packet), (format, packet))
FILLS(avcodec_open2, (AVCodecContext *context, const AVCodec *codec, AVDictionary **options), (context, codec, options))
FILLS(avcodec_parameters_copy, (AVCodecParameters *to, const AVCodecParameters *from), (to, from))
FILLS(avcodec_parameters_to_context, (AVCodecContext *to, const AVCodecParameters *from), (to, from))
FILLS(avcodec_send_frame, (AVCodecContext *context, const AVFrame *frame), (context, frame))
FILLS(avcodec_send_packet, (AVCodecContext *context, const AVPacket *packet), (context, packet))
FILLS(avformat_find_stream_info, (AVFormatContext *format, AVDictionary **options), (format, options))
FILLS(avformat_write_header, (AVFormatContext *format, AVDictionary **options), (format, options))
FILLS(sws_init_context, (struct SwsContext *context, SwsFilter *before, SwsFilter *after), (context, before, after))
// clang-format on

/* It frees the array when it fails. */
FALLIBLE(void *, av_dynarray2_add, (void **array, int *count, size_t size, const uint8_t *item),
         (av_freep(array), *count = 0, NULL), av_dynarray2_add(array, count, size, item))
