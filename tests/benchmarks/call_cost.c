/* call-cost IMAGE.pgm: the median time of each call that call_cost.py also times, as a name and microseconds. */
#include "tests/benchmarks/pgm.h"

#include "app/bench/quantile.h"
#include "siftcu.h"
#include "video/clock.h"

#include <stdio.h>
#include <stdlib.h>

enum { CALLS = 1000 };

typedef enum call { HOST_EXTRACT, DEVICE_EXTRACT, MATCH, TRACK, CALL_COUNT } call;

typedef struct bench {
    siftcu_context *context;
    siftcu_image on_host, on_device;
    siftcu_extractor *to_host, *to_device;
    siftcu_matcher *matcher;
    siftcu_tracker *tracker;
    const siftcu_features *features;
    siftcu_error err;
} bench;

static bool set_up(bench *self, const siftcu_image *image)
{
    siftcu_extractor_params params = SIFTCU_EXTRACTOR_DEFAULTS;
    params.results = SIFTCU_MEMORY_DEVICE;
    const size_t bytes = (size_t)image->width * image->height;
    siftcu_error *err = &self->err;
    void *pixels = NULL;
    const bool failed = siftcu_context_create(&self->context, NULL, err) ||
                        siftcu_extractor_create(&self->to_host, self->context, NULL, err) ||
                        siftcu_extractor_create(&self->to_device, self->context, &params, err) ||
                        siftcu_matcher_create(&self->matcher, self->context, NULL, err) ||
                        siftcu_tracker_create(&self->tracker, self->context, NULL, err) ||
                        siftcu_alloc(self->context, SIFTCU_MEMORY_DEVICE, bytes, &pixels, err) ||
                        siftcu_copy(self->context, pixels, image->pixels, bytes, err);
    self->on_host = self->on_device = *image;
    self->on_device.pixels = pixels;
    self->on_device.memory = SIFTCU_MEMORY_DEVICE;
    return !failed;
}

static bool make_call(bench *self, call kind)
{
    const siftcu_match *matches;
    const siftcu_tracked_frame *frame;
    siftcu_error *err = &self->err;
    switch (kind) {
    case HOST_EXTRACT:
        return !siftcu_extract(self->to_host, &self->on_host, &self->features, err);
    case DEVICE_EXTRACT:
        return !siftcu_extract(self->to_device, &self->on_device, &self->features, err);
    case MATCH:
        return !siftcu_match_features(self->matcher, self->features, self->features, &matches, err);
    default:
        return !siftcu_tracker_submit(self->tracker, &self->on_device, err) &&
               !siftcu_tracker_receive(self->tracker, &frame, err);
    }
}

static bool time_call(bench *self, call kind)
{
    static const char *const names[] = {"host", "device", "match", "track"};
    double times[CALLS];
    for (int i = 0; i < CALLS; i++) {
        const double start = clock_seconds();
        if (!make_call(self, kind))
            return false;
        times[i] = clock_seconds() - start;
    }
    printf("%s %.1f\n", names[kind], 1e6 * bench_quantile(times, CALLS, 0.5));
    return true;
}

int main(int argc, char **argv)
{
    const picture photo = argc == 2 ? read_pgm(argv[1]) : (picture){0};
    if (!photo.pixels) {
        fprintf(stderr, "usage: call-cost IMAGE.pgm\n");
        return 2;
    }
    const siftcu_image image = picture_image(photo);
    static bench self;
    bool done = set_up(&self, &image);
    for (call kind = 0; done && kind < CALL_COUNT; kind++)
        done = time_call(&self, kind);
    if (!done)
        fprintf(stderr, "%s\n", self.err.message);
    return !done;
}
