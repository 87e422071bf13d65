/* Gathers what the readout says. It starts as all zeros. */
#ifndef APP_COMMANDS_PLAY_METERS_H
#define APP_COMMANDS_PLAY_METERS_H

#include "render/hud/hud.h"
#include "render/space/world.h"
#include "video/frame.h"

/* A mean that changes seldom enough to be read. */
typedef struct meter {
    double mean;
    double sum, since;
    int count;
    bool settled;
} meter;

typedef struct meters {
    int64_t frame;
    double time;
    siftcu_motion_status status;
    int features, tracks;
    struct seen_count {
        int seen, of;
    } points, surfaces;
    int64_t loaded, shown, dropped_by_source; /* the last by a live source */
    double last_shown;                        /* 0 before the first frame, and after a pause */
    meter interval, latency, stages[SIFTCU_STAGE_COUNT];
    float graph[READOUT_GRAPH_FRAMES][SIFTCU_STAGE_COUNT];
} meters;

void meters_count_loaded(meters *stats, const video_frame *frame, const siftcu_tracked_frame *tracked, double now);
void meters_count_chosen(meters *stats, const siftcu_tracked_frame *tracked);
void meters_count_shown(meters *stats, double now);

/* From a frame's capture to its finished overlay. */
void meters_count_latency(meters *stats, double captured, double now);

int64_t meters_dropped(const meters *stats);

/* What the frame is, and what was found in it. */
readout meters_readout(const meters *stats, bool paused);

/* Adds what is known of the scene and the lens. */
void meters_add_world(const world *space, readout *table);

/* Adds how long it all takes. */
void meters_add_times(const meters *stats, const char *backend, readout *table);

#endif
