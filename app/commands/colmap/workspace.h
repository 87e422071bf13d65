/* The folder that -o names. New files wait in a hidden folder inside it until all are complete. It reports its own
 * failures. */
#ifndef APP_COMMANDS_COLMAP_WORKSPACE_H
#define APP_COMMANDS_COLMAP_WORKSPACE_H

#include "app/commands/colmap/views.h"
#include "app/output/paths.h"

#include <inttypes.h>

#define KEYFRAME_NAME "frame-%06" PRId64 ".jpg"

typedef struct workspace {
    const options *opts;
    bool holds_input;  /* its images folder is the input, and stays as it is */
    pathname staged;   /* where keyframes are to be written */
    pathname shelf;    /* where features may be kept meanwhile */
    pathname database; /* where the database is to be written */
} workspace;

/* Refuses to replace earlier results without --overwrite, and inputs at all. On failure there is nothing to close. */
bool workspace_open(workspace *space, const options *opts);

/* Copies the views' files from the input folder. */
bool workspace_copy_photographs(const workspace *space, const view_list *list);

/* By the status, the results are discarded (failed), moved to DIR.partial (a signal), or put in place. Unless they are
 * discarded, this prints the command that reconstructs them. Returns the status, or a failure of its own. */
int workspace_close(const workspace *space, const view_list *list, int status);

#endif
