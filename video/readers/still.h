/* Pictures that are each decoded by themselves, on any thread: a sequence's files, a TIFF's pages, a HEIC or an AVIF,
 * and the demo's frames. */
#ifndef VIDEO_READERS_STILL_H
#define VIDEO_READERS_STILL_H

#include "video/demux/container.h"
#include "video/readers/reader.h"
#include "video/readers/sequence.h"

typedef struct video_still {
    const char *path;
    uint64_t page; /* where a TIFF has its directory */
    int64_t index; /* as a frame */
} video_still;

/* Takes a zeroed picture and fault. A fault that comes with a success is the picture's flaw. */
typedef bool video_still_decoder(const video_still *still, video_picture *picture, siftcu_error *fault);

video_still_decoder video_decode_tiff, video_decode_heif;

typedef struct video_stills {
    video_still_decoder *decode;
    video_still *items;
    int count;
    double fps;
    video_damage unlisted; /* of frames that should follow the last */
    video_sequence files;  /* none, unless each still has its own */
    FILE *spool;           /* a copy of a pipe or a download, since the libraries seek */
    char spool_path[32];
} video_stills;

/* Those of a container that FFmpeg is not to read, which is not needed after the call, or with NULL those of the
 * request's input. Free them whether or not this succeeds. */
bool video_list_stills(video_stills *stills, const video_request *request, video_container *container,
                       siftcu_error *err);
void video_stills_free(video_stills *stills);

/* For such a listing. Thumbnails, masks and the lower levels of a pyramid are no pages. */
bool video_list_tiff_pages(video_stills *pages, const char *path, siftcu_error *err);
bool video_stills_add(video_stills *stills, video_still still, siftcu_error *err);

/* A reader of what video_list_stills() gives. */
bool video_open_stills(video_reader **out, const video_request *request, video_container *container, siftcu_error *err);

#endif
