/* What the commands that fill a folder, -o DIR, have in common. Failures are reported. */
#ifndef APP_OUTPUT_RESULTS_FOLDER_H
#define APP_OUTPUT_RESULTS_FOLDER_H

#include "app/cli/options.h"
#include "app/output/paths.h"

#include <inttypes.h>

#define RESULTS_FRAME_NAME "frame-%06" PRId64 ".jpg"
#define RESULTS_FRAME_PATTERN "frame-[0-9][0-9][0-9][0-9][0-9]+([0-9]).jpg" /* for fnmatch(), with FNM_EXTMATCH */

/* Whether these names are free or, with `replacing`, belong to ordinary files that are no inputs. */
bool results_may_replace(const options *opts, char *const *names, int count, bool replacing);

/* Moves the staged results into `folder`, in place of earlier ones if `replacing`. */
typedef bool results_publisher(const void *results, const char *folder, bool replacing);

/* By the status, the results are discarded (failed), published in DIR.partial (a signal), or published in DIR. Returns
 * the status, or a failure of its own. */
int results_close(const options *opts, results_publisher *publish, const void *results, int status);

#endif
