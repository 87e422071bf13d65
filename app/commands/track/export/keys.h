/* Positions, which come by frame, and go out as a curve for each track or corner. */
#ifndef APP_COMMANDS_TRACK_EXPORT_KEYS_H
#define APP_COMMANDS_TRACK_EXPORT_KEYS_H

#include <stdbool.h>
#include <stdint.h>

/* They take 240 MB, and about as much as text. */
#define KEYS_MAX 10000000
#define KEYS_MAX_FRAME 1000000000 /* either way; a year of video */

typedef enum key_corner { KEY_TOP_LEFT, KEY_TOP_RIGHT, KEY_BOTTOM_RIGHT, KEY_BOTTOM_LEFT, KEY_CORNERS } key_corner;

typedef struct key {
    int64_t id;        /* of the track or surface */
    key_corner corner; /* the first, for a track */
    int32_t frame;     /* in the other program, counted from 0 */
    float x, y;        /* pixels from the picture's top-left corner, which is half a pixel outside siftcu's origin */
} key;

/* Start from {0}. */
typedef struct key_list {
    key *keys;
    int count, capacity;
} key_list;

/* The keys of one track or corner, by frame. */
typedef struct curve {
    const key *begin, *end;
} curve;

/* Gives false at KEYS_MAX, or for want of memory. */
bool keys_add(key_list *list, key added);
void keys_sort(key_list *list);
void keys_free(key_list *list);

/* These step through a sorted list. Start from zeros; they give false past the last. */
bool keys_next_curve(const key_list *list, curve *current);
bool keys_next_surface(const key_list *list, curve corners[KEY_CORNERS]);

#endif
