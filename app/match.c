/* siftcu match: the mutual matches between two images, as CSV. */
#include "app/commands.h"
#include "app/decimal.h"
#include "app/output.h"
#include "app/pictures.h"
#include "app/report.h"

#define COLUMNS "x1,y1,x2,y2,distance"
#define SUMMARY "%d matches between %d and %d features"

typedef struct counts {
    int matches, first, second;
} counts;

static void write_row(output *out, const siftcu_keypoint *first, const siftcu_keypoint *second, float distance)
{
    char row[5 * DECIMAL_MAX_CHARS];
    char *end = decimal_fixed(row, first->x, 3, ',');
    end = decimal_fixed(end, first->y, 3, ',');
    end = decimal_fixed(end, second->x, 3, ',');
    end = decimal_fixed(end, second->y, 3, ',');
    output_write(out, row, decimal_fixed(end, distance, 2, '\n'));
}

static counts list_matches(output *out, const pictures *set, const siftcu_match *matches)
{
    const siftcu_features *first = set->features[0], *second = set->features[1];
    counts found = {0, first->count, second->count};
    if (out)
        output_write_line(out, COLUMNS);
    for (int i = 0; i < first->count; i++) {
        if (matches[i].index < 0)
            continue;
        found.matches++;
        if (out)
            write_row(out, &first->keypoints[i], &second->keypoints[matches[i].index], matches[i].distance);
    }
    return found;
}

static int run(const options *opts, output *out, counts *found)
{
    siftcu_matcher_params params = SIFTCU_MATCHER_DEFAULTS;
    params.ratio = opts->ratio;
    pictures set;
    job *work = &set.work;
    siftcu_matcher *matcher = NULL;
    const siftcu_match *matches = NULL;
    if (pictures_extract(&set, opts) &&
        job_check(work, 0, siftcu_matcher_create(&matcher, work->context, &params, &work->err)) &&
        job_check(work, 0, siftcu_match_features(matcher, set.features[0], set.features[1], &matches, &work->err)))
        *found = list_matches(out, &set, matches);
    siftcu_matcher_destroy(matcher);
    return pictures_close(&set);
}

int command_match(const options *opts)
{
    counts found = {0};
    if (!opts->output) {
        const int status = run(opts, NULL, &found);
        if (status != STATUS_FAILED)
            printf(SUMMARY "\n", found.matches, found.first, found.second);
        return status;
    }
    output out;
    const int status = output_open(&out, opts) ? output_close(&out, run(opts, &out, &found)) : STATUS_FAILED;
    if (status != STATUS_FAILED)
        report_note(SUMMARY, found.matches, found.first, found.second);
    return status;
}
