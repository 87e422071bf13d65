#ifndef VIDEO_ERROR_H
#define VIDEO_ERROR_H

#include "siftcu.h"

#include <errno.h>
#include <libavutil/error.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define VIDEO_NO_THREAD "cannot start a thread"
#define VIDEO_NOT_VIDEO "not a video or an image"
/* FFmpeg refuses pictures of over 268 megapixels as invalid, without giving their size. */
#define VIDEO_UNREADABLE VIDEO_NOT_VIDEO ", or too damaged or too large to read"

/* Words a failure as printf does, and gives false for the caller to return. */
#define VIDEO_FAIL(err, ...) VIDEO_FAIL_AS(false, err, __VA_ARGS__)
#define VIDEO_FAIL_AS(result, err, ...) (snprintf((err)->message, sizeof(err)->message, __VA_ARGS__), result)

/* Such a failure says nothing of the input, so it must not count as damage. */
static inline bool video_lacked_memory(const siftcu_error *err)
{
    return strstr(err->message, "out of memory") || strstr(err->message, strerror(ENOMEM)) ||
           strstr(err->message, " MB of ") /* from siftcu_alloc() */ || strstr(err->message, VIDEO_NO_THREAD);
}

/* FFmpeg also gives ENOMEM for an absurd size in a damaged file, but only an allocation that was tried sets errno. */
static inline bool video_ran_out_of_memory(int result)
{
    return result == AVERROR(ENOMEM) && errno == ENOMEM;
}

/* These two take FFmpeg's result. */
/* A failure sets errno too, since FFmpeg may report that of a write long afterwards. */
static inline bool video_check(int result, siftcu_error *err)
{
    if (result >= 0)
        return true;
    errno = AVUNERROR(result);
    return VIDEO_FAIL(err, "%s", av_err2str(result));
}

static inline bool video_check_opening(int result, siftcu_error *err)
{
    if (video_ran_out_of_memory(result))
        return VIDEO_FAIL(err, "out of memory");
    if (result < 0)
        return VIDEO_FAIL(err, VIDEO_UNREADABLE);
    return true;
}

/* Zeroed memory, or NULL and the failure. */
static inline void *video_allocate(size_t bytes, siftcu_error *err)
{
    void *memory = calloc(1, bytes);
    if (!memory)
        return VIDEO_FAIL_AS(NULL, err, "out of memory");
    return memory;
}

#endif
