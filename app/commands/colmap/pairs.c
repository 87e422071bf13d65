#include "app/commands/colmap/pairs.h"

#include "app/cli/interrupt.h"
#include "app/cli/report.h"
#include "app/commands/colmap/cameras.h"
#include "app/commands/colmap/revisits.h"
#include "app/commands/colmap/verifier.h"

#include <stdlib.h>
#include <string.h>

#define NEIGHBOURS 4
#define REVISITS_IN_ORDER 5
#define REVISITS_IN_NO_ORDER 20
#define LEAST_VOTES 2

/* Fine features seldom match from afar, and half the features take a quarter of the time. */
#define NEAR_GAP 3
#define FAR_SHARE 0.5

typedef struct matching {
    database *db;
    view_list *list;
    pair_counts *counts;
    verifier judge;
    revisit_index index;
    int *votes;
    int *leaders, *sizes; /* the groups, as a disjoint-set forest */
} matching;

static int find_leader(int *leaders, int member)
{
    while (leaders[member] != member)
        member = leaders[member] = leaders[leaders[member]];
    return member;
}

static void join_groups(matching *work, int first, int second)
{
    const int kept = find_leader(work->leaders, first), joined = find_leader(work->leaders, second);
    if (kept == joined)
        return;
    work->leaders[joined] = kept;
    work->sizes[kept] += work->sizes[joined];
    if (work->sizes[kept] > work->counts->largest_group)
        work->counts->largest_group = work->sizes[kept];
}

static bool try_pair(matching *work, int first, int second)
{
    work->votes[first] = 0;
    if (interrupt_signal() && first != second - 1)
        return true;
    if (!verifier_run(&work->judge, first, second, second - first > NEAR_GAP ? FAR_SHARE : 1))
        return false;
    work->counts->tried++;
    if (work->judge.pair.inliers.count > 0) {
        work->counts->verified++;
        join_groups(work, first, second);
    }
    return database_add_pair(work->db, &work->judge.pair) && cameras_take_note(work->list, &work->judge);
}

static int find_favourite(const int *votes, int count)
{
    int favourite = 0;
    for (int i = 1; i < count; i++)
        favourite = votes[i] > votes[favourite] ? i : favourite;
    return favourite;
}

static bool introduce(matching *work, int number)
{
    view_features *features = &work->judge.second;
    return view_features_read(features, work->list, number, work->list->views[number].count) &&
           database_add_features(work->db, number, features) && revisit_index_add(&work->index, features);
}

static bool match_with_earlier(matching *work, int number, int revisits)
{
    work->leaders[number] = number;
    work->sizes[number] = 1;
    memset(work->votes, 0, number * sizeof *work->votes);
    /* The neighbours would take most of the votes. */
    bool sound = number <= NEIGHBOURS || interrupt_signal() ||
                 revisit_index_vote(&work->index, number - NEIGHBOURS, work->votes);
    for (int gap = 1; sound && gap <= number; gap += gap < NEIGHBOURS ? 1 : gap)
        sound = try_pair(work, number - gap, number);
    for (int i = 0; sound && i < revisits; i++) {
        const int favourite = find_favourite(work->votes, number);
        if (work->votes[favourite] < LEAST_VOTES)
            break;
        sound = try_pair(work, favourite, number);
    }
    return sound;
}

bool pairs_match(database *db, siftcu_context *context, view_list *list, bool in_order, pair_counts *counts)
{
    *counts = (pair_counts){0};
    int *numbers = calloc(list->count, 3 * sizeof *numbers);
    if (!numbers)
        return report_error("out of memory");
    matching work = {.db = db, .list = list, .counts = counts, .votes = numbers, .leaders = numbers + list->count};
    work.sizes = work.leaders + list->count;
    bool sound = verifier_init(&work.judge, context, list) && revisit_index_init(&work.index, context, list->count);
    for (int i = 0; sound && i < list->count; i++) {
        report_status("matching image %d of %d", i + 1, list->count);
        sound =
            introduce(&work, i) && match_with_earlier(&work, i, in_order ? REVISITS_IN_ORDER : REVISITS_IN_NO_ORDER);
    }
    report_clear_status();
    revisit_index_free(&work.index);
    verifier_free(&work.judge);
    free(numbers);
    return sound;
}
