/* Linked into a sanitized build of the program, to leave out findings that are due to other libraries. */
#include <dlfcn.h>

const char *__lsan_default_suppressions(void), *__tsan_default_suppressions(void);

/* Once Mesa was unloaded, what its globals hold would look leaked, and its frames would have no names. */
int dlclose(void *library)
{
    (void)library;
    return 0;
}

/* SDL leaves its connection to the desktop's bus behind, glibc's setlocale() its copy of LOCPATH, and x265 its
 * parameters. */
const char *__lsan_default_suppressions(void)
{
    return "leak:libdbus-1.so\n"
           "leak:libx265.so\n"
           "leak:argz_add_sep\n";
}

/* ThreadSanitizer does not see the atomics in libraries that it did not instrument: those by which FFmpeg's threads
 * hand over frames, and the fences of Mesa's rasteriser. */
const char *__tsan_default_suppressions(void)
{
    return "called_from_lib:libavcodec.so\n"
           "called_from_lib:libavutil.so\n"
           "race:swrast_dri.so\n"
           "race:libgallium\n";
}
