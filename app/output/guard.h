/* No output may take the place of an input. */
#ifndef APP_OUTPUT_GUARD_H
#define APP_OUTPUT_GUARD_H

#include "app/options.h"

#include <sys/stat.h>

/* Fails, and says so, if one of the named files is an input, a mask or a target, or an image in a folder of them. */
bool guard_inputs(const options *opts, const char *const *names, const struct stat *files, int count);

#endif
