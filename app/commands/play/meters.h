/* Gathers what the readout says. It starts as all zeros. */
#ifndef APP_COMMANDS_PLAY_METERS_H
#define APP_COMMANDS_PLAY_METERS_H

#include "render/hud/readout.h"

/* A mean that changes seldom enough to be read. */
typedef struct meter {
    double mean;
    double sum, since;
    int count;
    bool settled;
} meter;

typedef struct meters {
    int features, tracks;
    int64_t loaded, shown, passed_over; /* the last by a live source */
    double last_shown;                  /* 0 before the first frame, and after a pause */
    meter interval, latency, stages[SIFTCU_STAGE_COUNT];
    float graph[READOUT_GRAPH_FRAMES][SIFTCU_STAGE_COUNT];
} meters;

void meters_count_loaded(meters *panel, const siftcu_tracked_frame *tracked, double now);
void meters_count_shown(meters *panel, double now);

/* From a frame's capture to its finished overlay. */
void meters_count_latency(meters *panel, double captured, double now);

int64_t meters_dropped(const meters *panel);
readout meters_readout(const meters *panel, bool paused, const char *backend);

#endif
