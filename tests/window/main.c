#include "tests/window/suites.h"

int main(void)
{
    SRunner *runner = srunner_create(demo_suite());
    srunner_add_suite(runner, pacer_suite());
    srunner_add_suite(runner, frame_log_suite());
    srunner_run_all(runner, CK_ENV);
    const int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed != 0;
}
