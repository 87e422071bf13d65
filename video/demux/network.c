#include "video/demux/network.h"

#include "video/clock.h"
#include "video/error.h"

#include <libavutil/avstring.h>
#include <libavutil/opt.h>

#define SCHEMES "http,https,rtmp,rtmps,rtp,rtsp,rtsps,srt,tcp,udp"
#define SEGMENT_SECONDS 20 /* that a live playlist may be silent between its segments */

bool video_is_url(const char *name)
{
    char scheme[8];
    av_url_split(scheme, sizeof scheme, NULL, 0, NULL, 0, NULL, NULL, 0, name);
    return av_match_name(scheme, SCHEMES) && av_strstart(name + strlen(scheme), "://", NULL);
}

static int should_give_up(void *opaque)
{
    video_connection *connection = opaque;
    connection->timed_out |= clock_seconds() > connection->deadline;
    return connection->timed_out || video_is_cancelled(connection->request);
}

static int choose_options(AVDictionary **options, const char *url)
{
    const char *settings = "protocol_whitelist=" SCHEMES ",tls,httpproxy,crypto:pattern_type=none:"
                           "rtsp_flags=prefer_tcp:" /* which loses no packets, and passes firewalls */
                           "reconnect=1:"           /* a download that breaks off goes on from the same byte */
                           "overrun_nonfatal=1:buffer_size=8388608";
    int result = av_dict_parse_string(options, settings, "=", ":", 0);
    /* What is read while probing a live stream comes late. */
    if (result >= 0 && !av_strstart(url, "http", NULL))
        result = av_dict_set_int(options, "analyzeduration", AV_TIME_BASE / 2, 0);
    return result;
}

bool video_connect(video_connection *connection, AVFormatContext *format, const video_request *request, const char *url,
                   siftcu_error *err)
{
    *connection = (video_connection){.request = request, .patience = request->params.options.timeout};
    video_connection_renew(connection);
    format->interrupt_callback = (AVIOInterruptCB){should_give_up, connection};
    int result = choose_options(&connection->options, url);
    if (result >= 0 && av_strstart(url, "http", NULL))
        result =
            avio_open2(&connection->response, url, AVIO_FLAG_READ, &format->interrupt_callback, &connection->options);
    if (result < 0)
        return video_connection_explain(connection, result, err);
    return true;
}

bool video_connection_demux(video_connection *connection, AVFormatContext **format, const char *url, siftcu_error *err)
{
    (*format)->pb = connection->response; /* from which it takes over the list of protocols */
    const int result = avformat_open_input(format, url, NULL, &connection->options);
    if (result < 0)
        return video_connection_explain(connection, result, err);
    if (av_match_name((*format)->iformat->name, "hls,dash"))
        connection->patience += SEGMENT_SECONDS;
    return true;
}

void video_connection_renew(video_connection *connection)
{
    connection->deadline = clock_seconds() + connection->patience;
}

/* FFmpeg reports a plain end either way, but only a response that is still open makes it try to connect again when
 * asked to. With no protocol allowed, that fails at once. */
bool video_lacks_last_chunk(AVIOContext *response)
{
    static const char *const settings[][2] = {{"reconnect_at_eof", "1"},
                                              {"reconnect_streamed", "1"},
                                              {"reconnect_delay_max", "0"},
                                              {"protocol_whitelist", "none"}};
    if (avio_size(response) > 0)
        return false;
    for (size_t i = 0; i < FF_ARRAY_ELEMS(settings); i++)
        if (av_opt_set(response, settings[i][0], settings[i][1], AV_OPT_SEARCH_CHILDREN) < 0)
            return false; /* it is not HTTP */
    return avio_feof(response) && response->error == AVERROR(EIO);
}

bool video_connection_explain(const video_connection *connection, int result, siftcu_error *err)
{
    if (connection->timed_out)
        return VIDEO_FAIL(err, "timed out: nothing came for %g s", connection->patience);
    return VIDEO_FAIL(err, "%s", result == AVERROR_INVALIDDATA ? VIDEO_NOT_VIDEO : av_err2str(result));
}
