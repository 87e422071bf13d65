/* What every command works on: its inputs, decoding into a context. A job reports its own failures. */
#ifndef APP_PIPELINE_JOB_H
#define APP_PIPELINE_JOB_H

#include "app/cli/options.h"
#include "video/video.h"

typedef struct job {
    const options *opts;
    siftcu_context *context;
    video_source *sources[OPTIONS_MAX_INPUTS];
    siftcu_error err; /* for the calls that job_check() judges */
    bool failed;
} job;

/* Opens each of the options' inputs with `params`, and creates the context while their first frames are decoded.
 * Close the job whether or not this succeeds. */
bool job_open(job *work, const options *opts, video_source_params params);

/* Another source of the first input, with `params`. Close it whether or not this succeeds. */
bool job_open_source(job *work, video_source **source, video_source_params params);

/* Such a source, to seek in while the job's own stays where it is. */
bool job_open_again(job *work, video_source **source);

/* Fails the job with work->err, for the file of this name. A signal also ends the wait for a first frame, which is not
 * reported. Returns false. */
bool job_fail_to_open(job *work, const char *name);

/* Reports that, and fails the job. Returns false. */
bool job_fail_for_memory(job *work);

/* Gives NULL at the end of the input, and on a failure. */
const video_frame *job_read(job *work, int input);

/* Whether a call that was given work->err, and that worked on the input, succeeded. If not, the job fails. */
bool job_check(job *work, int input, siftcu_status status);

/* The first, which is the only one of a job that tracks. */
const video_info *job_describe_input(const job *work);

bool job_is_on_cuda(const job *work);

/* How many frames the job's trackers take at once. */
int job_frames_in_flight(const job *work);

bool job_create_tracker(job *work, siftcu_tracker **out, const siftcu_extractor_params *extraction,
                        bool describe_points);

/* One of which only the chosen points and surfaces will be read. */
bool job_create_choice_tracker(job *work, siftcu_tracker **out, const siftcu_extractor_params *extraction);

/* Returns the exit status: failed, a signal's, damaged (which it reports) or done. */
int job_close(job *work);

#endif
