/* The images that a name stands for: those of a folder, of a pattern such as frame_%04d.png, or of a wildcard. */
#ifndef VIDEO_READERS_SEQUENCE_H
#define VIDEO_READERS_SEQUENCE_H

#include "video/source.h"

typedef struct video_sequence {
    char **paths; /* in natural order: 2.png before 10.png, whatever the letter case */
    int count;
    bool numbered; /* by a pattern, so a number without a file is a missing image */
    int64_t step;  /* the least by which a file's number exceeds the last one's; 0 if they have none */
} video_sequence;

/* By its extension. */
bool video_is_image_name(const char *name);

/* Whether an input is to be listed. A file of that very name is not. `options` may be NULL, here and below. */
bool video_is_sequence(const char *name, const video_options *options);

/* Hidden files, subfolders and files that are not images are left out. It fails if that leaves none. Free the sequence
 * whether or not this succeeds. */
bool video_sequence_list(video_sequence *sequence, const char *name, const video_options *options, siftcu_error *err);
void video_sequence_free(video_sequence *sequence);

/* By how much a file's number exceeds the last one's. 0 unless their paths differ in one number alone. */
int64_t video_sequence_step(const video_sequence *sequence, int file);

/* How many files the numbers in the names say are missing just before this one. */
int64_t video_sequence_count_missing(const video_sequence *sequence, int file);

#endif
