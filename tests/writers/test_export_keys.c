/* The positions that an export holds until the end. */
#include "app/commands/track/export/keys.h"
#include "tests/writers/tests.h"

START_TEST(keys_that_came_by_frame_go_by_curve)
{
    static const int64_t ids[] = {INT64_MAX, 0, (int64_t)1 << 32};
    key_list list = {0};
    for (int frame = 0; frame < 1000; frame += 2)
        for (int i = 0; i < 3 * KEY_CORNERS; i++)
            ck_assert(keys_add(&list, (key){.id = ids[i % 3], .corner = i / 3, .frame = frame}));
    keys_sort(&list);

    curve corners[KEY_CORNERS] = {0};
    for (int i = 1; i <= 3; i++) {
        ck_assert(keys_next_surface(&list, corners));
        for (key_corner corner = 0; corner < KEY_CORNERS; corner++) {
            ck_assert_int_eq(corners[corner].end - corners[corner].begin, 500);
            for (const key *k = corners[corner].begin; k < corners[corner].end; k++)
                ck_assert(k->id == ids[i % 3] && k->corner == corner && k->frame == 2 * (k - corners[corner].begin));
        }
    }
    ck_assert(!keys_next_surface(&list, corners));
    keys_free(&list);
}
END_TEST

START_TEST(memory_stops_at_the_limit)
{
    key_list list = {0};
    int added = 0;
    while (added <= KEYS_MAX && keys_add(&list, (key){.frame = added}))
        added++;
    ck_assert_int_eq(added, KEYS_MAX);
    ck_assert_int_eq(list.capacity, KEYS_MAX);
    keys_free(&list);
}
END_TEST

TCase *export_keys_tests(void)
{
    TCase *tests = tcase_create("export keys");
    tcase_add_test(tests, keys_that_came_by_frame_go_by_curve);
    tcase_add_test(tests, memory_stops_at_the_limit);
    tcase_set_timeout(tests, 60);
    return tests;
}
