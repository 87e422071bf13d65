/* What a file's bytes show it to be. */
#ifndef APP_OUTPUT_FORMATS_H
#define APP_OUTPUT_FORMATS_H

#include <stdbool.h>

/* How the header of each of our arrays begins. NumPy puts spaces in, so an array that a user has saved differs. */
#define FORMAT_NPY_SIGNATURE "{'descr':[('frame','<i8'),('time','<f8'),('track','<i8'),"

/* How each script that we write for Blender or Nuke begins. */
#define FORMAT_SCRIPT_SIGNATURE "# Written by siftcu"

/* Whether the file is empty, is plain text but no script, or is what siftcu writes under a name with this ending. */
bool format_is_replaceable(const char *name);

/* Whether there is such a file, with the signature near its start. */
bool format_has_signature(const char *name, const char *signature);

#endif
