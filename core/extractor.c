#include "core/extractor.h"

#include "core/image.h"

#include <stdlib.h>

static siftcu_status check_params(const siftcu_extractor_params *params, siftcu_error *err)
{
    if (params->max_features < 0)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "max_features must be 0 or more, not %d", params->max_features);
    if (params->max_features > SIFTCU_MAX_FEATURES)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_LIMIT, "%d features is past the limit of %d", params->max_features,
                           SIFTCU_MAX_FEATURES);
    if (params->max_orientations < 1 || params->max_orientations > SIFTCU_MAX_ORIENTATIONS)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "max_orientations must be 1 to %d, not %d",
                           SIFTCU_MAX_ORIENTATIONS, params->max_orientations);
    if ((unsigned)params->upscale > SIFTCU_UPSCALE_PHOTO)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "%d is not a value of upscale", (int)params->upscale);
    if ((unsigned)params->descriptor > SIFTCU_DESCRIPTOR_CLASSIC)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "%d is not a kind of descriptor", (int)params->descriptor);
    if (!(params->contrast >= 0.0f && params->contrast <= 1.0f))
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "contrast must be 0 to 1, not %g", params->contrast);
    if (!(params->edge > 1.0f && params->edge <= 1e6f))
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "edge must be above 1 and at most 1e6, not %g", params->edge);
    return siftcu_check_memory(params->results, err);
}

siftcu_status siftcu_adopt_extractor_params(siftcu_extractor_params *params, const siftcu_extractor_params *given,
                                            siftcu_error *err)
{
    *params = (siftcu_extractor_params)SIFTCU_EXTRACTOR_DEFAULTS;
    SIFTCU_TRY(siftcu_adopt(params, given, "siftcu_extractor_params", err));
    return check_params(params, err);
}

siftcu_status siftcu_extractor_create(siftcu_extractor **out, siftcu_context *context,
                                      const siftcu_extractor_params *given, siftcu_error *err)
{
    SIFTCU_REQUIRE(out, err);
    *out = NULL;
    SIFTCU_REQUIRE(context, err);
    siftcu_extractor_params params;
    SIFTCU_TRY(siftcu_adopt_extractor_params(&params, given, err));
    SIFTCU_TRY(siftcu_calloc(out, 1, sizeof **out, err));
    (*out)->context = context;
    (*out)->params = params;
    (*out)->results = (siftcu_results){.context = context, .memory = params.results};
    return SIFTCU_OK;
}

static void destroy_slot(siftcu_extractor *extractor)
{
    if (extractor->slot)
        extractor->context->ops->slot_destroy(extractor->slot);
    extractor->slot = NULL;
    extractor->phase = SIFTCU_EXTRACTOR_IDLE;
}

void siftcu_extractor_destroy(siftcu_extractor *extractor)
{
    if (!extractor)
        return;
    destroy_slot(extractor);
    siftcu_results_uninit(&extractor->results);
    free(extractor->level_pixels);
    free(extractor);
}

static siftcu_status choose_destination(siftcu_extractor *extractor, siftcu_destination *features, siftcu_error *err)
{
    const siftcu_results_shape shape = {SIFTCU_KEYPOINTS, extractor->plan.capacity, true};
    return siftcu_results_prepare(&extractor->results, shape, features, err);
}

siftcu_status siftcu_extractor_build(siftcu_extractor *extractor, const siftcu_plan *plan, siftcu_frame *frame,
                                     siftcu_error *err)
{
    destroy_slot(extractor);
    extractor->plan = *plan;
    siftcu_context *context = extractor->context;
    siftcu_destination features;
    siftcu_status status = context->ops->slot_create(&extractor->slot, context, &extractor->plan, err);
    if (status == SIFTCU_OK)
        status = choose_destination(extractor, &features, err);
    if (status != SIFTCU_OK) {
        destroy_slot(extractor);
        return status;
    }
    *frame = extractor->slot->frame;
    frame->features = features.records;
    frame->descriptors = features.descriptors;
    return SIFTCU_OK;
}

siftcu_status siftcu_extractor_connect(siftcu_extractor *extractor, siftcu_consumer consumer, siftcu_error *err)
{
    const siftcu_status status = extractor->context->ops->slot_connect(extractor->slot, consumer, err);
    if (status != SIFTCU_OK)
        destroy_slot(extractor);
    return status;
}

siftcu_status siftcu_extractor_start(siftcu_extractor *extractor, const siftcu_image *image,
                                     siftcu_stage_arguments arguments, siftcu_error *err)
{
    extractor->phase = SIFTCU_EXTRACTOR_IDLE;
    siftcu_destination features;
    SIFTCU_TRY(choose_destination(extractor, &features, err));
    SIFTCU_TRY(extractor->context->ops->slot_submit(extractor->slot, image, features, arguments, err));
    extractor->phase = SIFTCU_EXTRACTOR_BUSY;
    return SIFTCU_OK;
}

static siftcu_status build_without_consumer(siftcu_extractor *extractor, const siftcu_image *image, siftcu_error *err)
{
    siftcu_plan plan;
    siftcu_make_plan(&plan, &extractor->params, image);
    siftcu_frame unread;
    SIFTCU_TRY(siftcu_extractor_build(extractor, &plan, &unread, err));
    return siftcu_extractor_connect(extractor, (siftcu_consumer){0}, err);
}

siftcu_status siftcu_extractor_submit(siftcu_extractor *extractor, const siftcu_image *given, siftcu_error *err)
{
    SIFTCU_REQUIRE(extractor, err);
    if (extractor->phase == SIFTCU_EXTRACTOR_BUSY)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "wait for the last image before submitting another");
    siftcu_image image, mask;
    SIFTCU_TRY(siftcu_adopt_image(&image, &mask, given, err));
    if (!extractor->slot || !siftcu_plan_fits(&extractor->plan, &image))
        SIFTCU_TRY(build_without_consumer(extractor, &image, err));
    return siftcu_extractor_start(extractor, &image, (siftcu_stage_arguments){{0}}, err);
}

siftcu_status siftcu_extractor_finish(siftcu_extractor *extractor, siftcu_error *err)
{
    if (extractor->phase != SIFTCU_EXTRACTOR_BUSY)
        return SIFTCU_OK;
    extractor->phase = SIFTCU_EXTRACTOR_IDLE;
    SIFTCU_TRY(extractor->context->ops->slot_wait(extractor->slot, err));
    extractor->phase = SIFTCU_EXTRACTOR_DONE;
    return SIFTCU_OK;
}

static siftcu_status check_result(const siftcu_extractor *extractor, siftcu_error *err)
{
    if (extractor->phase != SIFTCU_EXTRACTOR_DONE)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "there is no image to wait for, or to keep the results of");
    if (!extractor->params.max_features && extractor->slot->count == extractor->plan.capacity)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_LIMIT, "cannot keep all features: the limit for this image is %d",
                           extractor->plan.capacity);
    return SIFTCU_OK;
}

siftcu_status siftcu_extractor_wait(siftcu_extractor *extractor, const siftcu_features **features, siftcu_error *err)
{
    SIFTCU_REQUIRE(features, err);
    *features = NULL;
    SIFTCU_REQUIRE(extractor, err);
    SIFTCU_TRY(siftcu_extractor_finish(extractor, err));
    SIFTCU_TRY(check_result(extractor, err));
    extractor->features = (siftcu_features){
        .size = sizeof(siftcu_features),
        .memory = extractor->params.results,
        .count = extractor->slot->count,
        .keypoints = siftcu_results_arrays(&extractor->results).records,
        .descriptors = siftcu_results_arrays(&extractor->results).descriptors,
        .stage_ms = extractor->slot->stage_ms,
    };
    *features = &extractor->features;
    return SIFTCU_OK;
}

siftcu_status siftcu_extractor_keep(siftcu_extractor *extractor, const siftcu_kept **kept, siftcu_error *err)
{
    SIFTCU_REQUIRE(kept, err);
    *kept = NULL;
    SIFTCU_REQUIRE(extractor, err);
    SIFTCU_TRY(check_result(extractor, err));
    return siftcu_results_keep(&extractor->results, extractor->slot->count, kept, err);
}

siftcu_status siftcu_extract(siftcu_extractor *extractor, const siftcu_image *image, const siftcu_features **features,
                             siftcu_error *err)
{
    SIFTCU_REQUIRE(features, err);
    *features = NULL;
    SIFTCU_TRY(siftcu_extractor_submit(extractor, image, err));
    return siftcu_extractor_wait(extractor, features, err);
}

size_t siftcu_extractor_device_bytes(const siftcu_extractor *extractor)
{
    if (!extractor)
        return 0;
    return (extractor->slot ? extractor->slot->device_bytes : 0) + siftcu_results_device_bytes(&extractor->results);
}

int siftcu_extractor_count_levels(const siftcu_extractor *extractor)
{
    if (!extractor)
        return 0;
    return extractor->phase == SIFTCU_EXTRACTOR_DONE ? extractor->plan.octave_count * SIFTCU_LEVELS : 0;
}

siftcu_status siftcu_extractor_read_level(siftcu_extractor *extractor, int index, const siftcu_level **level,
                                          siftcu_error *err)
{
    SIFTCU_REQUIRE(level, err);
    *level = NULL;
    SIFTCU_REQUIRE(extractor, err);
    const int count = siftcu_extractor_count_levels(extractor);
    if (index < 0 || index >= count)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "there is no level %d: the last image has %d", index, count);
    const siftcu_octave octave = extractor->plan.octaves[index / SIFTCU_LEVELS];
    free(extractor->level_pixels);
    SIFTCU_TRY(siftcu_calloc(&extractor->level_pixels, (size_t)octave.width * octave.height, sizeof(float), err));
    SIFTCU_TRY(extractor->context->ops->slot_read_level(extractor->slot, index, extractor->level_pixels, err));
    const float sigma = octave.step * siftcu_gaussian_sigma((float)(index % SIFTCU_LEVELS + 1));
    extractor->level = (siftcu_level){octave.width, octave.height, octave.step, sigma, extractor->level_pixels};
    *level = &extractor->level;
    return SIFTCU_OK;
}
