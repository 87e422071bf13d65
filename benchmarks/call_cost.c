/* call-cost IMAGE.pgm: the median time of each call that call_cost.py also times, as a name and microseconds. */
#include "app/commands/bench/quantile.h"
#include "benchmarks/pgm.h"
#include "benchmarks/timing.h"
#include "video/clock.h"

#include <stdio.h>

enum { CALLS = 1000 };

typedef enum call { HOST_EXTRACT, DEVICE_EXTRACT, MATCH, TRACK, COPIED, CALL_COUNT } call;

typedef struct bench {
    siftcu_context *context;
    siftcu_image on_host, on_device;
    siftcu_extractor *to_host, *to_device;
    siftcu_matcher *matcher;
    siftcu_tracker *tracker;
    const siftcu_features *features;
    int kept_count;
} bench;

static void set_up(bench *self, picture photo)
{
    siftcu_extractor_params params = SIFTCU_EXTRACTOR_DEFAULTS;
    params.results = SIFTCU_MEMORY_DEVICE;
    check(siftcu_context_create(&self->context, NULL, &failure));
    check(siftcu_extractor_create(&self->to_host, self->context, NULL, &failure));
    check(siftcu_extractor_create(&self->to_device, self->context, &params, &failure));
    check(siftcu_matcher_create(&self->matcher, self->context, NULL, &failure));
    check(siftcu_tracker_create(&self->tracker, self->context, NULL, &failure));

    self->on_host = self->on_device = picture_image(photo);
    self->on_device.pixels = upload_picture(self->context, photo);
    self->on_device.memory = SIFTCU_MEMORY_DEVICE;
}

static siftcu_status make_call(bench *self, call kind)
{
    const siftcu_match *matches;
    const siftcu_tracked_frame *frame;
    const siftcu_kept *kept;
    switch (kind) {
    case HOST_EXTRACT:
        return siftcu_extract(self->to_host, &self->on_host, &self->features, &failure);
    case DEVICE_EXTRACT:
        return siftcu_extract(self->to_device, &self->on_device, &self->features, &failure);
    case MATCH:
        return siftcu_match_features(self->matcher, self->features, self->features, &matches, &failure);
    case COPIED: /* the first three are never released */
        check(siftcu_extract(self->to_host, &self->on_host, &self->features, &failure));
        check(siftcu_extractor_keep(self->to_host, &kept, &failure));
        siftcu_release(self->kept_count++ < 3 ? NULL : kept);
        return SIFTCU_OK;
    default:
        check(siftcu_tracker_submit(self->tracker, &self->on_device, &failure));
        return siftcu_tracker_receive(self->tracker, &frame, &failure);
    }
}

static double median_seconds(bench *self, call kind)
{
    double times[CALLS];
    for (int i = 0; i < CALLS; i++) {
        const double start = clock_seconds();
        check(make_call(self, kind));
        times[i] = clock_seconds() - start;
    }
    return bench_quantile(times, CALLS, 0.5);
}

int main(int argc, char **argv)
{
    static const char *const names[CALL_COUNT] = {"host", "device", "match", "track", "copied"};
    const picture photo = argc == 2 ? read_pgm(argv[1]) : (picture){0};
    if (!photo.pixels)
        errx(EXIT_FAILURE, "usage: call-cost IMAGE.pgm");
    static bench self;
    set_up(&self, photo);
    for (call kind = 0; kind < CALL_COUNT; kind++)
        printf("%s %.1f\n", names[kind], 1e6 * median_seconds(&self, kind));
    return EXIT_SUCCESS;
}
