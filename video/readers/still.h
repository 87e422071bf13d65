/* TIFF, HEIC and AVIF, which libtiff and libheif read: FFmpeg misreads their tiles and pages. */
#ifndef VIDEO_READERS_STILL_H
#define VIDEO_READERS_STILL_H

#include "video/readers/reader.h"

#include <libavformat/avio.h>

/* A picture that can be decoded by itself, on any thread: a file, or a page of one. */
typedef struct video_still {
    const char *path;
    uint64_t page; /* where a TIFF has its directory */
    int64_t index; /* as a frame */
} video_still;

typedef struct video_decoded_still {
    AVFrame *frame;        /* the caller's to free, also after a failure */
    video_picture picture; /* all but its frame, number and times */
    bool flawed;           /* it was decoded, but `fault` says what was wrong */
    siftcu_error fault;
} video_decoded_still;

/* Takes a zeroed result. */
typedef bool video_still_decoder(const video_request *request, const video_still *still, video_decoded_still *out);

video_still_decoder video_decode_tiff, video_decode_heif;

/* Start from zeros, and free it whether or not the listing succeeds. */
typedef struct video_stills {
    video_still_decoder *decode;
    video_still *items;
    int count;
    video_damage unlisted; /* of frames that should follow the last */
    FILE *spool;           /* a copy of a pipe or a download, since the libraries seek */
    char spool_path[32];
} video_stills;

/* A TIFF's pages, or a HEIF's main image. `bytes` are those of `name`, and are not needed after the call. */
bool video_list_still(video_stills *stills, const char *name, AVIOContext *bytes, siftcu_error *err);

/* Thumbnails, masks and the lower levels of a pyramid are left out. */
bool video_list_tiff_pages(video_stills *pages, const char *path, siftcu_error *err);

bool video_list_files(video_stills *stills, const char *const *paths, int count, siftcu_error *err);
void video_stills_free(video_stills *stills);

/* A reader of what video_list_still() gives. */
video_reader *video_open_still(const video_request *request, const char *name, AVIOContext *bytes, siftcu_error *err);

#endif
