#include "app/output.h"

#include "app/leftovers.h"
#include "app/pipe_writing.h"
#include "app/report.h"
#include "video/error.h"
#include "video/folder.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define BUFFER_BYTES (1 << 18)
#define PARTIAL ".partial"

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* "-" is the given standard stream. */
static bool look_up(const char *name, int standard_stream, struct stat *file)
{
    return (strcmp(name, "-") == 0 ? fstat(standard_stream, file) : stat(name, file)) == 0;
}

static bool check_input(const struct stat *input, const char *const *names, const struct stat *files, int count)
{
    for (int i = 0; i < count; i++)
        if (is_same_file(input, &files[i]) && S_ISREG(files[i].st_mode))
            return report_error("%s: the output would overwrite an input", names[i]);
    return true;
}

/* Any other failure to list the folder will stop the run when it is read. */
static bool check_images(const char *path, const char *const *names, const struct stat *files, int count)
{
    video_folder folder;
    siftcu_error err;
    bool spared = video_folder_list(&folder, path, &err) || !video_lacked_memory(&err) || report_error("out of memory");
    struct stat image;
    for (int i = 0; i < folder.count && spared; i++)
        spared = stat(folder.paths[i], &image) != 0 || check_input(&image, names, files, count);
    video_folder_free(&folder);
    return spared;
}

bool output_spares_inputs(const options *opts, const char *const *names, const struct stat *files, int count)
{
    const char *const inputs[] = {opts->inputs[0], opts->inputs[1], opts->mask, opts->target};
    struct stat input;
    bool spared = true;
    for (size_t i = 0; i < sizeof inputs / sizeof *inputs && spared; i++)
        if (inputs[i] && look_up(inputs[i], STDIN_FILENO, &input))
            spared = S_ISDIR(input.st_mode) ? check_images(inputs[i], names, files, count)
                                            : check_input(&input, names, files, count);
    return spared;
}

static bool is_standard_output(const struct stat *file)
{
    struct stat standard;
    return fstat(STDOUT_FILENO, &standard) == 0 && is_same_file(&standard, file);
}

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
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
    FILE *file = descriptor < 0 ? NULL : out->temporary_path ? fdopen(descriptor, "w") : pipe_stream(descriptor);
    if (!file && descriptor >= 0)
        close(descriptor);
    return file;
}

/* Takes `path` over. On failure errno says why. */
static FILE *open_beside(output *out, char *path, mode_t mode)
{
    char *temporary = NULL;
    out->path = path;
    if (!path || asprintf(&temporary, "%.*s.siftcu-XXXXXX", (int)(base_name(path) - path), path) < 0)
        return NULL;
    const int descriptor = mkstemp(temporary);
    if (descriptor < 0) {
        free(temporary);
        return NULL;
    }
    out->temporary_path = temporary;
    leftovers_add(temporary);
    (void)fchmod(descriptor, mode); /* some file systems have no modes */
    return stream_on(out, descriptor);
}

static FILE *open_existing(output *out)
{
    out->is_standard = is_standard_output(&out->place);
    if (out->is_standard)
        return stream_on(out, dup(STDOUT_FILENO));
    if (!S_ISREG(out->place.st_mode))
        return stream_on(out, pipe_open(out->name));
    if (access(out->name, W_OK) != 0)
        return NULL;
    /* Resolved, so that a symbolic link stays one. */
    return open_beside(out, realpath(out->name, NULL), out->place.st_mode & 0777);
}

static FILE *open_new(output *out)
{
    char *folder = NULL;
    if (asprintf(&folder, "%.*s.", (int)(base_name(out->name) - out->name), out->name) < 0)
        return NULL;
    out->is_new = stat(folder, &out->place) == 0;
    free(folder);
    return out->is_new ? open_beside(out, strdup(out->name), new_file_mode()) : NULL;
}

static void discard(output *out)
{
    if (out->temporary_path)
        unlink(out->temporary_path);
    free(out->temporary_path);
    free(out->path);
    free(out->buffer);
}

static bool fail(const output *out, int error)
{
    const char *name = out->name;
    return report_error("cannot write %s: %s", strcmp(name, "-") == 0 ? "standard output" : name, strerror(error));
}

bool output_open(output *out, const options *opts, const char *name)
{
    *out = (output){.opts = opts, .name = name};
    if (look_up(name, STDOUT_FILENO, &out->place)) {
        if (!output_spares_inputs(opts, &name, &out->place, 1))
            return false;
        out->file = open_existing(out);
    } else if (errno == ENOENT) {
        out->file = open_new(out);
    }
    if (!out->file) {
        if (errno != EPIPE) /* a signal ended the wait for a reader */
            fail(out, errno);
        discard(out);
        return false;
    }
    out->buffer = malloc(BUFFER_BYTES);
    setvbuf(out->file, out->buffer, _IOFBF, BUFFER_BYTES); /* given NULL, it keeps a small one */
    return true;
}

bool output_is_same(const output *a, const output *b)
{
    return is_same_file(&a->place, &b->place) && (!a->is_new || strcmp(base_name(a->name), base_name(b->name)) == 0);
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
    if (!out->error && !out->temporary_path && fflush(out->file) != 0)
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
    out->file = NULL;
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

static bool rename_to(output *out, const char *path)
{
    if (rename(out->temporary_path, path) != 0)
        return fail(out, errno);
    free(out->temporary_path);
    out->temporary_path = NULL;
    return true;
}

char *output_partial_name(const char *path, bool has_extension)
{
    const char *name = base_name(path), *dot = strrchr(name, '.');
    const int room = NAME_MAX - (int)strlen(PARTIAL);
    const char *extension = has_extension && dot && (int)strlen(dot) < room ? dot : strchr(name, '\0');
    const char *stem_end = name + MIN(extension - name, room - (int)strlen(extension));
    char *partial = NULL;
    return asprintf(&partial, "%.*s" PARTIAL "%s", (int)(stem_end - path), path, extension) < 0 ? NULL : partial;
}

static bool rename_as_partial(output *out)
{
    char *partial = output_partial_name(out->path, true);
    if (!partial)
        return fail(out, ENOMEM);
    struct stat file;
    const bool renamed =
        (stat(partial, &file) != 0 || output_spares_inputs(out->opts, (const char *[]){partial}, &file, 1)) &&
        rename_to(out, partial);
    if (renamed)
        report_note("interrupted; the results so far are in %s", partial);
    free(partial);
    return renamed;
}

int output_close(output *out, int status)
{
    status = output_finish(out, status);
    bool kept = status != STATUS_FAILED;
    if (kept && out->temporary_path)
        kept = status > STATUS_SIGNAL ? rename_as_partial(out) : rename_to(out, out->path);
    discard(out);
    return kept ? status : STATUS_FAILED;
}
