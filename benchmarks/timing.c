#include "benchmarks/timing.h"

#include "app/commands/bench/quantile.h"
#include "tests/support/scratch.h"
#include "video/clock.h"

void *upload_picture(siftcu_context *context, picture source)
{
    const size_t bytes = (size_t)source.width * source.height;
    void *copy;
    check(siftcu_alloc(context, SIFTCU_MEMORY_DEVICE, bytes, &copy, &failure));
    check(siftcu_copy(context, copy, source.pixels, bytes, &failure));
    return copy;
}

extraction_cost time_extraction(siftcu_context *context, picture source, int max_features, int runs)
{
    siftcu_extractor_params params = SIFTCU_EXTRACTOR_DEFAULTS;
    params.max_features = max_features;
    params.results = SIFTCU_MEMORY_DEVICE;
    siftcu_extractor *extractor;
    check(siftcu_extractor_create(&extractor, context, &params, &failure));
    void *pixels = upload_picture(context, source);
    siftcu_image image = picture_image(source);
    image.pixels = pixels;
    image.memory = SIFTCU_MEMORY_DEVICE;

    extraction_cost cost = {0};
    double *times = scratch_alloc(runs, sizeof *times);
    for (int run = 0; run < runs; run++) {
        const siftcu_features *features;
        const double start = clock_seconds();
        check(siftcu_extract(extractor, &image, &features, &failure));
        times[run] = 1e3 * (clock_seconds() - start);
        cost.features = features->count;
    }
    cost.ms = bench_quantile(times, runs, 0.5);
    cost.bytes = siftcu_extractor_device_bytes(extractor);
    siftcu_extractor_destroy(extractor);
    siftcu_free(context, SIFTCU_MEMORY_DEVICE, pixels);
    return cost;
}
