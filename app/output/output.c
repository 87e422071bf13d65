#include "app/output/output.h"

#include "app/cli/report.h"
#include "app/output/changes.h"
#include "app/output/guard.h"
#include "app/output/pipe_writing.h"
#include "app/output/staging.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BUFFER_BYTES (1 << 18)

static bool is_standard_output(const struct stat *file)
{
    struct stat standard;
    return fstat(STDOUT_FILENO, &standard) == 0 && is_same_file(&standard, file);
}

static mode_t new_file_mode(void)
{
    const mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

/* Takes the descriptor over. */
static FILE *stream_on(const output *out, int descriptor)
{
    FILE *file = descriptor < 0 ? NULL : out->is_staged ? fdopen(descriptor, "w") : pipe_stream(descriptor);
    if (!file && descriptor >= 0)
        close(descriptor);
    return file;
}

static FILE *open_staged(output *out, mode_t mode)
{
    const int descriptor = staging_create_file(&out->staged, out->path.text);
    out->is_staged = descriptor >= 0;
    if (out->is_staged)
        (void)fchmod(descriptor, mode); /* some file systems have no modes */
    return stream_on(out, descriptor);
}

static FILE *open_existing(output *out)
{
    out->is_standard = is_standard_output(&out->existing);
    if (out->is_standard)
        return stream_on(out, dup(STDOUT_FILENO));
    if (!S_ISREG(out->existing.st_mode))
        return stream_on(out, pipe_open(out->name));
    /* Resolved, so that a symbolic link stays one. */
    const bool writable = access(out->name, W_OK) == 0 && realpath(out->name, out->path.text);
    return writable ? open_staged(out, out->existing.st_mode & 0777) : NULL;
}

static bool fail(const output *out, int error)
{
    return report_write_error(strcmp(out->name, "-") == 0 ? "standard output" : out->name, error);
}

bool output_open(output *out, const options *opts, const char *name)
{
    *out = (output){.opts = opts, .name = name};
    if (path_look_up(name, STDOUT_FILENO, &out->existing)) {
        if (!guard_inputs(opts, &name, &out->existing, 1))
            return false;
        out->file = open_existing(out);
    } else if (lstat(name, &(struct stat){0}) == 0) {
        return report_error("cannot write %s: it is a link that leads to no file", name);
    } else if (errno == ENOENT) {
        out->is_new = true;
        snprintf(out->path.text, sizeof out->path.text, "%s", name);
        out->file = open_staged(out, new_file_mode());
    }
    if (!out->file)
        return errno != EPIPE && fail(out, errno); /* EPIPE: a signal ended the wait for a reader */
    out->buffer = malloc(BUFFER_BYTES);
    setvbuf(out->file, out->buffer, _IOFBF, BUFFER_BYTES); /* given NULL, it keeps a small one */
    return true;
}

bool output_is_same(const output *a, const output *b)
{
    if (!a->is_new || !b->is_new)
        return a->is_new == b->is_new && is_same_file(&a->existing, &b->existing);
    return strcmp(basename(a->name), basename(b->name)) == 0 &&
           path_is_same(path_beside(a->name, ".").text, path_beside(b->name, ".").text);
}

bool output_write(output *out, const void *begin, const void *end)
{
    const size_t bytes = (const char *)end - (const char *)begin;
    if (!out->error && fwrite_unlocked(begin, 1, bytes, out->file) != bytes)
        out->error = errno;
    return !out->error;
}

bool output_print(output *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!out->error && vfprintf(out->file, format, arguments) < 0)
        out->error = errno;
    va_end(arguments);
    return !out->error;
}

bool output_rewind(output *out)
{
    if (!out->error && fseek(out->file, 0, SEEK_SET) != 0)
        out->error = errno;
    return !out->error;
}

bool output_deliver(output *out)
{
    if (!out->error && !out->is_staged && fflush(out->file) != 0)
        out->error = errno;
    return !out->error;
}

bool output_excuse_failure(output *out, const siftcu_error *err)
{
    if (errno != EPIPE || !ferror(out->file))
        return report_error("cannot write %s: %s", out->name, err->message);
    out->error = EPIPE;
    return true;
}

int output_finish(output *out, int status)
{
    if (out->file && fclose(out->file) != 0 && !out->error)
        out->error = errno;
    free(out->buffer);
    out->file = NULL;
    out->buffer = NULL;
    if (status == STATUS_FAILED || !out->error)
        return status;
    if (out->error == EPIPE)
        return status > STATUS_SIGNAL ? status : STATUS_SIGNAL + SIGPIPE;
    fail(out, out->error);
    return STATUS_FAILED;
}

int output_flush_printed(int status)
{
    output standard = {.name = "-"};
    if ((__fpending(stdout) > 0 && !pipe_wait_for_room(STDOUT_FILENO)) || fflush(stdout) != 0 || ferror(stdout))
        standard.error = errno;
    __fpurge(stdout); /* or exit() would try again */
    clearerr(stdout);
    return output_finish(&standard, status);
}

static bool put_as_partial(const output *out)
{
    const pathname partial = path_partial(out->path.text, true);
    struct stat file;
    if (stat(partial.text, &file) == 0 && !guard_inputs(out->opts, (const char *[]){partial.text}, &file, 1))
        return false;
    return changes_put(out->staged.text, partial.text) && report_partial_results(partial.text);
}

int output_close(output *out, int status)
{
    status = output_finish(out, status);
    if (status == STATUS_FAILED || !out->is_staged)
        return status;
    const bool kept = status > STATUS_SIGNAL ? put_as_partial(out) : changes_put(out->staged.text, out->path.text);
    return kept ? status : STATUS_FAILED;
}
