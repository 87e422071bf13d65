/* Each of the video library's allocations fails in turn. Threads make them, so their order may vary. */
#include "siftcu_video.h"
#include "tests/faults/injector.h"
#include "tests/library/harness.h"
#include "tests/video/film.h"

#include <stdatomic.h>

static atomic_int countdown;
static const char *_Atomic failed_function;

bool allocation_fails(const char *function)
{
    if (--countdown != 0)
        return false;
    failed_function = function;
    return true;
}

/* Adds up what it reads. */
static siftcu_status read_some(siftcu_video *video, const siftcu_video_frame **kept, int *sum, siftcu_error *err)
{
    static uint8_t rgb[FILM_HEIGHT][FILM_WIDTH][3];
    const siftcu_video_frame *frame;
    siftcu_status status = siftcu_video_seek(video, FILM_FRAMES - 3, 0, err);
    while (!status && !(status = siftcu_video_read(video, &frame, err)) && frame) {
        status = siftcu_video_copy_rgb(video, rgb[0][0], err);
        *sum += (int)frame->index * rgb[FILM_HEIGHT / 2][FILM_WIDTH / 2][0];
        if (!status && !*kept)
            status = siftcu_video_keep(video, kept, err);
    }
    return status;
}

static siftcu_status use(const char *name, int *sum, siftcu_error *err)
{
    siftcu_video_params params = SIFTCU_VIDEO_DEFAULTS;
    params.colour = true;
    siftcu_video *video;
    const siftcu_video_frame *kept = NULL;
    siftcu_status status = siftcu_video_open(&video, test_context(), name, &params, err);
    if (!status)
        status = read_some(video, &kept, sum, err);
    siftcu_video_close(video);
    siftcu_video_release(kept);
    return status;
}

START_TEST(a_lack_of_memory_is_named_and_leaks_nothing)
{
    const char *name = film_write(0);
    int wanted = 0, refusals = 0;
    require_ok(use(name, &wanted, &err));
    const int at_rest = ledger_count();
    for (int failing = 1; failing == 1 || failed_function; failing++) {
        failed_function = NULL;
        countdown = failing;
        int sum = 0;
        siftcu_error err = {""};
        const siftcu_status status = use(name, &sum, &err);
        countdown = 0;
        require(status == SIFTCU_OK ? sum == wanted : failed_function && status == SIFTCU_ERROR_MEMORY,
                "a failed %s gave status %d, '%s'", failed_function, (int)status, err.message);
        require(ledger_count() == at_rest, "a failed %s leaked", failed_function);
        refusals += status != SIFTCU_OK;
    }
    ck_assert_int_gt(refusals, 20);
}
END_TEST

int main(void)
{
    begin_suite("video-faults");
    add_test(ON_BOTH, a_lack_of_memory_is_named_and_leaks_nothing, 1);
    return run_suites();
}
