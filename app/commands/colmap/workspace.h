/* The folder that -o names. New files wait in a hidden folder inside it until all are complete. It reports its own
 * failures. */
#ifndef APP_COMMANDS_COLMAP_WORKSPACE_H
#define APP_COMMANDS_COLMAP_WORKSPACE_H

#include "app/commands/colmap/views.h"
#include "app/output/results_folder.h"

typedef struct workspace {
    const options *opts;
    bool holds_input;  /* its images folder holds the input, which stays as it is */
    pathname staged;   /* where keyframes are to be written */
    pathname spill;    /* where features may be kept meanwhile */
    pathname database; /* where the database is to be written */
} workspace;

/* Refuses to replace earlier results without --overwrite, and inputs at all. On failure there is nothing to close. */
bool workspace_open(workspace *space, const options *opts);

/* Gives the name that COLMAP is to know a photograph by. A portable file is copied. For any other, the caller is to
 * write a JPEG file into the staged folder, under the last part of that name. */
bool workspace_add_photograph(const workspace *space, const video_frame *frame, pathname *name);

/* By the status, the results are discarded (failed), moved to DIR.partial (a signal), or put in place. Unless they are
 * discarded, this prints the command that reconstructs them. Returns the status, or a failure of its own. */
int workspace_close(const workspace *space, const view_list *list, int status);

#endif
