#include "app/commands/play/meters.h"

#include <inttypes.h>
#include <string.h>

#define METER_SECONDS 0.5

static void meter_add(meter *m, double value, double now)
{
    if (m->count++ == 0)
        m->since = now;
    m->sum += value;
    const double mean = m->sum / m->count;
    if (now - m->since >= METER_SECONDS)
        *m = (meter){.mean = mean, .settled = true};
    else if (!m->settled)
        m->mean = mean;
}

void meters_count_loaded(meters *panel, const siftcu_tracked_frame *tracked, double now)
{
    panel->loaded++;
    panel->features = tracked->count;
    panel->tracks = tracked->matched;
    memmove(panel->graph[0], panel->graph[1], sizeof panel->graph - sizeof panel->graph[0]);
    for (int stage = 0; stage < SIFTCU_STAGE_COUNT; stage++) {
        panel->graph[READOUT_GRAPH_FRAMES - 1][stage] = tracked->stage_ms[stage];
        meter_add(&panel->stages[stage], tracked->stage_ms[stage], now);
    }
}

void meters_count_shown(meters *panel, double now)
{
    if (panel->last_shown > 0)
        meter_add(&panel->interval, now - panel->last_shown, now);
    panel->last_shown = now;
    panel->shown++;
}

void meters_count_latency(meters *panel, double captured, double now)
{
    meter_add(&panel->latency, now - captured, now);
}

int64_t meters_dropped(const meters *panel)
{
    return panel->loaded - panel->shown + panel->passed_over;
}

readout meters_readout(const meters *panel, bool paused, const char *backend)
{
    readout table = {0};
    double work_ms = 0;
    for (int stage = 0; stage < SIFTCU_STAGE_COUNT; stage++)
        work_ms += table.stage_ms[stage] = panel->stages[stage].mean;
    memcpy(table.graph, panel->graph, sizeof table.graph);

    if (paused || panel->interval.mean == 0)
        readout_add(&table, "fps", "%s", paused ? "paused" : "–");
    else
        readout_add(&table, "fps", "%.1f", 1 / panel->interval.mean);
    readout_add(&table, "dropped", "%" PRId64, meters_dropped(panel));
    readout_add(&table, "features", "%d", panel->features);
    readout_add(&table, "tracks kept", "%d", panel->tracks);
    if (panel->latency.mean > 0)
        readout_add(&table, "capture to overlay", "%.1f ms", 1000 * panel->latency.mean);
    readout_add(&table, backend, "%.*f ms", work_ms < 10 ? 2 : 1, work_ms);
    return table;
}
