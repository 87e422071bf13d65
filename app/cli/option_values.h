/* Strict readers of an option's value. Each reports a bad one, by the option's long name, and gives false. */
#ifndef APP_CLI_OPTION_VALUES_H
#define APP_CLI_OPTION_VALUES_H

#include "video/source.h"

#include <stdbool.h>

bool option_read_whole(const char *name, const char *text, int least, int most, int *value);

/* The same, or INT_MAX for "all". */
bool option_read_whole_or_all(const char *name, const char *text, int least, int most, int *value);

/* `least` itself is allowed only if `closed`. */
bool option_read_real(const char *name, const char *text, float least, bool closed, float most, float *value);

bool option_read_level(const char *name, const char *text, video_level *level);

/* Seconds, or [hh:]mm:ss, with any fraction. */
bool option_read_time(const char *name, const char *text, bool allows_zero, double *seconds);

/* Such as 30, 29.97 or 30000/1001. */
bool option_read_rate(const char *name, const char *text, double *rate);

/* WIDTHxHEIGHT. */
bool option_read_size(const char *name, const char *text, video_camera_mode *mode);

/* [FRAME:]X1,Y1,X2,Y2,X3,Y3,X4,Y4. */
bool option_read_region(const char *name, const char *text, int64_t *frame, float corners[8]);

/* `choices` reads "one|two|three". Gives the position of `text` among them. */
bool option_read_choice(const char *name, const char *text, const char *choices, int *position);

/* `extensions` reads ".one|.two", and letter case is ignored. The name may be NULL. */
bool option_has_extension(const char *name, const char *extensions);

#endif
