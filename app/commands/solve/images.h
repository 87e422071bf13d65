/* The frames of the data sets, which a second pass over the input saves. */
#ifndef APP_COMMANDS_SOLVE_IMAGES_H
#define APP_COMMANDS_SOLVE_IMAGES_H

#include "app/commands/solve/folder.h"
#include "app/commands/solve/timeline.h"
#include "app/pipeline/job.h"

/* Saves each frame that is marked as a view. It reports a failure. A signal that comes meanwhile makes it give false
 * without one. */
bool images_save(const solve_folder *folder, const timeline *line, const job *first_pass);

#endif
