#include "video/fallback.h"

#include <stdio.h>

static _Thread_local video_fallback *own_record;

void video_fallback_adopt(video_fallback *record)
{
    own_record = record;
}

video_fallback *video_fallback_of_this_thread(void)
{
    return own_record;
}

void video_fallback_note(const char *reason)
{
    if (!own_record || atomic_exchange(&own_record->claimed, true))
        return;
    snprintf(own_record->reason.message, sizeof own_record->reason.message, "%s", reason);
    own_record->written = true;
}

const char *video_fallback_reason(const video_fallback *record)
{
    return record->written ? record->reason.message : NULL;
}
