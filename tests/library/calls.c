#include "tests/library/calls.h"

siftcu_extractor_params extraction(int max_features, bool upscale)
{
    siftcu_extractor_params params = SIFTCU_EXTRACTOR_DEFAULTS;
    params.max_features = max_features;
    params.upscale = upscale ? SIFTCU_UPSCALE_ON : SIFTCU_UPSCALE_OFF;
    return params;
}

static void end_context(void *context)
{
    siftcu_context_destroy(context);
}

siftcu_context *new_cpu_context(int threads)
{
    const siftcu_context_params params = {sizeof params, SIFTCU_BACKEND_CPU, 0, threads};
    siftcu_context *context;
    require_ok(siftcu_context_create(&context, &params, &err));
    scratch_defer(end_context, context);
    return context;
}

static void end_extractor(void *extractor)
{
    siftcu_extractor_destroy(extractor);
}

siftcu_extractor *new_extractor(siftcu_context *context, siftcu_extractor_params params)
{
    siftcu_extractor *extractor;
    require_ok(siftcu_extractor_create(&extractor, context, &params, &err));
    scratch_defer(end_extractor, extractor);
    return extractor;
}

static void end_matcher(void *matcher)
{
    siftcu_matcher_destroy(matcher);
}

siftcu_matcher *new_matcher(siftcu_context *context, siftcu_matcher_params params)
{
    siftcu_matcher *matcher;
    require_ok(siftcu_matcher_create(&matcher, context, &params, &err));
    scratch_defer(end_matcher, matcher);
    return matcher;
}

static void end_fitter(void *fitter)
{
    siftcu_fitter_destroy(fitter);
}

siftcu_fitter *new_fitter(siftcu_memory results)
{
    siftcu_fitter_params params = SIFTCU_FITTER_DEFAULTS;
    params.results = results;
    siftcu_fitter *fitter;
    require_ok(siftcu_fitter_create(&fitter, test_context(), &params, &err));
    scratch_defer(end_fitter, fitter);
    return fitter;
}

static void end_tracker(void *tracker)
{
    siftcu_tracker_destroy(tracker);
}

siftcu_tracker *new_tracker_with(siftcu_context *context, siftcu_tracker_params params)
{
    siftcu_tracker *tracker;
    require_ok(siftcu_tracker_create(&tracker, context, &params, &err));
    scratch_defer(end_tracker, tracker);
    return tracker;
}

siftcu_tracker *new_tracker(siftcu_context *context, siftcu_extractor_params params, int frames_in_flight)
{
    siftcu_tracker_params tracking = SIFTCU_TRACKER_DEFAULTS;
    tracking.extraction = &params;
    tracking.frames_in_flight = frames_in_flight;
    return new_tracker_with(context, tracking);
}

typedef struct placement {
    siftcu_context *context;
    siftcu_memory memory;
    void *pointer;
} placement;

static void end_placement(void *argument)
{
    const placement *placed = argument;
    siftcu_free(placed->context, placed->memory, placed->pointer);
}

void *place_bytes(const void *bytes, size_t count, siftcu_memory memory)
{
    placement *placed = scratch_alloc(1, sizeof *placed);
    *placed = (placement){test_context(), memory, NULL};
    require_ok(siftcu_alloc(placed->context, memory, count, &placed->pointer, &err));
    scratch_defer(end_placement, placed);
    require_ok(siftcu_copy(placed->context, placed->pointer, bytes, count, &err));
    return placed->pointer;
}

siftcu_image place_picture(picture source, siftcu_memory memory)
{
    siftcu_image image = picture_image(source);
    image.pixels = place_bytes(source.pixels, (size_t)source.width * source.height, memory);
    image.memory = memory;
    return image;
}

siftcu_image masked(picture source, siftcu_image mask)
{
    siftcu_image image = picture_image(source), *kept = scratch_alloc(1, sizeof *kept);
    *kept = mask;
    image.mask = kept;
    return image;
}

/* Host memory is read directly, which shows that it is host memory. */
void *fetch_bytes(const void *bytes, size_t count, siftcu_memory memory)
{
    void *copy = scratch_alloc(count, 1);
    require_ok(siftcu_copy(memory == SIFTCU_MEMORY_HOST ? cpu_context() : test_context(), copy, bytes, count, &err));
    return copy;
}

siftcu_features keep_features(const siftcu_features *features)
{
    const size_t count = features->count;
    siftcu_features kept = SIFTCU_FEATURES_DEFAULTS;
    kept.count = features->count;
    kept.keypoints = fetch_bytes(features->keypoints, count * sizeof *kept.keypoints, features->memory);
    kept.descriptors = fetch_bytes(features->descriptors, count * SIFTCU_DESCRIPTOR_BYTES, features->memory);
    kept.stage_ms = fetch_bytes(features->stage_ms, SIFTCU_STAGE_COUNT * sizeof(float), SIFTCU_MEMORY_HOST);
    return kept;
}

siftcu_features extract_image(siftcu_extractor *extractor, siftcu_image image)
{
    const siftcu_features *features;
    require_ok(siftcu_extract(extractor, &image, &features, &err));
    return keep_features(features);
}

siftcu_features extract_picture(siftcu_extractor *extractor, picture source)
{
    return extract_image(extractor, picture_image(source));
}

siftcu_features extract_once(siftcu_extractor_params params, picture source)
{
    return extract_picture(new_extractor(test_context(), params), source);
}

siftcu_level read_level(siftcu_extractor *extractor, int index)
{
    const siftcu_level *level;
    require_ok(siftcu_extractor_read_level(extractor, index, &level, &err));
    siftcu_level kept = *level;
    kept.pixels = fetch_bytes(level->pixels, sizeof(float) * level->width * level->height, SIFTCU_MEMORY_HOST);
    return kept;
}

siftcu_tracked_frame receive_frame(siftcu_tracker *tracker)
{
    const siftcu_tracked_frame *frame;
    require_ok(siftcu_tracker_receive(tracker, &frame, &err));
    siftcu_tracked_frame kept = *frame;
    kept.points = fetch_bytes(frame->points, frame->count * sizeof *frame->points, frame->memory);
    kept.errors = fetch_bytes(frame->errors, frame->count * sizeof *frame->errors, frame->memory);
    if (frame->descriptors)
        kept.descriptors =
            fetch_bytes(frame->descriptors, (size_t)frame->count * SIFTCU_DESCRIPTOR_BYTES, frame->memory);
    kept.chosen = fetch_bytes(frame->chosen, frame->chosen_count * sizeof *frame->chosen, SIFTCU_MEMORY_HOST);
    kept.surfaces = fetch_bytes(frame->surfaces, frame->surface_count * sizeof *frame->surfaces, SIFTCU_MEMORY_HOST);
    kept.stage_ms = fetch_bytes(frame->stage_ms, SIFTCU_STAGE_COUNT * sizeof(float), SIFTCU_MEMORY_HOST);
    return kept;
}

void submit_frame(siftcu_tracker *tracker, siftcu_image image)
{
    require_ok(siftcu_tracker_submit(tracker, &image, &err));
}

siftcu_tracked_frame track_picture(siftcu_tracker *tracker, picture source)
{
    submit_frame(tracker, picture_image(source));
    return receive_frame(tracker);
}

const siftcu_match *match_once(siftcu_features queries, siftcu_features candidates)
{
    siftcu_matcher *matcher = new_matcher(test_context(), (siftcu_matcher_params)SIFTCU_MATCHER_DEFAULTS);
    const siftcu_match *matches;
    require_ok(siftcu_match_features(matcher, &queries, &candidates, &matches, &err));
    return matches;
}

/* The index of the first feature that differs, or the lesser count. */
static int first_difference(siftcu_features a, siftcu_features b)
{
    int i = 0;
    while (i < a.count && i < b.count &&
           !memcmp((const char *)&a.keypoints[i], (const char *)&b.keypoints[i], sizeof *a.keypoints) &&
           !memcmp(descriptor_of(a, i), descriptor_of(b, i), SIFTCU_DESCRIPTOR_BYTES))
        i++;
    return i;
}

bool same_features(siftcu_features a, siftcu_features b)
{
    return a.count == b.count && first_difference(a, b) == a.count;
}

void require_same_features(siftcu_features got, siftcu_features wanted, const char *what)
{
    require(wanted.count > 0, "%s: there are no features to compare", what);
    require(same_features(got, wanted), "%s: the bytes differ from feature %d; %s", what, first_difference(got, wanted),
            compare_features(wanted, got).text);
}

void require_close_features(siftcu_features got, siftcu_features wanted, const char *what)
{
    const agreement a = compare_features(wanted, got);
    require(a.found >= 0.9f && a.aligned >= 0.9f && a.offset < 0.05f && a.angle_error < 0.02f &&
                a.scale_error < 0.02f && a.response_error < 0.03f && a.cosine >= 0.995f &&
                (float)got.count <= 1.1f * (float)wanted.count,
            "%s: %s", what, a.text);
}

void require_sound_features(siftcu_features features, picture source)
{
    for (int i = 0; i < features.count; i++) {
        const siftcu_keypoint k = features.keypoints[i];
        const bool inside =
            k.x >= 0.0f && k.x <= (float)(source.width - 1) && k.y >= 0.0f && k.y <= (float)(source.height - 1);
        require(inside && k.scale > 0.5f && isfinite(k.scale) && fabsf(k.angle) <= 3.1416f && k.response > 0.0f &&
                    isfinite(k.response),
                "%dx%d, feature %d of %d: at (%g, %g), scale %g, angle %g, response %g", source.width, source.height, i,
                features.count, k.x, k.y, k.scale, k.angle, k.response);

        const uint8_t *bytes = descriptor_of(features, i);
        int squares = 0, least = UINT8_MAX, most = 0;
        for (int j = 0; j < SIFTCU_DESCRIPTOR_BYTES; j++) {
            squares += bytes[j] * bytes[j];
            least = siftcu_min(least, bytes[j]);
            most = siftcu_max(most, bytes[j]);
        }
        require(least < most && (fabs(sqrt(squares) - 512.0) < 4.0 || most == UINT8_MAX),
                "%dx%d, descriptor %d of %d, at (%g, %g): length %g, bytes %d to %d", source.width, source.height, i,
                features.count, k.x, k.y, sqrt(squares), least, most);
    }
}
