#include "app/pipeline/tally.h"

#include "app/cli/printable.h"
#include "app/cli/report.h"
#include "app/pipeline/growth.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define NAMED_CHARS 48 /* of ids, after which the rest are only counted */

/* Ids come in rising order, and *next is where the search for each goes on from. NULL without memory. */
static choice_tally *find_or_insert(choice_tallies *list, int *next, int64_t id)
{
    while (*next < list->count && list->items[*next].id < id)
        ++*next;
    if (*next < list->count && list->items[*next].id == id)
        return &list->items[*next];
    choice_tally *grown = grow_if_full(list->items, sizeof *grown, list->count, &list->capacity);
    if (!grown)
        return NULL;
    list->items = grown;
    choice_tally *item = &list->items[*next];
    memmove(item + 1, item, (list->count++ - *next) * sizeof *item);
    *item = (choice_tally){.id = id};
    return item;
}

static bool count_sighting(choice_tallies *list, int *next, int64_t id, siftcu_sighting sighting, bool chosen_here)
{
    choice_tally *item = find_or_insert(list, next, id);
    if (!item)
        return false;
    item->seen += sighting == SIFTCU_SIGHTING_SEEN;
    item->plain += sighting == SIFTCU_SIGHTING_PLAIN;
    item->chosen += chosen_here;
    item->seen_where_chosen += chosen_here && sighting == SIFTCU_SIGHTING_SEEN;
    return true;
}

static bool add_points(tally *sums, const choices *set, int64_t index, const siftcu_tracked_frame *tracked)
{
    const point_choice *here = NULL;
    const int here_count = choices_find_points(set, index, index, &here);
    for (int i = 0, next = 0, next_here = 0; i < tracked->chosen_count; i++) {
        const siftcu_chosen_point *point = &tracked->chosen[i];
        const bool chosen_here = next_here < here_count && here[next_here].id == point->id;
        next_here += chosen_here;
        sums->chosen_seen += point->sighting == SIFTCU_SIGHTING_SEEN;
        if (!count_sighting(&sums->chosen, &next, point->id, point->sighting, chosen_here))
            return false;
    }
    return true;
}

bool tally_add(tally *sums, const choices *set, int64_t index, const siftcu_tracked_frame *tracked)
{
    sums->frames++;
    sums->points += tracked->count;
    sums->matches += tracked->matched;
    sums->cuts += tracked->status == SIFTCU_MOTION_CUT;
    sums->lost += tracked->status == SIFTCU_MOTION_LOST;
    for (int i = 0, next = 0; i < set->surfaces.count; i++) {
        const surface_choice *surface = &set->surfaces.items[i];
        if (!count_sighting(&sums->surfaces, &next, surface->id, tracked->surfaces[i].sighting,
                            choices_is_region_in(surface, index, index)))
            return false;
    }
    return add_points(sums, set, index, tracked);
}

typedef enum outcome { OUTCOME_FOLLOWED, OUTCOME_PLAIN, OUTCOME_LOST } outcome;

static const char *const outcome_causes[] = {
    [OUTCOME_PLAIN] = "too little detail to follow",
    [OUTCOME_LOST] = "seen only where chosen",
};

static outcome judge(const tally *sums, const choice_tally *item)
{
    if (item->plain > 0)
        return OUTCOME_PLAIN;
    const bool had_chance = item->chosen > 0 && item->chosen < sums->frames;
    return had_chance && item->seen == item->seen_where_chosen ? OUTCOME_LOST : OUTCOME_FOLLOWED;
}

static void name_points(const tally *sums, const choices *set, outcome wanted)
{
    char ids[2 * NAMED_CHARS] = "";
    int length = 0, named = 0, unnamed = 0;
    for (int i = 0; i < sums->chosen.count; i++) {
        const choice_tally *item = &sums->chosen.items[i];
        if (judge(sums, item) != wanted || choices_find_id(set, item->id) < 0)
            continue;
        if (length < NAMED_CHARS)
            length += snprintf(ids + length, sizeof ids - length, "%s%" PRId64, named++ ? ", " : "", item->id);
        else
            unnamed++;
    }
    if (unnamed > 0)
        snprintf(ids + length, sizeof ids - length, " and %d more", unnamed);
    if (named > 0)
        report_note("%s: point%s %s", outcome_causes[wanted], named > 1 ? "s" : "", ids);
}

static void print_surface(const tally *sums, const choices *set, const choice_tally *item)
{
    const surface_choice *surface = choices_find_surface(set, item->id);
    if (!surface)
        return;
    const outcome result = judge(sums, item);
    if (result == OUTCOME_PLAIN)
        report_note("too plain or too small to follow: region %" PRId64, item->id);
    else if (result != OUTCOME_FOLLOWED)
        report_note("%s: region %" PRId64, outcome_causes[result], item->id);
    else if (!surface->target)
        report_note("region %" PRId64 " was found in %" PRId64 " of " COUNT("frame"), item->id, item->seen,
                    COUNTED(sums->frames));
    else if (set->surfaces.count == 1)
        report_note("the target was found in %" PRId64 " of " COUNT("frame"), item->seen, COUNTED(sums->frames));
    else
        report_note("target %" PRId64 ", %s, was found in %" PRId64 " of " COUNT("frame"), item->id,
                    printable_base_name(surface->target), item->seen, COUNTED(sums->frames));
}

static void print_tracks(const tally *sums, double seconds)
{
    const double frames = (double)sums->frames, points = (double)sums->points;
    const int64_t tracks = sums->points - sums->matches;
    report_note(COUNT("frame") " in %.2f s (%.1f fps); %.0f points and %.0f matches a frame", COUNTED(sums->frames),
                seconds, frames / seconds, points / frames, (double)sums->matches / frames);
    report_note(COUNT("track") " of mean length %.1f; " COUNT("cut") "; " COUNT("lost frame"), COUNTED(tracks),
                tracks > 0 ? points / (double)tracks : 0, COUNTED(sums->cuts), COUNTED(sums->lost));
}

static void print_chosen_points(const tally *sums, const choices *set, double seconds)
{
    const double frames = (double)sums->frames, seen = (double)sums->chosen_seen;
    const int64_t points = sums->chosen.count;
    report_note(COUNT("frame") " in %.2f s (%.1f fps); %.1f chosen points seen a frame", COUNTED(sums->frames), seconds,
                frames / seconds, seen / frames);
    report_note(COUNT("chosen point") ", seen in %.1f frames on average; " COUNT("cut") "; " COUNT("lost frame"),
                COUNTED(points), seen / (double)points, COUNTED(sums->cuts), COUNTED(sums->lost));
    name_points(sums, set, OUTCOME_PLAIN);
    name_points(sums, set, OUTCOME_LOST);
}

void tally_print(const tally *sums, const choices *set, double seconds)
{
    if (sums->chosen.count > 0)
        print_chosen_points(sums, set, seconds);
    else
        print_tracks(sums, seconds);
    for (int i = 0; i < sums->surfaces.count; i++)
        print_surface(sums, set, &sums->surfaces.items[i]);
}

void tally_free(tally *sums)
{
    free(sums->chosen.items);
    free(sums->surfaces.items);
}
