/* The images in a folder. */
#ifndef VIDEO_READERS_FOLDER_H
#define VIDEO_READERS_FOLDER_H

#include "siftcu.h"

typedef struct video_folder {
    char **paths; /* in natural order: 2.png before 10.png, whatever the letter case */
    int count;
} video_folder;

/* Hidden files and subfolders are left out. A folder without images fails. Free it whether or not this succeeds. */
bool video_folder_list(video_folder *folder, const char *path, siftcu_error *err);
void video_folder_free(video_folder *folder);

#endif
