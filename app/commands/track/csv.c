#include "app/commands/track/csv.h"

#include "app/output/decimal.h"

#include <inttypes.h>
#include <string.h>

enum {
    STAMP_CHARS = 2 * DECIMAL_MAX_CHARS,
    MAX_ROW_CHARS = STAMP_CHARS + 8 * DECIMAL_MAX_CHARS,
    BATCH_CHARS = 1 << 14,
};

/* One in the last place of a position. A smaller error would be written as 0. */
#define LEAST_ERROR 0.001f

/* The frame and the time, with which every row begins. */
typedef struct stamp {
    char text[STAMP_CHARS];
    int length;
} stamp;

static stamp stamp_of(const track_record *record)
{
    stamp result = {0};
    result.length =
        (int)(decimal_fixed(decimal_whole(result.text, record->frame, ','), record->time, 6, ',') - result.text);
    return result;
}

static char *format_point(char *text, const siftcu_track_point *point, float error)
{
    const siftcu_keypoint *keypoint = &point->keypoint;
    text = decimal_whole(text, point->track, ',');
    text = decimal_fixed(text, keypoint->x, 3, ',');
    text = decimal_fixed(text, keypoint->y, 3, ',');
    text = decimal_fixed(text, keypoint->scale, 3, ',');
    text = decimal_fixed(text, keypoint->angle, 5, ',');
    text = decimal_fixed(text, keypoint->response, 6, ',');
    text = decimal_byte(text, point->background, ',');
    return decimal_fixed(text, error > LEAST_ERROR ? error : LEAST_ERROR, 3, '\n');
}

bool csv_write_tracks(output *out, const track_record *record)
{
    const stamp start = stamp_of(record);
    char batch[BATCH_CHARS + MAX_ROW_CHARS], *end = batch;
    for (int i = 0; i < record->tracked.count; i++) {
        memcpy(end, start.text, sizeof start.text); /* a fixed size is quicker than the exact one */
        end = format_point(end + start.length, &record->tracked.points[i], record->tracked.errors[i]);
        if (end - batch >= BATCH_CHARS) {
            output_write(out, batch, end);
            end = batch;
        }
    }
    return output_write(out, batch, end);
}

bool csv_write_motion(output *out, const track_record *record, int64_t from_frame)
{
    static const char *const statuses[] = {
        [SIFTCU_MOTION_FIRST] = "first",
        [SIFTCU_MOTION_OK] = "ok",
        [SIFTCU_MOTION_LOST] = "lost",
        [SIFTCU_MOTION_CUT] = "cut",
    };
    const siftcu_fit *motion = &record->tracked.motion;
    output_print(out, "%s%s,", stamp_of(record).text, statuses[record->tracked.status]);
    if (record->tracked.frames_back > 0)
        output_print(out, "%" PRId64, from_frame);
    output_print(out, ",%d,%d,", motion->pairs, motion->inliers);
    if (!motion->found)
        return output_print(out, ",,,,,,,,,\n");
    output_print(out, "%.4f", motion->error);
    for (int i = 0; i < 9; i++)
        output_print(out, ",%.9g", motion->matrix[i]);
    return output_print(out, "\n");
}

static void write_surface(output *out, const siftcu_surface *surface)
{
    output_print(out, "%d,%d,", surface->fit.found, surface->fit.inliers);
    if (surface->fit.found) {
        output_print(out, "%.4f", surface->fit.error);
        for (int i = 0; i < 4; i++)
            output_print(out, ",%.3f,%.3f", surface->corners[i][0], surface->corners[i][1]);
    } else {
        output_print(out, ",,,,,,,,");
    }
    output_print(out, ",%" PRId64 "\n", surface->id);
}

bool csv_write_corners(output *out, const track_record *record)
{
    for (int i = 0; i < record->tracked.surface_count; i++) {
        output_print(out, "%s", stamp_of(record).text);
        write_surface(out, &record->tracked.surfaces[i]);
    }
    return !out->error;
}
