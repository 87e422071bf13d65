#include "app/commands/play/meters.h"

#include <inttypes.h>
#include <string.h>

#define METER_SECONDS 0.5 /* long enough to read a figure */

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

void meters_count_loaded(meters *stats, const video_frame *frame, const siftcu_tracked_frame *tracked, double now)
{
    stats->loaded++;
    stats->frame = frame->index;
    stats->time = frame->time;
    stats->status = tracked->status;
    stats->features = tracked->count;
    stats->tracks = tracked->matched;
    memmove(stats->graph[0], stats->graph[1], sizeof stats->graph - sizeof stats->graph[0]);
    for (int stage = 0; stage < SIFTCU_STAGE_COUNT; stage++) {
        stats->graph[READOUT_GRAPH_FRAMES - 1][stage] = tracked->stage_ms[stage];
        meter_add(&stats->stages[stage], tracked->stage_ms[stage], now);
    }
}

void meters_count_chosen(meters *stats, const siftcu_tracked_frame *tracked)
{
    stats->points = (struct seen_count){.of = tracked->chosen_count};
    for (int i = 0; i < tracked->chosen_count; i++)
        stats->points.seen += tracked->chosen[i].sighting == SIFTCU_SIGHTING_SEEN;
    stats->surfaces = (struct seen_count){.of = tracked->surface_count};
    for (int i = 0; i < tracked->surface_count; i++)
        stats->surfaces.seen += tracked->surfaces[i].sighting == SIFTCU_SIGHTING_SEEN;
}

void meters_count_shown(meters *stats, double now)
{
    if (stats->last_shown > 0)
        meter_add(&stats->interval, now - stats->last_shown, now);
    stats->last_shown = now;
    stats->shown++;
}

void meters_count_latency(meters *stats, double captured, double now)
{
    meter_add(&stats->latency, now - captured, now);
}

int64_t meters_dropped(const meters *stats)
{
    return stats->loaded - stats->shown + stats->dropped_by_source;
}

static void add_seen(readout *table, const char *label, struct seen_count count)
{
    if (count.of == 0)
        return;
    readout_add(table, label, "%d of %d", count.seen, count.of);
    if (count.seen < count.of)
        readout_warn(table);
}

readout meters_readout(const meters *stats, bool paused)
{
    readout table = {.hint = "? lists the keys"};
    char time[HUD_TIME_BYTES];
    readout_add(&table, "frame", "%" PRId64, stats->frame);
    readout_add(&table, "time", "%s", hud_format_time(time, stats->time, 3));
    if (paused || stats->interval.mean == 0)
        readout_add(&table, "fps", "%s", paused ? "paused" : "–");
    else
        readout_add(&table, "fps", "%.1f", 1 / stats->interval.mean);
    if (stats->status == SIFTCU_MOTION_LOST || stats->status == SIFTCU_MOTION_CUT) {
        readout_add(&table, "tracks", "%s", stats->status == SIFTCU_MOTION_CUT ? "cut" : "lost");
        readout_warn(&table);
    } else {
        readout_add(&table, "tracks", "%d", stats->features);
    }
    add_seen(&table, "points", stats->points);
    add_seen(&table, "surfaces", stats->surfaces);
    return table;
}

void meters_add_world(const world *space, readout *table)
{
    if (!space->is_posed) {
        readout_add(table, "pose", "none");
        readout_warn(table);
        return;
    }
    readout_add(table, "pose", "± %.2f px", space->camera.posed.error);
    readout_add(table, "cloud", "%d", space->points.dot_count);
    readout_add(table, "focal", "%.0f px%s", space->camera.lens.fy,
                space->camera.lens_source == SIFTCU_LENS_ASSUMED ? "?" : "");
}

void meters_add_times(const meters *stats, const char *backend, readout *table)
{
    double work_ms = 0;
    for (int stage = 0; stage < SIFTCU_STAGE_COUNT; stage++)
        work_ms += table->stage_ms[stage] = stats->stages[stage].mean;
    memcpy(table->graph, stats->graph, sizeof table->graph);
    table->shows_stages = true;

    readout_add(table, "tracks kept", "%d", stats->tracks);
    readout_add(table, "dropped", "%" PRId64, meters_dropped(stats));
    if (stats->latency.mean > 0)
        readout_add(table, "capture to overlay", "%.1f ms", 1000 * stats->latency.mean);
    readout_add(table, backend, "%.*f ms", work_ms < 10 ? 2 : 1, work_ms);
}
