#include "app/commands/track/export/footage.h"

#include "app/cli/report.h"
#include "app/output/guard.h"
#include "video/readers/camera_device.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DIGITS = 9 }; /* of a frame's number, which is an int to other programs */

/* The last number before the extension, or -1. */
static int number_in(const char *path)
{
    const char *name = basename(path), *end = strrchr(name, '.');
    if (!end)
        end = strchr(name, '\0');
    while (end > name && !isdigit((unsigned char)end[-1]))
        end--;
    const char *begin = end;
    while (begin > name && isdigit((unsigned char)begin[-1]))
        begin--;
    return begin < end && end - begin <= MAX_DIGITS ? (int)strtol(begin, NULL, 10) : -1;
}

static bool is_numbered_by_frame(const video_sequence *images)
{
    for (int i = 1; i < images->count; i++) {
        const int64_t frames = 1 + (images->numbered ? video_sequence_count_missing(images, i) : 0);
        if (video_sequence_step(images, i) != frames ||
            number_in(images->paths[i]) - number_in(images->paths[i - 1]) != frames)
            return false;
    }
    return images->count > 0 && number_in(images->paths[0]) >= 0;
}

/* A name such as /dev/stdin means another file to another program. */
static bool is_ordinary_file(const char *name)
{
    struct stat file;
    if (strcmp(name, "-") == 0 || strcmp(name, "demo") == 0 || video_is_camera(name))
        return false;
    return path_descriptor(name) < 0 && stat(name, &file) == 0 && S_ISREG(file.st_mode);
}

/* The file's own name stays, even if it is a link's, since a sequence is found by it. */
static bool set_path(footage *found, const char *path)
{
    pathname folder;
    if (realpath(path_beside(path, ".").text, folder.text))
        found->path = path_join(folder.text, basename(path));
    else if (errno == ENOMEM)
        return report_error("out of memory");
    return true;
}

static bool find_sequence(footage *found, const options *opts)
{
    video_sequence images;
    bool sound = guard_list_images(&images, opts->inputs[0], &opts->video);
    if (sound && is_numbered_by_frame(&images)) {
        found->first_number = number_in(images.paths[0]);
        sound = set_path(found, images.paths[0]);
    }
    video_sequence_free(&images);
    return sound;
}

bool footage_find(footage *found, const options *opts)
{
    const char *input = opts->inputs[0];
    *found = (footage){.first_number = 1};
    if (video_is_sequence(input, &opts->video))
        return find_sequence(found, opts);
    return !is_ordinary_file(input) || set_path(found, input);
}
