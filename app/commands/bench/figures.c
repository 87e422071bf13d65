#include "app/commands/bench/figures.h"

#include "app/cli/report.h"

#include <stdio.h>

static const char *backend_name(const bench_figures *figures)
{
    return figures->processor.backend == SIFTCU_BACKEND_CUDA ? "cuda" : "cpu";
}

static void print_time(const char *label, double ms, const char *meaning)
{
    printf("  %-14s%10.3f ms   %s\n", label, ms, meaning);
}

void bench_print_table(const bench_figures *figures)
{
    printf("%s (%s), %dx%d, %.0f features a frame, " COUNT("frame") "\n", figures->processor.name,
           backend_name(figures), figures->width, figures->height, figures->features, COUNTED(figures->frames));
    printf("\nExtraction, median\n");
    print_time("resident", figures->extract_ms, "device image to device features, waited for");
    print_time("pipelined", figures->extract_pipelined_ms, "the same, with several frames in flight");
    print_time("host to host", figures->host_to_host_ms, "with the upload and the download");
    printf("\nTracking\n");
    print_time("match", figures->match_ms, "exact, between neighbouring frames, median");
    print_time("track", figures->track_ms, "all that follows extraction, median");
    print_time("pipelined", figures->tracker_pipelined_ms, "device image to device tracks, several in flight, median");
    print_time("latency", figures->latency_p99_ms, "host image to host tracks, 99th percentile");
    if (figures->live) {
        printf("\nCapture to finished overlay\n");
        print_time("median", figures->capture_to_overlay_ms, "decoding, upload, tracking and drawing");
        print_time("99th", figures->capture_to_overlay_p99_ms, "percentile");
    }
    if (figures->pose_frames > 0) {
        printf("\nHost image to its pose, %d of %d frames posed\n", figures->posed, figures->pose_frames);
        print_time("mean", figures->pose_mean_ms, "upload, tracking and odometry");
        print_time("99th", figures->pose_p99_ms, "percentile");
    }
    printf("\nStages, median, timed apart\n");
    for (int stage = 0; stage < SIFTCU_STAGE_COUNT; stage++)
        printf("  %-14s%10.3f ms\n", siftcu_stage_name(stage), figures->stages_ms[stage]);
    printf("\nWhole input\n");
    printf("  %-14s%10.1f fps\n", "decode", figures->decode_fps);
    printf("  %-14s%10.1f fps  decoding and tracking\n", "end to end", figures->end_to_end_fps);
    printf("  %-14s%10.1f MB   on the device, for each frame in flight\n", "memory", figures->device_memory_mb);
}

static void print_json_string(const char *text)
{
    putchar('"');
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        printf(*c < ' ' || *c > '~' || *c == '"' || *c == '\\' ? "\\u%04x" : "%c", *c);
    putchar('"');
}

void bench_print_json(const bench_figures *figures)
{
    printf("{\"backend\": \"%s\", \"device\": ", backend_name(figures));
    print_json_string(figures->processor.name);
    printf(", \"width\": %d, \"height\": %d, \"frames\": %d, \"features\": %.1f", figures->width, figures->height,
           figures->frames, figures->features);
    printf(", \"extract_ms\": %.4f, \"extract_pipelined_ms\": %.4f, \"host_to_host_ms\": %.4f", figures->extract_ms,
           figures->extract_pipelined_ms, figures->host_to_host_ms);
    printf(", \"match_ms\": %.4f, \"track_ms\": %.4f", figures->match_ms, figures->track_ms);
    printf(", \"tracker_pipelined_ms\": %.4f, \"stages_ms\": {", figures->tracker_pipelined_ms);
    for (int stage = 0; stage < SIFTCU_STAGE_COUNT; stage++)
        printf("%s\"%s\": %.4f", stage ? ", " : "", siftcu_stage_name(stage), figures->stages_ms[stage]);
    putchar('}');
    if (figures->live)
        printf(", \"capture_to_overlay_ms\": %.4f, \"capture_to_overlay_p99_ms\": %.4f", figures->capture_to_overlay_ms,
               figures->capture_to_overlay_p99_ms);
    if (figures->pose_frames > 0)
        printf(", \"pose_frames\": %d, \"posed\": %d, \"pose_mean_ms\": %.4f, \"pose_p99_ms\": %.4f",
               figures->pose_frames, figures->posed, figures->pose_mean_ms, figures->pose_p99_ms);
    printf(", \"latency_p99_ms\": %.4f, \"decode_fps\": %.2f, \"end_to_end_fps\": %.2f, \"device_memory_mb\": %.1f}\n",
           figures->latency_p99_ms, figures->decode_fps, figures->end_to_end_fps, figures->device_memory_mb);
}
