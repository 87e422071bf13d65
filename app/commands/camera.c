/* siftcu camera: plays a camera, or lists cameras and their modes. */
#include "app/cli/printable.h"
#include "app/cli/report.h"
#include "app/commands/commands.h"
#include "video/readers/camera_device.h"

#include <stdio.h>
#include <string.h>

typedef struct listing {
    const video_camera_mode *wish;
    int cameras;
    bool failed;
} listing;

static bool differ_only_in_rate(const video_camera_mode *a, const video_camera_mode *b)
{
    return strcmp(a->format, b->format) == 0 && a->width == b->width && a->height == b->height;
}

/* A line for each format and size. */
static void print_modes(const video_camera *camera)
{
    for (int i = 0; i < camera->mode_count; i++) {
        const video_camera_mode *mode = &camera->modes[i];
        if (i == 0 || !differ_only_in_rate(mode, mode - 1))
            printf("  %-12s%5dx%-5d", mode->format, mode->width, mode->height);
        if (mode->fps > 0)
            printf(" %.4g", mode->fps);
        if (i == camera->mode_count - 1 || !differ_only_in_rate(mode, mode + 1))
            puts(mode->fps > 0 ? " fps" : "");
    }
}

static bool print_camera(const char *path, void *state)
{
    listing *list = state;
    video_camera camera;
    video_camera_mode chosen;
    siftcu_error err;
    list->cameras++;
    if (video_camera_query(&camera, path, &err)) {
        char heading[FILENAME_MAX + sizeof camera.name];
        snprintf(heading, sizeof heading, "%s: %s", path, camera.name);
        printable_clean(heading);
        puts(heading);
        print_modes(&camera);
        if (camera.mode_count > 0 && video_camera_choose_mode(&camera, list->wish, &chosen, &err))
            printf("  default: --format %s --size %dx%d --fps %.4g\n", chosen.format, chosen.width, chosen.height,
                   chosen.fps);
    } else {
        list->failed = !report_error("%s: %s", path, err.message);
    }
    video_camera_free(&camera);
    return true;
}

static int list_cameras(const options *opts)
{
    listing list = {.wish = &opts->video.mode};
    if (strcmp(opts->inputs[0], VIDEO_FIRST_CAMERA) == 0)
        video_visit_cameras(print_camera, &list);
    else
        print_camera(opts->inputs[0], &list);
    if (list.cameras == 0)
        puts("no camera is connected");
    return list.failed ? STATUS_FAILED : STATUS_DONE;
}

int command_camera(const options *opts)
{
    if (opts->list)
        return list_cameras(opts);
    options from_camera = *opts;
    from_camera.video.camera = true;
    return command_play(&from_camera);
}
