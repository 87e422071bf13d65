/* No output takes the place of an input, or by a slip of a file that cannot be made again. */
#ifndef APP_OUTPUT_GUARD_H
#define APP_OUTPUT_GUARD_H

#include "app/cli/options.h"
#include "video/readers/sequence.h"

#include <sys/stat.h>

/* Fails, and says so, if one of the named files is an input, a mask, a target, the points file or the calibration, or
 * an image in a sequence of them. */
bool guard_inputs(const options *opts, const char *const *names, const struct stat *files, int count);

/* Fails, and says so, if the file is read-only or, without --overwrite, is neither plain text nor siftcu's own. */
bool guard_contents(const options *opts, const char *name);

/* As video_sequence_list(), but a missing or unreadable folder has none. Fails, and says so, only without memory. */
bool guard_list_images(video_sequence *images, const char *name, const video_options *video);

#endif
