#include "app/commands/colmap/pairs.h"

#include "app/cli/interrupt.h"
#include "app/cli/report.h"
#include "app/commands/colmap/cameras.h"
#include "app/commands/colmap/shelf.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NEIGHBOURS 4 /* earlier views, which in a sequence overlap the most */

/* Further views to try by their looks: few in video, where they only close loops, and many where they are all there is
 * to go by. */
#define REVISITS_IN_ORDER 5
#define REVISITS_IN_NO_ORDER 20
#define MIN_VOTES 2 /* one may be chance */

#define VOTERS 512     /* enough that a revisit gets several votes, at a small share of the cost of matching */
#define INDEXED 262144 /* descriptors, of all views together, which bounds the time and memory of a search */

/* Fine features seldom match from afar, and half the features take a quarter of the time. */
#define NEAR_GAP 3
#define FAR_SHARE 0.5
#define MIN_FEATURES 4096 /* matching fewer would save little */

enum { MAX_PAIRS = NEIGHBOURS + 31 + REVISITS_IN_NO_ORDER }; /* of a view: a gap doubles at most 31 times */

typedef struct matching {
    database *db;
    view_list *list;
    pair_counts *counts;
    shelf shelf;
    siftcu_view_pair pairs[MAX_PAIRS]; /* of the view in hand */
    int pair_count;
    siftcu_places *places;
    int *votes;
    int *roots, *sizes; /* the groups, as a disjoint-set forest */
} matching;

static int find_root(int *roots, int member)
{
    while (roots[member] != member)
        member = roots[member] = roots[roots[member]];
    return member;
}

static void join_groups(matching *work, int first, int second)
{
    const int kept = find_root(work->roots, first), joined = find_root(work->roots, second);
    if (kept == joined)
        return;
    work->roots[joined] = kept;
    work->sizes[kept] += work->sizes[joined];
    if (work->sizes[kept] > work->counts->largest_group)
        work->counts->largest_group = work->sizes[kept];
}

static void propose_pair(matching *work, int first, int second)
{
    work->votes[first] = 0;
    if (interrupt_signal() && first != second - 1)
        return;
    const colmap_view *views = work->list->views;
    const int far_features = (int)fmax(MIN_FEATURES, FAR_SHARE * fmax(views[first].count, views[second].count));
    work->pairs[work->pair_count++] = (siftcu_view_pair){first, second, second - first > NEAR_GAP ? far_features : 0};
}

static bool record_pair(matching *work, const siftcu_view_pair *pair, const siftcu_matched_pair *matched)
{
    work->counts->tried++;
    if (matched->fitted->fit.found) {
        work->counts->verified++;
        join_groups(work, pair->first, pair->second);
    }
    return database_add_pair(work->db, pair, matched) && cameras_sample_pair(work->list, pair, matched->fitted);
}

static int find_most_voted(const int *votes, int count)
{
    int most_voted = 0;
    for (int i = 1; i < count; i++)
        most_voted = votes[i] > votes[most_voted] ? i : most_voted;
    return most_voted;
}

/* The view is new to the shelf, so it is read. */
static bool add_view(matching *work, int number)
{
    work->roots[number] = number;
    work->sizes[number] = 1;
    return shelf_fetch(&work->shelf, number) >= 0 && database_add_features(work->db, number, &work->shelf.read);
}

/* The view that was last read votes for earlier ones, and then joins them. */
static bool vote(matching *work, int number)
{
    const siftcu_features features = view_features_lend(&work->shelf.read);
    const int candidates = number > NEIGHBOURS && !interrupt_signal() ? number - NEIGHBOURS : 0;
    memset(work->votes, 0, number * sizeof *work->votes);
    siftcu_error err;
    if (siftcu_places_vote(work->places, &features, candidates, work->votes, &err) != SIFTCU_OK ||
        siftcu_places_add(work->places, &features, &err) != SIFTCU_OK)
        return report_error("%s", err.message);
    return true;
}

static bool match_with_earlier(matching *work, int number, int revisits)
{
    work->pair_count = 0;
    for (int gap = 1; gap <= number; gap += gap < NEIGHBOURS ? 1 : gap)
        propose_pair(work, number - gap, number);
    for (int i = 0; i < revisits; i++) {
        const int most_voted = find_most_voted(work->votes, number);
        if (work->votes[most_voted] < MIN_VOTES)
            break;
        propose_pair(work, most_voted, number);
    }
    for (const siftcu_view_pair *pair = work->pairs, *end = pair + work->pair_count; pair < end;) {
        const siftcu_matched_pair *matched;
        const int count = shelf_match(&work->shelf, pair, (int)(end - pair), &matched);
        if (!count)
            return false;
        for (int i = 0; i < count; i++)
            if (!record_pair(work, pair++, &matched[i]))
                return false;
    }
    return true;
}

bool pairs_match(database *db, siftcu_context *context, view_list *list, bool in_order, pair_counts *counts)
{
    *counts = (pair_counts){0};
    int *numbers = calloc(list->count, 3 * sizeof *numbers);
    if (!numbers)
        return report_error("out of memory");
    matching work = {.db = db, .list = list, .counts = counts, .votes = numbers, .roots = numbers + list->count};
    work.sizes = work.roots + list->count;
    bool ok = shelf_init(&work.shelf, context, list);
    siftcu_error err;
    if (ok && siftcu_places_create(&work.places, context, VOTERS, INDEXED, &err) != SIFTCU_OK)
        ok = report_error("%s", err.message);
    for (int i = 0; ok && i < list->count; i++) {
        report_status("matching image %d of %d", i + 1, list->count);
        ok = add_view(&work, i) && vote(&work, i) &&
             match_with_earlier(&work, i, in_order ? REVISITS_IN_ORDER : REVISITS_IN_NO_ORDER);
    }
    report_clear_status();
    siftcu_places_destroy(work.places);
    shelf_free(&work.shelf);
    free(numbers);
    return ok;
}
