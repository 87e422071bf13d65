#include "video/encode/tags.h"

#include "video/streams.h"

#include <libavutil/avstring.h>
#include <libavutil/timecode.h>

static bool describes_coding(const char *key)
{
    /* Matroska's may have a language after them. */
    static const char *const beginnings[] = {"BPS", "DURATION", "NUMBER_OF_", "_STATISTICS_"};
    for (size_t i = 0; i < FF_ARRAY_ELEMS(beginnings); i++)
        if (av_stristart(key, beginnings[i], NULL))
            return true;
    return av_match_name(key, "compatible_brands,encoder,encoding_tool,major_brand,minor_version,rotate,vendor_id");
}

static const char *move_timecode(char moved[AV_TIMECODE_STR_SIZE], const char *text, const video_excerpt *excerpt)
{
    AVTimecode timecode;
    if (excerpt->first_frame == 0 || av_timecode_init_from_string(&timecode, excerpt->frame_rate, text, NULL) < 0)
        return text;
    return av_timecode_make_string(&timecode, moved, (int)excerpt->first_frame);
}

bool video_copy_tags(AVDictionary **to, const AVDictionary *from, const video_excerpt *excerpt)
{
    av_dict_free(to);
    for (const AVDictionaryEntry *tag = NULL; (tag = av_dict_get(from, "", tag, AV_DICT_IGNORE_SUFFIX));) {
        char moved[AV_TIMECODE_STR_SIZE];
        const char *value =
            av_match_name(tag->key, "timecode") ? move_timecode(moved, tag->value, excerpt) : tag->value;
        if (!describes_coding(tag->key) && av_dict_set(to, tag->key, value, 0) < 0)
            return false;
    }
    return true;
}

bool video_copy_chapters(AVFormatContext *to, const AVFormatContext *from, const video_excerpt *excerpt)
{
    for (unsigned i = 0; i < from->nb_chapters; i++) {
        AVChapter chapter = *from->chapters[i];
        const double unit = av_q2d(chapter.time_base);
        const double start = fmax((double)chapter.start * unit, excerpt->start);
        const double end = fmin((double)chapter.end * unit, excerpt->end);
        const bool is_mark = chapter.start == chapter.end;
        chapter.start = llround((start - excerpt->start) / unit);
        chapter.end = llround((end - excerpt->start) / unit);
        if (chapter.end + is_mark > chapter.start && !video_copy_chapter(to, &chapter))
            return false;
    }
    return true;
}
