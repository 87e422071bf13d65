#include "video/tally.h"

#define NEAR_FRAMES 20 /* a fault is heard as its packet goes in, which reordering and threads put so far ahead */

void video_tally_blame(video_tally *tally)
{
    tally->missing += tally->suspected;
    tally->suspected = 0;
    tally->blamed_until = tally->frames + NEAR_FRAMES;
}

bool video_tally_is_near_fault(const video_tally *tally)
{
    return tally->frames < tally->blamed_until;
}

void video_tally_add(video_tally *tally, const video_decoded *decoded, int64_t gap)
{
    if (tally->frames > tally->suspected_until)
        tally->suspected = 0;
    if (decoded->flawed || decoded->rejected > 0)
        video_tally_blame(tally);
    if (video_tally_is_near_fault(tally)) {
        tally->missing += gap;
    } else if (gap != 0) {
        tally->suspected += gap;
        tally->suspected_until = tally->frames + NEAR_FRAMES;
    }
    tally->flawed += decoded->flawed;
    tally->rejected += decoded->rejected;
    tally->frames++;
}

video_damage video_tally_sum(const video_tally *tally)
{
    return (video_damage){.lost = FFMAX(tally->missing, tally->rejected), .flawed = tally->flawed};
}
