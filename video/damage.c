#include "video/source.h"

#include "core/error.h"

#include <inttypes.h>

int video_explain_damage(const video_damage *damage, siftcu_error lines[VIDEO_DAMAGE_LINES])
{
    int count = 0;
    if (damage->cause.message[0])
        lines[count++] = damage->cause;
    if (damage->broken_end)
        siftcu_explain(&lines[count++], "damaged: its end is missing or broken");
    if (damage->lost > 0 || damage->flawed > 0)
        siftcu_explain(&lines[count++],
                       "damaged: %" PRId64 " frame%s lost, %" PRId64 " with errors; what could be decoded was used",
                       damage->lost, damage->lost == 1 ? "" : "s", damage->flawed);
    return count;
}
