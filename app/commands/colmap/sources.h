/* The two sources of views. Each reads its input to the end or to a signal, and reports its own failures. */
#ifndef APP_COMMANDS_COLMAP_SOURCES_H
#define APP_COMMANDS_COLMAP_SOURCES_H

#include "app/commands/colmap/views.h"
#include "app/commands/colmap/workspace.h"
#include "app/pipeline/job.h"
#include "app/pipeline/pipeline.h"

/* Every image or page of a job that was opened for converting. They are also added to the workspace. */
bool views_from_photographs(view_list *list, job *work, const workspace *space);

/* The keyframes of a pipeline that was opened for display. They are also written into the folder, as JPEG files. */
bool views_from_video(view_list *list, pipeline *pipe, const char *folder);

#endif
