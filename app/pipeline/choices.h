/* The points and surfaces that the user has chosen to follow. Start from zeros, which is none. */
#ifndef APP_PIPELINE_CHOICES_H
#define APP_PIPELINE_CHOICES_H

#include "app/cli/options.h"

#include <stdio.h>

/* An id may be chosen in several frames, and starts afresh at each. */
typedef struct point_choice {
    int64_t frame, id;
    float x, y;
    int line; /* of the points file; 0 if it is not from there */
} point_choice;

/* Read the fields freely, but change them only through the calls below. */
typedef struct choices {
    point_choice *points; /* by frame, then by id */
    int point_count;
    point_choice *earliest; /* of each id, by id */
    int id_count;
    surface_choices surfaces;
} choices;

/* From --points, --region and --target. It reports a failure. Free the set whether or not this succeeds. */
bool choices_load(choices *set, const options *opts);
void choices_free(choices *set);

/* Those chosen in the frames from `first` to `last`. Gives how many. */
int choices_find_points(const choices *set, int64_t first, int64_t last, const point_choice **points);

/* The last frame, up to `limit`, in which a point or a region is chosen, or -1. */
int64_t choices_last_frame(const choices *set, int64_t limit);

/* The id's index in `earliest`, or -1. */
int choices_find_id(const choices *set, int64_t id);

/* NULL if the id is not in use. */
const surface_choice *choices_find_surface(const choices *set, int64_t id);

/* Whether it is a region, chosen in a frame from `first` to `last`. */
bool choices_is_region_in(const surface_choice *surface, int64_t first, int64_t last);

/* Whether so many positions, each an x and a y, all lie beyond the same edge of a picture. */
bool choices_are_outside(const float *positions, int count, int width, int height);

/* The same list without its regions. */
surface_choices choices_targets(const surface_choices *surfaces);

/* One above the highest in use, or 0. */
int64_t choices_next_point_id(const choices *set);
int64_t choices_next_surface_id(const choices *set);

/* Each replaces one of the same id: for a point, only in the same frame. A failure changes nothing. */
bool choices_add_point(choices *set, point_choice point, siftcu_error *err);
bool choices_add_surface(choices *set, surface_choice surface, siftcu_error *err);

/* A point goes from every frame. An id that is not in use is passed over. */
void choices_remove_point(choices *set, int64_t id);
void choices_remove_surface(choices *set, int64_t id);

/* As --points reads them. A failure shows in ferror(). */
void choices_write_points(const choices *set, FILE *file);

/* As arguments, "--region FRAME:X1,Y1,..." on a line for each. Targets are left out. A failure shows in ferror(). */
void choices_write_regions(const choices *set, FILE *file);

#endif
