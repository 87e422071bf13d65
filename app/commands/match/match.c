/* siftcu match: the mutual matches between two images, and the geometry that they agree on. */
#include "app/cli/report.h"
#include "app/commands/commands.h"
#include "app/commands/match/match_picture.h"
#include "app/commands/match/pairing.h"
#include "app/output/decimal.h"
#include "app/output/set.h"

#include <string.h>

enum { MAX_SUMMARY_CHARS = 512 };

static void write_matches(output *out, const pairing *found)
{
    output_print(out, "x1,y1,x2,y2,distance,inlier\n");
    for (int i = 0; i < found->fitted->fit.pairs; i++) {
        const siftcu_pair *pair = &found->fitted->pairs[i];
        char row[6 * DECIMAL_MAX_CHARS];
        char *end = decimal_fixed(row, pair->x1, 3, ',');
        end = decimal_fixed(end, pair->y1, 3, ',');
        end = decimal_fixed(end, pair->x2, 3, ',');
        end = decimal_fixed(end, pair->y2, 3, ',');
        end = decimal_fixed(end, found->matches[found->fitted->queries[i]].distance, 2, ',');
        output_write(out, row, decimal_byte(end, found->fitted->inliers[i], '\n'));
    }
}

static void summarise(char text[MAX_SUMMARY_CHARS], const pictures *set, const siftcu_fitted *fitted)
{
    const char *model = fitted->model == SIFTCU_MODEL_FUNDAMENTAL ? "fundamental matrix"
                        : fitted->model == set->work.opts->model
                            ? "homography"
                            : "homography (there is too little parallax for a fundamental matrix)";
    const siftcu_fit *fit = &fitted->fit;
    text += sprintf(text, "%d matches between %d and %d features\n", fit->pairs, set->features[0]->count,
                    set->features[1]->count);
    if (!fit->found) {
        sprintf(text, "no %s fits them\n", model);
        return;
    }
    text += sprintf(text, "%d inliers, with an RMS error of %.3f px, fit the %s\n", fit->inliers, fit->error, model);
    for (const double *row = fit->matrix; row < fit->matrix + 9; row += 3)
        text += sprintf(text, "%16.9g %16.9g %16.9g\n", row[0], row[1], row[2]);
}

static int run(const options *opts, output *table, output *picture, char summary[MAX_SUMMARY_CHARS])
{
    pictures set;
    pairing found = {0};
    if (pictures_extract(&set, opts) && pairing_find(&found, &set)) {
        if (table)
            write_matches(table, &found);
        if (picture)
            match_picture_write(picture, &set, found.fitted);
        summarise(summary, &set, found.fitted);
    }
    pairing_free(&found);
    return pictures_close(&set);
}

static void print_summary(char *summary, bool as_messages)
{
    if (!as_messages)
        fputs(summary, stdout);
    else
        for (const char *line = strtok(summary, "\n"); line; line = strtok(NULL, "\n"))
            report_note("%s", line);
}

int command_match(const options *opts)
{
    output_set outputs = {.opts = opts};
    output *table = output_set_open(&outputs, opts->output);
    output *picture = output_set_open(&outputs, opts->picture);
    if (outputs.failed)
        return output_set_close(&outputs, STATUS_FAILED);
    char summary[MAX_SUMMARY_CHARS] = "";
    const int status = output_set_close(&outputs, run(opts, table, picture, summary));
    if (status != STATUS_FAILED)
        print_summary(summary, output_set_has_standard(&outputs));
    return status;
}
