#include "app/commands/bench/timing.h"

#include "app/cli/interrupt.h"
#include "app/commands/bench/quantile.h"
#include "app/pipeline/starts.h"
#include "app/pipeline/target.h"
#include "video/clock.h"

#define CUDA_LANES 4        /* extractors in flight; the CPU back end works on one frame at a time */
#define CUDA_BATCH 32       /* frames to a pipelined sample, since they finish in bursts */
#define WARM_UP_SECONDS 0.1 /* lets the processor's clock rise */
#define SAMPLING_SECONDS 0.2
#define MIN_SAMPLES 3
#define MAX_SAMPLES 1000

/* The library's objects that one measurement uses. */
typedef struct rig {
    job *work;
    const bench_clip *clip;
    const choices *chosen;
    siftcu_extractor_params extraction; /* its `results` is also where the images are */
    siftcu_extractor *extractors[CUDA_LANES];
    const siftcu_features *features[CUDA_LANES];
    siftcu_matcher *matcher;
    siftcu_tracker *tracker;
    const siftcu_tracked_frame *tracked;
    int step;                 /* through the clip */
    int64_t features_in_clip; /* summed over the first pass */
} rig;

/* One sample: a time, or one for each stage. */
typedef struct sample {
    double ms[SIFTCU_STAGE_COUNT];
} sample;

/* After a failure the rig's calls do nothing, so a sampler need not check them. */
typedef sample (*sampler)(rig *r);

static double ms_since(double start_seconds)
{
    return 1000 * (clock_seconds() - start_seconds);
}

static const siftcu_image *current_image(const rig *r)
{
    return bench_clip_image(r->clip, r->extraction.results, r->step);
}

static void submit(rig *r, int lane)
{
    job *work = r->work;
    if (!work->failed && !r->extractors[lane])
        job_check(work, 0, siftcu_extractor_create(&r->extractors[lane], work->context, &r->extraction, &work->err));
    if (!work->failed)
        job_check(work, 0, siftcu_extractor_submit(r->extractors[lane], current_image(r), &work->err));
}

static void finish(rig *r, int lane)
{
    job *work = r->work;
    if (!work->failed)
        job_check(work, 0, siftcu_extractor_wait(r->extractors[lane], &r->features[lane], &work->err));
}

static double time_extraction(rig *r, int lane)
{
    const double start = clock_seconds();
    submit(r, lane);
    finish(r, lane);
    return ms_since(start);
}

/* The clip is too short to wait for their frames, so all start in its first. */
static bool start_everything(rig *r)
{
    const choices *set = r->chosen;
    return target_load(r->work, r->tracker, &set->surfaces) && start_regions(r->work, r->tracker, set, 0, INT64_MAX) &&
           start_points(r->work, r->tracker, set->earliest, set->id_count);
}

/* Takes `frames` through the tracker, `depth` at a time, and gives the time for each. */
static double time_tracked_frames(rig *r, int frames, int depth)
{
    job *work = r->work;
    if (!work->failed && !r->tracker) {
        const siftcu_tracker_params params = {sizeof params, &r->extraction, work->opts->ratio, depth, false};
        if (job_check(work, 0, siftcu_tracker_create(&r->tracker, work->context, &params, &work->err)))
            start_everything(r);
    }
    const double start = clock_seconds();
    for (int i = 0; i < frames + depth - 1 && !work->failed; i++) {
        r->step += i > 0 && i < frames;
        if (i < frames)
            job_check(work, 0, siftcu_tracker_submit(r->tracker, current_image(r), &work->err));
        if (i >= depth - 1 && !work->failed)
            job_check(work, 0, siftcu_tracker_receive(r->tracker, &r->tracked, &work->err));
    }
    return ms_since(start) / frames;
}

static double time_tracker(rig *r)
{
    return time_tracked_frames(r, 1, 1);
}

static sample sample_extraction(rig *r)
{
    const double ms = time_extraction(r, 0);
    if (!r->work->failed && r->step < r->clip->count)
        r->features_in_clip += r->features[0]->count;
    return (sample){{ms}};
}

/* The lanes stay full from one sample to the next. */
static sample sample_pipelined(rig *r)
{
    const bool cuda = job_is_on_cuda(r->work);
    const int lanes = cuda ? CUDA_LANES : 1, batch = cuda ? CUDA_BATCH : 1;
    const double start = clock_seconds();
    for (int i = 0; i < batch; i++) {
        r->step += i > 0;
        if (r->extractors[i % lanes])
            finish(r, i % lanes);
        submit(r, i % lanes);
    }
    return (sample){{ms_since(start) / batch}};
}

static sample sample_match(rig *r)
{
    job *work = r->work;
    const int lane = r->step % 2;
    time_extraction(r, lane);
    if (!r->matcher) {
        time_extraction(r, !lane);
        const siftcu_matcher_params params = {sizeof params, work->opts->ratio, true, SIFTCU_MEMORY_DEVICE};
        if (!work->failed)
            job_check(work, 0, siftcu_matcher_create(&r->matcher, work->context, &params, &work->err));
    }
    const siftcu_match *matches = NULL;
    const double start = clock_seconds();
    if (!work->failed)
        job_check(work, 0,
                  siftcu_match_features(r->matcher, r->features[lane], r->features[!lane], &matches, &work->err));
    return (sample){{ms_since(start)}};
}

/* On CUDA no call begins where extraction ends, so this is the tracker's time less an extractor's. */
static sample sample_tracking_alone(rig *r)
{
    const double extraction_ms = time_extraction(r, 0);
    return (sample){{time_tracker(r) - extraction_ms}};
}

static sample sample_tracker(rig *r)
{
    return (sample){{time_tracker(r)}};
}

static sample sample_tracker_pipelined(rig *r)
{
    if (job_is_on_cuda(r->work))
        return (sample){{time_tracked_frames(r, CUDA_BATCH, CUDA_LANES)}};
    return (sample){{time_tracker(r)}};
}

static sample sample_stages(rig *r)
{
    sample stages = {0};
    time_extraction(r, 0);
    time_tracker(r);
    for (int stage = 0; stage < SIFTCU_STAGE_COUNT && !r->work->failed; stage++)
        stages.ms[stage] = (stage == SIFTCU_STAGE_TRACK ? r->tracked->stage_ms : r->features[0]->stage_ms)[stage];
    return stages;
}

static sample quantile(const sample *samples, int count, double share)
{
    sample result = {0};
    double sorted[MAX_SAMPLES];
    for (int stage = 0; stage < SIFTCU_STAGE_COUNT && count > 0; stage++) {
        for (int i = 0; i < count; i++)
            sorted[i] = samples[i].ms[stage];
        result.ms[stage] = bench_quantile(sorted, count, share);
    }
    return result;
}

/* Takes `least` samples, then more until the time is up. */
static int collect(rig *r, sampler take, int least, double seconds, sample samples[MAX_SAMPLES])
{
    const double deadline = clock_seconds() + seconds;
    int count = 0;
    for (; count < MAX_SAMPLES && !r->work->failed && !interrupt_signal(); count++, r->step++) {
        if (count >= least && clock_seconds() > deadline)
            break;
        samples[count] = take(r);
    }
    return count;
}

static sample measure(rig *r, sampler take, int least_samples, double share)
{
    sample samples[MAX_SAMPLES];
    collect(r, take, 1, WARM_UP_SECONDS, samples);
    return quantile(samples, collect(r, take, least_samples, SAMPLING_SECONDS, samples), share);
}

static void dismantle(rig *r)
{
    siftcu_tracker_destroy(r->tracker);
    siftcu_matcher_destroy(r->matcher);
    for (int lane = 0; lane < CUDA_LANES; lane++)
        siftcu_extractor_destroy(r->extractors[lane]);
}

/* On a fresh copy of an unused rig. */
static sample measure_afresh(rig r, sampler take, double share)
{
    const sample result = measure(&r, take, MIN_SAMPLES, share);
    dismantle(&r);
    return result;
}

/* This one visits every frame, so it also counts the features. */
static void measure_resident(rig r, bench_figures *figures)
{
    const int frames = r.clip->count;
    figures->extract_ms = measure(&r, sample_extraction, frames > MIN_SAMPLES ? frames : MIN_SAMPLES, 0.5).ms[0];
    figures->features = (double)r.features_in_clip / frames;
    if (r.extractors[0])
        figures->device_memory_mb = (double)siftcu_extractor_device_bytes(r.extractors[0]) / 1e6;
    dismantle(&r);
}

void bench_time_library(job *work, const bench_clip *clip, const choices *chosen, bench_figures *figures)
{
    const siftcu_image *first = bench_clip_image(clip, SIFTCU_MEMORY_HOST, 0);
    figures->processor = *siftcu_context_describe(work->context);
    figures->width = first->width;
    figures->height = first->height;
    figures->frames = clip->count;

    const rig host = {.work = work, .clip = clip, .chosen = chosen, .extraction = work->opts->extraction};
    rig resident = host;
    resident.extraction.results = SIFTCU_MEMORY_DEVICE;
    rig timed = resident, like_tracker = resident;
    timed.extraction.time_stages = true;
    like_tracker.extraction.max_orientations = 1;

    measure_resident(resident, figures);
    figures->extract_pipelined_ms = measure_afresh(resident, sample_pipelined, 0.5).ms[0];
    figures->host_to_host_ms = measure_afresh(host, sample_extraction, 0.5).ms[0];
    figures->match_ms = measure_afresh(resident, sample_match, 0.5).ms[0];
    figures->tracker_pipelined_ms = measure_afresh(resident, sample_tracker_pipelined, 0.5).ms[0];
    figures->latency_p99_ms = measure_afresh(host, sample_tracker, 0.99).ms[0];
    const sample stages = measure_afresh(timed, sample_stages, 0.5);
    for (int stage = 0; stage < SIFTCU_STAGE_COUNT; stage++)
        figures->stages_ms[stage] = stages.ms[stage];
    /* The CPU's stage times come from the host's clock already. */
    figures->track_ms = job_is_on_cuda(work) ? measure_afresh(like_tracker, sample_tracking_alone, 0.5).ms[0]
                                             : stages.ms[SIFTCU_STAGE_TRACK];
}
