#include "app/output.h"

#include "app/report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_an_input(const options *opts, const struct stat *file)
{
    struct stat input;
    for (int i = 0; i < OPTIONS_MAX_INPUTS && opts->inputs[i]; i++)
        if (S_ISREG(file->st_mode) && stat(opts->inputs[i], &input) == 0 && is_same_file(&input, file))
            return true;
    return false;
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
    (void)fchmod(descriptor, mode); /* some file systems have no modes */
    FILE *file = fdopen(descriptor, "w");
    if (!file)
        close(descriptor);
    return file;
}

static FILE *open_existing(output *out, const char *name, const struct stat *file)
{
    if (is_standard_output(file))
        return stdout;
    if (!S_ISREG(file->st_mode))
        return fopen(name, "w");
    /* Resolved, so that a symbolic link stays one. */
    return access(name, W_OK) == 0 ? open_beside(out, realpath(name, NULL), file->st_mode & 0777) : NULL;
}

static void discard(output *out)
{
    if (out->temporary_path)
        unlink(out->temporary_path);
    free(out->temporary_path);
    free(out->path);
}

static bool fail(const output *out, int error)
{
    const char *name = out->opts->output;
    return report_error("cannot write %s: %s", strcmp(name, "-") == 0 ? "standard output" : name, strerror(error));
}

bool output_open(output *out, const options *opts)
{
    *out = (output){.opts = opts};
    const char *name = opts->output;
    struct stat file;
    if ((strcmp(name, "-") == 0 ? fstat(STDOUT_FILENO, &file) : stat(name, &file)) == 0) {
        if (is_an_input(opts, &file))
            return report_error("%s: the output would overwrite an input", name);
        out->file = open_existing(out, name, &file);
    } else if (errno == ENOENT) {
        out->file = open_beside(out, strdup(name), new_file_mode());
    }
    if (!out->file) {
        fail(out, errno);
        discard(out);
        return false;
    }
    return true;
}

bool output_write(output *out, const char *begin, const char *end)
{
    const size_t bytes = end - begin;
    if (!out->error && fwrite_unlocked(begin, 1, bytes, out->file) != bytes)
        out->error = errno;
    return !out->error;
}

bool output_write_line(output *out, const char *line)
{
    if (!out->error && fprintf(out->file, "%s\n", line) < 0)
        out->error = errno;
    return !out->error;
}

static bool rename_to(output *out, const char *path)
{
    if (rename(out->temporary_path, path) != 0)
        return fail(out, errno);
    free(out->temporary_path);
    out->temporary_path = NULL;
    return true;
}

static bool rename_as_partial(output *out)
{
    const char *dot = strrchr(base_name(out->path), '.');
    const char *extension = dot ? dot : strchr(out->path, '\0');
    char *partial = NULL;
    if (asprintf(&partial, "%.*s.partial%s", (int)(extension - out->path), out->path, extension) < 0)
        return fail(out, ENOMEM);
    struct stat file;
    const bool renamed = stat(partial, &file) == 0 && is_an_input(out->opts, &file)
                             ? report_error("%s: the output would overwrite an input", partial)
                             : rename_to(out, partial);
    if (renamed)
        report_note("interrupted; the results so far are in %s", partial);
    free(partial);
    return renamed;
}

int output_close(output *out, int status)
{
    if ((out->file == stdout ? fflush(out->file) : fclose(out->file)) != 0 && !out->error)
        out->error = errno;
    bool kept = status != STATUS_FAILED && (!out->error || fail(out, out->error));
    if (kept && out->temporary_path)
        kept = status > STATUS_SIGNAL ? rename_as_partial(out) : rename_to(out, out->path);
    discard(out);
    return kept ? status : STATUS_FAILED;
}
