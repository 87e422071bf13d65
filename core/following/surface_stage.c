#include "core/following/surface_stage.h"

#include "core/extractor.h"
#include "core/image.h"
#include "core/tracking/layout.h"
#include "core/tracking/stage.h"

enum { FITTING_ROUNDS = 3 };

/* In pixels of a frame. A keypoint is the less precise for being seen at another scale, and from another side. */
static const float match_threshold = 4.0f;

static const float farthest_corner = 4.0f * SIFTCU_MAX_SIDE; /* floats are too coarse beyond it */

static void free_entry(const siftcu_surface_stage *stage, const siftcu_surface_entry *entry)
{
    siftcu_free(stage->context, SIFTCU_MEMORY_DEVICE, entry->arena.memory);
}

void siftcu_surface_stage_uninit(siftcu_surface_stage *stage)
{
    for (int i = 0; i < stage->count; i++)
        free_entry(stage, &stage->entries[i]);
    if (stage->search)
        stage->context->ops->search_destroy(stage->search);
    if (stage->followed)
        stage->context->ops->event_destroy(stage->followed);
}

size_t siftcu_surface_stage_device_bytes(const siftcu_surface_stage *stage)
{
    size_t bytes = stage->search ? stage->context->ops->search_device_bytes(stage->search) : 0;
    for (int i = 0; i < stage->count; i++)
        bytes += stage->entries[i].arena.bytes;
    return bytes;
}

/* Where the id is in the list, or would be. */
static int place_of(const siftcu_surface_stage *stage, int64_t id)
{
    int place = 0;
    while (place < stage->count && stage->entries[place].id < id)
        place++;
    return place;
}

static bool has_id(const siftcu_surface_stage *stage, int64_t id)
{
    const int place = place_of(stage, id);
    return place < stage->count && stage->entries[place].id == id;
}

void siftcu_surface_stage_remove(siftcu_surface_stage *stage, int64_t id)
{
    if (!has_id(stage, id))
        return;
    const int place = place_of(stage, id);
    free_entry(stage, &stage->entries[place]);
    memmove(&stage->entries[place], &stage->entries[place + 1], (--stage->count - place) * sizeof *stage->entries);
}

/* Takes the entry into the list if it was made whole, and otherwise frees it. */
static siftcu_status adopt_entry(siftcu_surface_stage *stage, const siftcu_surface_entry *entry, siftcu_status made)
{
    if (made != SIFTCU_OK) {
        free_entry(stage, entry);
        return made;
    }
    siftcu_surface_stage_remove(stage, entry->id);
    const int place = place_of(stage, entry->id);
    memmove(&stage->entries[place + 1], &stage->entries[place], (stage->count++ - place) * sizeof *stage->entries);
    stage->entries[place] = *entry;
    return SIFTCU_OK;
}

static siftcu_status prepare_to_match(siftcu_surface_stage *stage, siftcu_error *err)
{
    siftcu_context *context = stage->context;
    if (!stage->followed)
        SIFTCU_TRY(context->ops->event_create(&stage->followed, context, err));
    if (stage->search)
        return SIFTCU_OK;
    siftcu_matcher_params matching = SIFTCU_MATCHER_DEFAULTS;
    matching.ratio = stage->ratio;
    siftcu_search *search = NULL;
    const siftcu_status status = context->ops->search_create(&search, context, &matching, SIFTCU_SURFACE_FEATURES, err);
    if (status == SIFTCU_OK)
        stage->search = search;
    else if (search)
        context->ops->search_destroy(search);
    return status;
}

static void carve(siftcu_surface_entry *entry, const siftcu_surface_state *state)
{
    siftcu_arena *arena = &entry->arena;
    siftcu_surface_data *data = &entry->data;
    entry->data_on_device = siftcu_carve(arena, 1, sizeof *entry->data_on_device);
    data->state = siftcu_carve(arena, 1, sizeof *data->state);
    data->tiles = siftcu_carve(arena, SIFTCU_MAX_TILES, sizeof *data->tiles);
    data->poses = siftcu_carve(arena, SIFTCU_POSES, sizeof *data->poses);
    siftcu_carve_registration(&data->registration, arena, SIFTCU_SURFACE_FEATURES, SIFTCU_SURFACE_SAMPLES,
                              match_threshold);
    const siftcu_centre centre = {state->centre.x, state->centre.y, 4.0 / (state->width + state->height)};
    data->registration.fitting.centring = (siftcu_centring){centre, centre};
}

/* The entry is to be freed even after a failure. */
static siftcu_status create_entry(siftcu_surface_entry *entry, siftcu_surface_stage *stage,
                                  const siftcu_surface_state *state, siftcu_error *err)
{
    *entry = (siftcu_surface_entry){.id = state->id};
    if (stage->count == SIFTCU_MAX_SURFACES && !has_id(stage, state->id))
        return SIFTCU_FAIL(err, SIFTCU_ERROR_LIMIT, "there are too many surfaces: the limit is %d",
                           SIFTCU_MAX_SURFACES);
    SIFTCU_TRY(prepare_to_match(stage, err));
    carve(entry, state);
    SIFTCU_TRY(siftcu_allocate_arena(stage->context, &entry->arena, err));
    carve(entry, state);
    SIFTCU_TRY(siftcu_copy(stage->context, entry->data_on_device, &entry->data, sizeof entry->data, err));
    return siftcu_copy(stage->context, entry->data.state, state, sizeof *state, err);
}

static siftcu_point side_of(const float corners[8], int side)
{
    const float *from = corners + 2L * (side % 4), *to = corners + 2L * ((side + 1) % 4);
    return (siftcu_point){to[0] - from[0], to[1] - from[1]};
}

static float mean_length(siftcu_point a, siftcu_point b)
{
    return 0.5f * (hypotf(a.x, a.y) + hypotf(b.x, b.y));
}

/* Gives the state its corners, and all that follows from them. */
static siftcu_status outline_surface(siftcu_surface_state *state, const float corners[8], siftcu_error *err)
{
    SIFTCU_REQUIRE(corners, err);
    for (int i = 0; i < 8; i++)
        if (!(fabsf(corners[i]) <= farthest_corner))
            return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "a region's corner cannot lie at %g", corners[i]);
    memcpy(state->corners, corners, sizeof state->corners);
    for (int i = 0; i < 4; i++) {
        const siftcu_point in = side_of(corners, i), out = side_of(corners, i + 1);
        const float area = in.x * out.y - in.y * out.x;
        state->handedness += 0.25f * (float)((area >= 1.0f) - (area <= -1.0f));
        state->centre.x += 0.25f * state->corners[i].x;
        state->centre.y += 0.25f * state->corners[i].y;
    }
    if (fabsf(state->handedness) < 1.0f)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "a region's corners must go in turn round a convex shape");
    state->width = mean_length(side_of(corners, 0), side_of(corners, 2));
    state->height = mean_length(side_of(corners, 1), side_of(corners, 3));
    return SIFTCU_OK;
}

siftcu_status siftcu_surface_stage_add_region(siftcu_surface_stage *stage, int64_t id, const float corners[8],
                                              siftcu_error *err)
{
    siftcu_surface_state state = {.id = id};
    SIFTCU_TRY(outline_surface(&state, corners, err));
    siftcu_surface_entry entry;
    return adopt_entry(stage, &entry, create_entry(&entry, stage, &state, err));
}

static void queue_learning(siftcu_stage_queue *queue, void *job)
{
    queue->run_steps(queue, SIFTCU_LIST_LEARNING, job);
}

/* Runs the learning steps on a target's picture. `pattern` is device memory for one. */
static siftcu_status learn_picture(const siftcu_surface_entry *entry, siftcu_extractor *extractor,
                                   const siftcu_image *picture, void *pattern, siftcu_error *err)
{
    SIFTCU_TRY(siftcu_upload_sample_pattern(extractor->context, pattern, err));
    siftcu_plan plan;
    siftcu_make_plan(&plan, &extractor->params, picture);
    siftcu_surfaces_job job = {.count = 1, .surfaces = {entry->data_on_device}};
    SIFTCU_TRY(siftcu_extractor_build(extractor, &plan, &job.frame, err));
    job.source = (siftcu_patch_source){job.frame.levels,     pattern,          plan.width, plan.height,
                                       plan.octaves[0].step, plan.octave_count};
    SIFTCU_TRY(siftcu_extractor_connect(extractor, (siftcu_consumer){queue_learning, &job}, err));
    SIFTCU_TRY(siftcu_extractor_start(extractor, picture, (siftcu_stage_arguments){{0}}, err));
    SIFTCU_TRY(siftcu_extractor_finish(extractor, err));
    const int count = extractor->slot->count, needed = SIFTCU_MIN_REDUNDANCY * SIFTCU_HOMOGRAPHY_SAMPLE;
    if (count < needed)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "the target has too little detail: %d features, and it needs %d",
                           count, needed);
    return SIFTCU_OK;
}

static siftcu_status learn_target(const siftcu_surface_entry *entry, siftcu_context *context,
                                  const siftcu_image *picture, const siftcu_extractor_params *frames, siftcu_error *err)
{
    siftcu_extractor_params params = SIFTCU_EXTRACTOR_DEFAULTS;
    params.max_features = SIFTCU_SURFACE_FEATURES;
    params.descriptor = frames->descriptor;
    params.contrast = frames->contrast;
    params.edge = frames->edge;
    params.results = SIFTCU_MEMORY_DEVICE;
    siftcu_extractor *extractor;
    SIFTCU_TRY(siftcu_extractor_create(&extractor, context, &params, err));
    void *pattern = NULL;
    siftcu_status status = siftcu_alloc(context, SIFTCU_MEMORY_DEVICE, sizeof(siftcu_sample_pattern), &pattern, err);
    if (status == SIFTCU_OK)
        status = learn_picture(entry, extractor, picture, pattern, err);
    siftcu_extractor_destroy(extractor);
    siftcu_free(context, SIFTCU_MEMORY_DEVICE, pattern);
    return status;
}

siftcu_status siftcu_surface_stage_add_target(siftcu_surface_stage *stage, int64_t id, const siftcu_image *picture,
                                              const siftcu_extractor_params *frames, siftcu_error *err)
{
    siftcu_image image, mask;
    SIFTCU_TRY(siftcu_adopt_image(&image, &mask, picture, err));
    const float edge = -0.5f, right = (float)image.width + edge, bottom = (float)image.height + edge;
    siftcu_surface_state state = {.id = id, .is_target = true};
    SIFTCU_TRY(outline_surface(&state, (float[]){edge, edge, right, edge, right, bottom, edge, bottom}, err));
    siftcu_surface_entry entry;
    siftcu_status status = create_entry(&entry, stage, &state, err);
    if (status == SIFTCU_OK)
        status = learn_target(&entry, stage->context, &image, frames, err);
    return adopt_entry(stage, &entry, status);
}

void siftcu_surface_stage_queue(siftcu_stage_queue *queue, const siftcu_surface_stage *stage,
                                const siftcu_tracking_job *tracked, siftcu_surface *report)
{
    if (!stage->count)
        return;
    const siftcu_frame *frame = &tracked->frame;
    siftcu_surfaces_job job = {
        .frame = *frame,
        .source = tracked->source,
        .camera = tracked->tracking.state,
        .count = stage->count,
        .report = report,
    };
    for (int i = 0; i < stage->count; i++)
        job.surfaces[i] = stage->entries[i].data_on_device;
    queue->wait(queue, stage->followed);
    queue_learning(queue, &job);
    for (int i = 0; i < stage->count; i++)
        siftcu_queue_registration(queue, stage->search, frame, &stage->entries[i].data.registration);
    queue->run_steps(queue, SIFTCU_LIST_GUESSING, &job);
    for (int round = 0; round < FITTING_ROUNDS; round++)
        queue->run_steps(queue, SIFTCU_LIST_FITTING, &job);
    queue->run_steps(queue, SIFTCU_LIST_CONCLUDING, &job);
    queue->record(queue, stage->followed);
}
