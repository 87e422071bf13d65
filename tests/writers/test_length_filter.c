/* The filter behind --min-length, on made-up tracks with the longest gaps that a tracker may leave. */
#include "app/commands/track/length_filter.h"
#include "tests/support/random.h"
#include "tests/writers/tests.h"

enum { FRAMES = 2000, MOST_NEW = 3, TRACKS = FRAMES * MOST_NEW, MOST_POINTS = 200, LONGEST_TRACK = 12 };

static const int min_lengths[] = {1, 2, 3, 7, LONGEST_TRACK + 1};

static struct {
    track_record record;
    siftcu_track_point points[MOST_POINTS];
    float errors[MOST_POINTS];
    int writes;
} frames[FRAMES];

static struct {
    int rows, most_rows;
    int frames_to_next_row; /* of those with points; below 0 once it has ended */
} tracks[TRACKS];

static int track_count;

static void add_row(int frame, int id, uint32_t *random)
{
    const int index = frames[frame].record.tracked.count++;
    ck_assert_int_lt(index, MOST_POINTS);
    frames[frame].points[index].track = id;
    frames[frame].errors[index] = (float)(id + frame);
    const int gaps[] = {0, 0, 0, 5, SIFTCU_MAX_HIDDEN_FRAMES - 1, SIFTCU_MAX_HIDDEN_FRAMES};
    const int gap = gaps[random_below(random, sizeof gaps / sizeof *gaps)];
    tracks[id].frames_to_next_row = ++tracks[id].rows < tracks[id].most_rows ? gap : -1;
}

/* A stretch of blank frames, longer than any gap, comes now and then, and so does a cut, which may be blank too. */
static void make_frames(uint32_t random)
{
    int scene_start = track_count = 0;
    for (int f = 0; f < FRAMES; f++) {
        const bool is_cut = f == 900 || f == 1420, is_blank = f % 500 >= 400;
        const siftcu_tracked_frame tracked = {.points = frames[f].points,
                                              .errors = frames[f].errors,
                                              .status = is_cut ? SIFTCU_MOTION_CUT : SIFTCU_MOTION_OK};
        frames[f].record = (track_record){.frame = f, .tracked = tracked};
        frames[f].writes = 0;
        if (is_cut)
            scene_start = track_count;
        if (is_blank)
            continue;
        for (int id = scene_start; id < track_count; id++)
            if (tracks[id].frames_to_next_row-- == 0)
                add_row(f, id, &random);
        for (int count = 1 + (int)random_below(&random, MOST_NEW); count > 0; count--) {
            tracks[track_count].rows = 0;
            tracks[track_count].most_rows = 1 + (int)random_below(&random, LONGEST_TRACK);
            add_row(f, track_count++, &random);
        }
    }
}

typedef struct checker {
    int min_length;
    int64_t last_frame; /* of those that had points */
} checker;

static bool check_frame(void *writer, const track_record *got)
{
    checker *self = writer;
    const siftcu_tracked_frame *all = &frames[got->frame].record.tracked;
    int kept = 0;
    bool same = true;
    for (int i = 0; same && i < all->count; i++) {
        if (tracks[all->points[i].track].rows < self->min_length)
            continue;
        same = kept < got->tracked.count && got->tracked.points[kept].track == all->points[i].track &&
               got->tracked.errors[kept] == all->errors[i];
        kept++;
    }
    ck_assert_msg(same && kept == got->tracked.count, "frame %d has the wrong rows", (int)got->frame);
    if (all->count) {
        ck_assert_int_gt(got->frame, self->last_frame);
        self->last_frame = got->frame;
    }
    frames[got->frame].writes++;
    return true;
}

START_TEST(only_short_tracks_are_left_out_and_few_frames_are_held)
{
    const int min_length = min_lengths[_i];
    make_frames(_i);
    length_filter filter = {.min_length = min_length, .write = check_frame, .writer = &(checker){min_length, -1}};
    for (int f = 0; f < FRAMES; f++) {
        ck_assert(length_filter_add(&filter, &frames[f].record));
        int held = 0;
        for (int earlier = 0; earlier <= f; earlier++)
            held += !frames[earlier].writes;
        const int most_held = (min_length - 1) * (SIFTCU_MAX_HIDDEN_FRAMES + 1);
        ck_assert_int_le(held, most_held);
    }
    length_filter_finish(&filter);

    for (int f = 0; f < FRAMES; f++)
        ck_assert_int_eq(frames[f].writes, 1);
    int short_tracks = 0;
    for (int id = 0; id < track_count; id++)
        short_tracks += tracks[id].rows < min_length;
    ck_assert_int_eq(filter.left_out, short_tracks);
}
END_TEST

static bool count_rows(void *rows, const track_record *record)
{
    *(int *)rows += record->tracked.count;
    return true;
}

/* Track 0 lasts throughout, and each frame starts another, which has one row. */
START_TEST(old_tracks_are_forgotten)
{
    int rows = 0;
    length_filter filter = {.min_length = 2, .write = count_rows, .writer = &rows};
    for (int f = 0; f < FRAMES; f++) {
        const siftcu_track_point points[] = {{.track = 0}, {.track = f + 1}};
        const siftcu_tracked_frame tracked = {
            .count = 2, .points = points, .errors = (float[]){1, 1}, .status = SIFTCU_MOTION_OK};
        ck_assert(length_filter_add(&filter, &(track_record){.frame = f, .tracked = tracked}));
    }
    ck_assert_int_lt(filter.capacity, FRAMES / 10);
    length_filter_finish(&filter);
    ck_assert_int_eq(rows, FRAMES);
}
END_TEST

TCase *length_filter_tests(void)
{
    TCase *tests = tcase_create("length filter");
    tcase_add_loop_test(tests, only_short_tracks_are_left_out_and_few_frames_are_held, 0,
                        sizeof min_lengths / sizeof *min_lengths);
    tcase_add_test(tests, old_tracks_are_forgotten);
    return tests;
}
