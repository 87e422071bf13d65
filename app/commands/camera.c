/* siftcu camera: plays a camera, or lists cameras and their modes. */
#include "app/cli/printable.h"
#include "app/cli/report.h"
#include "app/commands/commands.h"
#include "video/readers/camera_device.h"

#include <stdio.h>

typedef struct listing {
    const video_camera_mode *wish;
    int cameras;
    bool failed;
} listing;

static bool differ_only_in_rate(const video_camera_offer *a, const video_camera_offer *b)
{
    return a->format == b->format && a->size.width == b->size.width && a->size.height == b->size.height;
}

static void print_size(const video_camera_offer *offer)
{
    printf("  %-12s", offer->format->name);
    if (offer->size.width > 0)
        printf("%5dx%-5d", offer->size.width, offer->size.height);
}

static void print_rate(const video_camera_offer *offer)
{
    if (offer->fastest > 0)
        printf(" %.4g to %.4g", offer->slowest, offer->fastest);
    else if (offer->fps > 0)
        printf(" %.4g", offer->fps);
}

static void print_range_of_sizes(const video_camera_offer *offer)
{
    printf("  %-12s any size from %dx%d to %dx%d, in steps of %dx%d\n", offer->format->name, offer->smallest.width,
           offer->smallest.height, offer->largest.width, offer->largest.height, offer->step.width, offer->step.height);
}

/* A line for each format and size. */
static void print_offers(const video_camera *camera)
{
    for (int i = 0; i < camera->offer_count; i++) {
        const video_camera_offer *offer = &camera->offers[i];
        const bool is_last = i == camera->offer_count - 1;
        if (i == 0 || !differ_only_in_rate(offer, offer - 1))
            print_size(offer);
        print_rate(offer);
        if (is_last || !differ_only_in_rate(offer, offer + 1))
            puts(offer->fps > 0 ? " fps" : "");
        if (offer->step.width > 0 && (is_last || offer->format != offer[1].format))
            print_range_of_sizes(offer);
    }
}

static void print_default(const video_camera_offer *offer)
{
    printf("  default: --format %s", offer->format->name);
    if (offer->size.width > 0)
        printf(" --size %dx%d", offer->size.width, offer->size.height);
    if (offer->fps > 0)
        printf(" --fps %.4g", offer->fps);
    putchar('\n');
}

static void print_heading(const char *path, const video_camera *camera)
{
    static const char *const remarks[] = {
        [VIDEO_CAMERA_COLOUR] = "",
        [VIDEO_CAMERA_SUSPECT] = " (perhaps infrared)",
        [VIDEO_CAMERA_GREY] = " (grey or infrared)",
        [VIDEO_CAMERA_RAW] = " (a raw sensor)",
        [VIDEO_CAMERA_UNUSABLE] = " (no format that siftcu reads)",
    };
    char heading[FILENAME_MAX + sizeof camera->name];
    snprintf(heading, sizeof heading, "%s: %s", path, camera->name);
    printable_clean(heading);
    printf("%s%s\n", heading, remarks[camera->kind]);
}

static bool print_camera(const char *path, void *state)
{
    listing *list = state;
    video_camera camera;
    siftcu_error err;
    list->cameras++;
    if (video_camera_query(&camera, path, list->wish, &err))
        print_heading(path, &camera);
    else
        list->failed = !report_error("%s: %s", path, err.message);
    /* A laptop may have dozens of raw nodes. */
    if (camera.kind < VIDEO_CAMERA_RAW) {
        print_offers(&camera);
        const video_camera_offer *chosen = video_camera_choose(&camera, list->wish, &err);
        if (chosen)
            print_default(chosen);
    }
    video_camera_free(&camera);
    return true;
}

static int list_cameras(const options *opts)
{
    listing list = {.wish = &opts->video.mode};
    video_visit_cameras(opts->inputs[0], print_camera, &list);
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
