#include "video/encode/cues.h"

#include <libavutil/avstring.h>
#include <libavutil/common.h>
#include <libavutil/mem.h>
#include <string.h>

#define FIELDS_BEFORE_WORDS 8
#define NEW_PLAIN_LINE "\\N{\\r}"

static void remove_cue(video_cues *cues, int index)
{
    av_free(cues->shown[index].text);
    cues->count--;
    memmove(cues->shown + index, cues->shown + index + 1, (cues->count - index) * sizeof *cues->shown);
}

bool video_cues_add(video_cues *cues, const char *text, int64_t start, int64_t end)
{
    if (end <= start)
        return true;
    char *copy = av_strdup(text);
    if (!copy)
        return false;
    if (cues->count == VIDEO_MAX_CUES)
        remove_cue(cues, 0);
    cues->time = start;
    cues->shown[cues->count].text = copy;
    cues->shown[cues->count++].end = end;
    return true;
}

static const char *find_words(const char *text)
{
    for (int commas = 0; *text && commas < FIELDS_BEFORE_WORDS; text++)
        commas += *text == ',';
    return text;
}

bool video_cues_take(video_cues *cues, int64_t until, video_cue_span *span)
{
    if (cues->count == 0 || cues->time >= until)
        return false;
    span->start = cues->time;
    span->end = FFMIN(until, cues->shown[0].end);
    av_strlcpy(span->text, cues->shown[0].text, sizeof span->text);
    for (int i = 1; i < cues->count; i++) {
        span->end = FFMIN(span->end, cues->shown[i].end);
        av_strlcatf(span->text, sizeof span->text, NEW_PLAIN_LINE "%s", find_words(cues->shown[i].text));
    }
    cues->time = span->end;
    for (int i = cues->count - 1; i >= 0; i--)
        if (cues->shown[i].end <= cues->time)
            remove_cue(cues, i);
    return true;
}

void video_cues_free(video_cues *cues)
{
    while (cues->count > 0)
        remove_cue(cues, cues->count - 1);
}
