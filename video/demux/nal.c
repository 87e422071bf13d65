#include "video/demux/nal.h"

#include <string.h>

/* Types of unit and of SEI message, from ITU-T H.264 and H.265. */
enum { H264_SLICE = 1, H264_IDR = 5, H264_SEI = 6, H264_SPS = 7, H264_PPS = 8 };
enum { HEVC_FIRST_IRAP = 16, HEVC_LAST_IRAP = 21, HEVC_VPS = 32, HEVC_SPS = 33, HEVC_PPS = 34, HEVC_SEI = 39 };
enum { SEI_RECOVERY_POINT = 6, SEI_ORIENTATION = 47 };

enum { SETS_VPS = 1, SETS_SPS = 2, SETS_PPS = 4, SETS_ORIENTATION = 8 };

typedef struct bytes {
    const uint8_t *at, *end;
} bytes;

video_nal_syntax video_nal_find_syntax(const AVCodecParameters *codec)
{
    const int length_field = codec->codec_id == AV_CODEC_ID_H264 ? 4 : 21;
    const uint8_t *record = codec->extradata;
    const bool has_record = codec->extradata_size > length_field && (record[0] || record[1] || record[2] > 1);
    const bool has_units = codec->codec_id == AV_CODEC_ID_H264 || codec->codec_id == AV_CODEC_ID_HEVC;
    return (video_nal_syntax){codec->codec_id, has_units, has_record ? (record[length_field] & 3) + 1 : 0};
}

static const uint8_t *find_start_code(bytes data)
{
    const uint8_t *found = data.at < data.end ? memmem(data.at, data.end - data.at, "\0\0\1", 3) : NULL;
    return found ? found : data.end;
}

/* Takes the next unit off the front of `rest`, without the zeros that may pad it. */
static bytes take_unit(const video_nal_syntax *syntax, bytes *rest)
{
    bytes unit;
    if (syntax->length_bytes > 0) {
        size_t length = 0;
        for (int i = 0; i < syntax->length_bytes && rest->at < rest->end; i++)
            length = length << 8 | *rest->at++;
        unit = (bytes){rest->at, rest->at + FFMIN(length, (size_t)(rest->end - rest->at))};
    } else {
        const uint8_t *code = find_start_code(*rest);
        rest->at = code < rest->end ? code + 3 : code;
        unit = (bytes){rest->at, find_start_code(*rest)};
    }
    rest->at = unit.end;
    while (unit.end > unit.at && unit.end[-1] == 0)
        unit.end--;
    return unit;
}

/* Passes over the 3 that an encoder puts after two zeros. A unit's header, which is not zero, comes before. */
static int take_byte(bytes *unit)
{
    if (unit->at < unit->end && unit->at[0] == 3 && unit->at[-1] == 0 && unit->at[-2] == 0)
        unit->at++;
    return unit->at < unit->end ? *unit->at++ : 0;
}

static int64_t take_sei_number(bytes *unit)
{
    int64_t number = 0;
    for (int byte = 255; byte == 255; number += byte)
        byte = take_byte(unit);
    return number;
}

static void read_sei(video_nal_summary *summary, bytes unit, enum AVCodecID codec)
{
    const int at_once_and_exactly = 0xc0; /* recovery_frame_cnt 0, exact_match_flag 1 */
    while (unit.end - unit.at > 2) {
        const int64_t type = take_sei_number(&unit), size = take_sei_number(&unit);
        const int first_byte = size > 0 ? take_byte(&unit) : 0;
        for (int64_t i = 1; i < size && unit.at < unit.end; i++)
            take_byte(&unit);
        if (type == SEI_ORIENTATION)
            summary->settings |= SETS_ORIENTATION;
        if (type == SEI_RECOVERY_POINT && codec == AV_CODEC_ID_H264)
            summary->random_access |= (first_byte & at_once_and_exactly) == at_once_and_exactly;
    }
}

static bool has_zero_run(bytes slice)
{
    static const uint8_t zeros[8];
    return memmem(slice.at, slice.end - slice.at, zeros, sizeof zeros);
}

static void read_h264_unit(video_nal_summary *summary, bytes unit)
{
    const int type = unit.at[0] & 31;
    summary->resets |= type == H264_IDR;
    summary->random_access |= type == H264_IDR;
    summary->has_zero_run |= (type == H264_SLICE || type == H264_IDR) && has_zero_run(unit);
    summary->settings |= type == H264_SPS ? SETS_SPS : type == H264_PPS ? SETS_PPS : 0;
    if (type == H264_SEI)
        read_sei(summary, (bytes){unit.at + 1, unit.end}, AV_CODEC_ID_H264);
}

static void read_hevc_unit(video_nal_summary *summary, bytes unit)
{
    const int type = unit.at[0] >> 1 & 63;
    summary->random_access |= type >= HEVC_FIRST_IRAP && type <= HEVC_LAST_IRAP;
    summary->has_zero_run |= type <= HEVC_LAST_IRAP && has_zero_run(unit);
    summary->settings |= type == HEVC_VPS ? SETS_VPS : type == HEVC_SPS ? SETS_SPS : type == HEVC_PPS ? SETS_PPS : 0;
    if (type == HEVC_SEI)
        read_sei(summary, (bytes){unit.at + 2, unit.end}, AV_CODEC_ID_HEVC);
}

video_nal_summary video_nal_summarise(const video_nal_syntax *syntax, const AVPacket *packet)
{
    video_nal_summary summary = {.random_access = !syntax->has_units};
    for (bytes rest = {packet->data, packet->data + packet->size}; syntax->has_units && rest.at < rest.end;) {
        const bytes unit = take_unit(syntax, &rest);
        if (unit.end - unit.at > 2)
            (syntax->codec == AV_CODEC_ID_H264 ? read_h264_unit : read_hevc_unit)(&summary, unit);
    }
    return summary;
}
