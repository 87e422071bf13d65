/* What `solve` says of its results. */
#ifndef APP_COMMANDS_SOLVE_SUMMARY_H
#define APP_COMMANDS_SOLVE_SUMMARY_H

#include "app/commands/solve/formats.h"

void summary_print_shot(const options *opts, const shot_content *content);

/* What concerns the whole input, after the shots. */
void summary_print_totals(const timeline *line, const footage *found, int shots, double seconds);

#endif
