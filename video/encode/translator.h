/* Decodes a stream that a container cannot hold, and encodes it as one that it can. */
#ifndef VIDEO_ENCODE_TRANSLATOR_H
#define VIDEO_ENCODE_TRANSLATOR_H

#include "video/encode/muxer.h"

#include <libavcodec/avcodec.h>

typedef struct video_translator video_translator;

/* The encoder to use, or NULL if there is none or no decoder. Subtitles must be text. */
const AVCodec *video_choose_translation(const video_muxer *muxer, const AVStream *from);

/* Gives `to` its new codec. Free the translator whether or not this succeeds. */
bool video_translator_open(video_translator **out, video_muxer *muxer, const AVStream *from, AVStream *to,
                           siftcu_error *err);
void video_translator_free(video_translator *translator);

/* Takes a packet with times in the units of `from`, and passes over one that cannot be decoded. NULL ends the stream.
 */
bool video_translator_write(video_translator *translator, const AVPacket *packet, siftcu_error *err);

#endif
