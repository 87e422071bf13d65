#include "app/output/output.h"

#include "app/cli/report.h"
#include "app/output/changes.h"
#include "app/output/guard.h"
#include "app/output/permissions.h"
#include "app/output/pipe_writing.h"
#include "app/output/staging.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BUFFER_BYTES (1 << 18) /* a frame's rows, so that system calls cost little */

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

static bool fail(const output *out, int error)
{
    return report_write_error(strcmp(out->name, "-") == 0 ? "standard output" : out->name, error);
}

/* Takes the descriptor over. If that is negative, errno says why. */
static bool open_stream(output *out, int descriptor)
{
    if (descriptor < 0)
        return fail(out, errno);
    out->file = out->is_staged ? fdopen(descriptor, "w") : pipe_stream(descriptor);
    if (!out->file) {
        fail(out, errno);
        close(descriptor);
        return false;
    }
    out->buffer = malloc(BUFFER_BYTES);
    setvbuf(out->file, out->buffer, _IOFBF, BUFFER_BYTES); /* given NULL, it keeps a small one */
    return true;
}

static bool open_staged(output *out)
{
    const int descriptor = staging_create_file(&out->staged, out->path.text);
    out->is_staged = descriptor >= 0;
    if (out->is_staged && out->is_new)
        fchmod(descriptor, new_file_mode()); /* some file systems have no modes */
    else if (out->is_staged)
        permissions_copy(out->staged.text, out->path.text);
    return open_stream(out, descriptor);
}

/* The program's own descriptors close on exec, which one that it was given cannot have done. */
static bool open_descriptor(output *out, int descriptor)
{
    if (fcntl(descriptor, F_GETFD) & FD_CLOEXEC || (fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY)
        return fail(out, EBADF);
    return open_stream(out, fcntl(descriptor, F_DUPFD_CLOEXEC, 0));
}

static bool open_pipe(output *out)
{
    const int descriptor = pipe_open(out->name);
    if (descriptor < 0 && errno == EPIPE) /* a signal ended the wait for a reader */
        return false;
    return open_stream(out, descriptor);
}

static bool open_existing(output *out)
{
    if (!guard_inputs(out->opts, &out->name, &out->existing, 1))
        return false;
    out->is_standard = is_standard_output(&out->existing);
    const int descriptor = path_descriptor(out->name);
    if (descriptor >= 0)
        return open_descriptor(out, descriptor);
    if (out->is_standard)
        return open_descriptor(out, STDOUT_FILENO);
    if (!S_ISREG(out->existing.st_mode))
        return open_pipe(out);
    if (!realpath(out->name, out->path.text)) /* so that a symbolic link stays one */
        return fail(out, errno);
    return guard_contents(out->opts, out->name) && open_staged(out);
}

bool output_open(output *out, const options *opts, const char *name)
{
    *out = (output){.opts = opts, .name = name};
    if (path_look_up(name, STDOUT_FILENO, &out->existing))
        return open_existing(out);
    if (lstat(name, &(struct stat){0}) == 0)
        return report_error("cannot write %s: it is a link that leads to no file", name);
    if (errno != ENOENT)
        return fail(out, errno);
    out->is_new = true;
    snprintf(out->path.text, sizeof out->path.text, "%s", name);
    return open_staged(out);
}

bool output_create(output *out, const options *opts, const char *name)
{
    *out = (output){.opts = opts, .name = name, .file = fopen(name, "wxe"), .is_new = true};
    if (!out->file)
        return fail(out, errno);
    return true;
}

bool output_keep(output *out, bool complete)
{
    const bool kept = output_finish(out, complete ? STATUS_DONE : STATUS_FAILED) == STATUS_DONE;
    if (kept)
        report_note("saved %s", out->name);
    else
        unlink(out->name);
    return kept;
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
    if ((__fpending(stdout) > 0 && !pipe_wait_writable(STDOUT_FILENO)) || fflush(stdout) != 0 || ferror(stdout))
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
    if (!guard_contents(out->opts, partial.text) || !changes_put(out->staged.text, partial.text))
        return false;
    report_partial_results(partial.text);
    return true;
}

int output_close(output *out, int status)
{
    status = output_finish(out, status);
    if (status == STATUS_FAILED || !out->is_staged)
        return status;
    if (status > STATUS_SIGNAL)
        return put_as_partial(out) ? status : STATUS_FAILED;
    return changes_put(out->staged.text, out->path.text) ? status : STATUS_FAILED;
}
