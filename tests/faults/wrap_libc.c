/* Meson asks for large files, so some of these have names that end in 64. */
#include "tests/faults/injector.h"

#include <dirent.h>
#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *no_memory(void)
{
    errno = ENOMEM;
    return NULL;
}

static void *opened(void *handle)
{
    ledger_open((uintptr_t)handle);
    return handle;
}

static void *closed(void *handle)
{
    ledger_close((uintptr_t)handle);
    return handle;
}

static int align(void **out, size_t alignment, size_t bytes)
{
    buffer_bytes += bytes;
    const int result = posix_memalign(out, alignment, bytes);
    opened(result ? NULL : *out);
    return result;
}

static int start(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument)
{
    const int result = pthread_create(thread, attributes, run, argument);
    ledger_open(result ? 0 : *thread);
    return result;
}

FALLIBLE(void *, malloc, (size_t bytes), no_memory(), opened(malloc(bytes)))
FALLIBLE(void *, calloc, (size_t count, size_t size), no_memory(), opened(calloc(count, size)))
FALLIBLE(void *, realloc, (void *old, size_t bytes), no_memory(), opened(realloc(closed(old), bytes)))
FALLIBLE(void *, reallocarray, (void *old, size_t count, size_t size), no_memory(),
         opened(reallocarray(closed(old), count, size)))
FALLIBLE(int, posix_memalign, (void **out, size_t alignment, size_t bytes), ENOMEM, align(out, alignment, bytes))
FALLIBLE(char *, strdup, (const char *text), no_memory(), opened(strdup(text)))
FALLIBLE(char *, strndup, (const char *text, size_t most), no_memory(), opened(strndup(text, most)))
FALLIBLE(char *, realpath, (const char *path, char *room), no_memory(),
         room ? realpath(path, room) : opened(realpath(path, NULL)))
FALLIBLE(FILE *, fopen64, (const char *path, const char *mode), no_memory(), opened(fopen64(path, mode)))
FALLIBLE(FILE *, fdopen, (int descriptor, const char *mode), no_memory(), opened(fdopen(descriptor, mode)))
FALLIBLE(FILE *, fopencookie, (void *cookie, const char *mode, cookie_io_functions_t functions), no_memory(),
         opened(fopencookie(cookie, mode, functions)))
FALLIBLE(DIR *, opendir, (const char *path), no_memory(), opened(opendir(path)))
FALLIBLE(int, scandir64,
         (const char *path, struct dirent64 ***entries, int (*filter)(const struct dirent64 *),
          int (*order)(const struct dirent64 **, const struct dirent64 **)),
         (no_memory(), -1), scandir64(path, entries, filter, order))
FALLIBLE(int, pthread_create,
         (pthread_t * thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument), EAGAIN,
         start(thread, attributes, run, argument))

WRAPPER(int, asprintf, char **out, const char *format, ...)
{
    if (allocation_fails("asprintf"))
        return no_memory(), -1;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(out, format, arguments);
    va_end(arguments);
    opened(length < 0 ? NULL : *out);
    return length;
}

WRAPPER(void, free, void *memory)
{
    free(closed(memory));
}

WRAPPER(int, fclose, FILE *file)
{
    return fclose(closed(file));
}

WRAPPER(int, closedir, DIR *listing)
{
    return closedir(closed(listing));
}

WRAPPER(int, pthread_join, pthread_t thread, void **result)
{
    ledger_close(thread);
    return pthread_join(thread, result);
}
