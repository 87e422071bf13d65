/* Each chosen point and region, how far it has been followed each way, and what was seen of it. An edit only moves
 * those limits: the logs' older sightings past them are never read. Failures are reported. */
#ifndef APP_COMMANDS_PLAY_EDITING_SUBJECTS_H
#define APP_COMMANDS_PLAY_EDITING_SUBJECTS_H

#include "app/pipeline/frame_log.h"
#include "app/pipeline/sightings.h"

/* For what has no place in a frame: a subject that has not been followed there, or a target that is not seen. Like a
 * point that has ended, it is neither marked nor saved. */
#define SIGHTING_NO_PLACE SIFTCU_SIGHTING_ENDED

typedef enum direction { FORWARDS, BACKWARDS, DIRECTIONS } direction;

/* A frame's ordinal in a direction is its index, negated for backwards. It rises as a tracker goes, so that one logic
 * serves for both. The same call turns an ordinal back into its frame. */
static inline int64_t ordinal_of(direction way, int64_t frame)
{
    return way == FORWARDS ? frame : -frame;
}

typedef enum subject_kind { SUBJECT_POINT, SUBJECT_SURFACE } subject_kind;

static inline const char *subject_noun(subject_kind kind)
{
    return kind == SUBJECT_POINT ? "point" : "surface";
}

typedef struct subject_key {
    subject_kind kind;
    int64_t id;
} subject_key;

/* In one direction, by ordinal. */
typedef struct subject_progress {
    int64_t first, reached; /* the log is right from the one to the other */
    int64_t origin;         /* the choice that a new tracker must start from, to get further */
    int64_t last_choice;    /* past which an end is final */
    bool held;              /* the direction's tracker is following it */
    bool ended;
    float place[8]; /* where it was last seen or chosen: x and y, of a point or of four corners */
} subject_progress;

typedef struct subject {
    subject_key key;
    subject_progress ways[DIRECTIONS];
} subject;

/* What one direction's tracker saw. */
typedef struct subject_log {
    frame_log frames;
    frame_buffer buffer;
    sightings lists; /* of the frame read last */
} subject_log;

/* Start from zeros. */
typedef struct subjects {
    subject *items; /* the points by id, and then the regions by id */
    int count, point_count;
    subject_log logs[DIRECTIONS];
} subjects;

/* The subjects that have yet to reach some ordinal. */
typedef struct backlog {
    bool any, any_held;
    int64_t origin, unheld_origin; /* the least, of all and of those that are not held; INT64_MAX if there is none */
} backlog;

/* Free the list whether or not this succeeds. */
bool subjects_init(subjects *list, const choices *set);
void subjects_free(subjects *list);

/* Adds the subject, or corrects it from this frame on. */
bool subjects_choose(subjects *list, subject_key key, int64_t frame, const float place[8]);
void subjects_remove(subjects *list, subject_key key);

backlog subjects_behind(const subjects *list, direction way, int64_t ordinal);

/* The direction's tracker has been given the subject's choice in this frame; or it has forgotten them all. */
void subjects_hold(subjects *list, direction way, subject_key key, int64_t frame, const float place[8]);
void subjects_release(subjects *list, direction way);

/* Gives up those that have yet to reach the ordinal. */
void subjects_end(subjects *list, direction way, int64_t ordinal);

/* Logs what the direction's tracker saw, of the subjects that had not reached the frame. */
bool subjects_record(subjects *list, direction way, const logged_frame *seen);

/* Fills *out with every subject, as one direction has it in a frame. One that is not seen has the place where it last
 * was, and one of which nothing is known has NO_PLACE. The index is -1 if that tracker has not had the frame. The lists
 * hold until the direction is next read or recorded. */
bool subjects_read(subjects *list, direction way, int64_t frame, logged_frame *out);

#endif
