#include "tests/writers/tests.h"

int main(void)
{
    Suite *suite = suite_create("writers");
    suite_add_tcase(suite, length_filter_tests());
    suite_add_tcase(suite, export_keys_tests());
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    const int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed != 0;
}
