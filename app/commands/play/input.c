#include "app/commands/play/input.h"

#include "app/cli/report.h"
#include "app/commands/play/editing/saving.h"
#include "app/pipeline/steady_params.h"

#include <stdlib.h>
#include <string.h>

#define CPU_DEMO_FEATURES 500 /* enough to cover the scene, and few enough for two cores */

int player_input_close(player_input *input)
{
    if (!input)
        return STATUS_FAILED;
    const bool sound = editor_rescue(&input->edit) && !input->edit.work.failed;
    poser_close(&input->poses);
    steady_preview_close(&input->steady);
    editor_close(&input->edit);
    const int status = pipeline_close(input->pipe);
    free(input);
    return sound ? status : STATUS_FAILED;
}

/* So that it plays smoothly on a small machine. What the user asked for stays. */
static void lighten_cpu_demo(player_input *input)
{
    if (strcmp(input->path, "demo") != 0 ||
        siftcu_context_describe(pipeline_context(input->pipe))->backend != SIFTCU_BACKEND_CPU)
        return;
    siftcu_extractor_params light = input->opts.extraction;
    if (light.upscale == SIFTCU_UPSCALE_AUTO)
        light.upscale = SIFTCU_UPSCALE_OFF;
    if (!input->opts.max_features_given)
        light.max_features = input->is_posed ? SIFTCU_PATH_POINTS : CPU_DEMO_FEATURES;
    pipeline_set_extraction(input->pipe, &light);
}

player_input *player_input_open(const options *opts, const char *path)
{
    const size_t path_bytes = strlen(path) + 1;
    player_input *input = calloc(1, sizeof *input + path_bytes);
    if (!input) {
        report_error("out of memory");
        return NULL;
    }
    input->opts = opts->view == VIEW_STEADY ? steady_options(opts) : *opts;
    input->opts.inputs[0] = memcpy(input->path, path, path_bytes);
    input->is_posed = view_needs_poses(opts->view);
    const pipeline_params params = {
        .display = true,
        .watched = true,
        .results = input->is_posed ? SIFTCU_MEMORY_HOST : SIFTCU_MEMORY_DEVICE,
        .describe_points = input->is_posed,
        .time_stages = true,
        .reviewed = true,
    };
    if (choices_load(&input->edit.set, &input->opts))
        input->pipe = pipeline_open(&input->opts, &params);
    if (!input->pipe) {
        player_input_close(input);
        return NULL;
    }
    lighten_cpu_demo(input);
    return input;
}
