#include "app/colmap/workspace.h"

#include "app/interrupt.h"
#include "app/leftovers.h"
#include "app/output.h"
#include "app/printable.h"
#include "app/report.h"
#include "video/error.h"
#include "video/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

#define DATABASE "database.db"
#define IMAGES "images"
#define MODELS "sparse"
#define KEYFRAME_PATTERN "frame-[0-9][0-9][0-9][0-9][0-9]+([0-9]).jpg"
#define SAFE_IN_SHELL "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./"

static path join(const char *folder, const char *name)
{
    path joined;
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    if (snprintf(joined.text, sizeof joined.text, "%s%s%s", folder, slash, name) < 0)
        joined.text[0] = '\0';
    return joined;
}

static bool check(bool succeeded, const char *name)
{
    return succeeded || report_error("cannot write %s: %s", name, strerror(errno));
}

static bool is_same_folder(const char *a, const char *b)
{
    path real_a, real_b;
    return realpath(a, real_a.text) && realpath(b, real_b.text) && strcmp(real_a.text, real_b.text) == 0;
}

static bool may_replace(const options *opts, char *const *names, int count, bool allowed)
{
    struct stat *files = calloc(count + 1, sizeof *files);
    if (!files)
        return report_error("out of memory");
    for (int i = 0; i < count; i++)
        if (stat(names[i], &files[i]) != 0)
            files[i].st_mode = 0;
    bool may = output_spares_inputs(opts, (const char *const *)names, files, count);
    for (int i = 0; may && i < count; i++)
        if (files[i].st_mode)
            may = (S_ISREG(files[i].st_mode) || report_error("%s is not a file", names[i])) &&
                  (allowed || report_error("%s exists; --overwrite replaces earlier results", names[i]));
    free(files);
    return may;
}

/* There may be none. */
static bool list_images(video_folder *images, const char *folder)
{
    siftcu_error err;
    return video_folder_list(images, join(folder, IMAGES).text, &err) || !video_lacked_memory(&err) ||
           report_error("out of memory");
}

static bool may_write_in(const workspace *space, const char *folder, bool replacing)
{
    path database = join(folder, DATABASE);
    video_folder images = {0};
    const bool allowed = (space->holds_input || list_images(&images, folder)) &&
                         may_replace(space->opts, (char *[]){database.text}, 1, replacing) &&
                         may_replace(space->opts, images.paths, images.count, replacing);
    video_folder_free(&images);
    return allowed;
}

bool workspace_open(workspace *space, const options *opts)
{
    const char *folder = opts->output;
    *space = (workspace){
        .opts = opts,
        .holds_input = is_same_folder(opts->inputs[0], join(folder, IMAGES).text),
        .waiting = join(folder, ".siftcu-XXXXXX"),
    };
    if (!may_write_in(space, folder, opts->overwrite))
        return false;
    space->is_new = mkdir(folder, 0777) == 0;
    if (!check((space->is_new || errno == EEXIST) && mkdtemp(space->waiting.text), folder))
        return false;
    leftovers_add(space->waiting.text);
    space->shelf = join(space->waiting.text, "shelf");
    /* SQLite may take a name that begins with "file:" for a URI. */
    space->database = join(folder[0] == '/' ? "/" : ".", join(space->waiting.text, DATABASE).text);
    return true;
}

static bool copy_file(const char *from, const char *to)
{
    const int source = open(from, O_RDONLY), copy = source < 0 ? -1 : open(to, O_WRONLY | O_CREAT | O_EXCL, 0666);
    ssize_t sent = copy < 0 ? -1 : 1;
    while (sent > 0)
        sent = sendfile(copy, source, NULL, INT_MAX);
    const bool copied = copy >= 0 && close(copy) == 0 && sent == 0;
    if (!copied)
        report_error("cannot copy %s: %s", from, strerror(errno));
    if (source >= 0)
        close(source);
    return copied;
}

bool workspace_copy_photographs(const workspace *space, const view_list *list)
{
    for (int i = 0; i < list->count && !space->holds_input; i++) {
        const char *name = list->views[i].name;
        if (!copy_file(join(space->opts->inputs[0], name).text, join(space->waiting.text, name).text))
            return false;
    }
    return true;
}

static bool make_folder(const char *name)
{
    return check(mkdir(name, 0777) == 0 || (errno == EEXIST && access(join(name, ".").text, X_OK) == 0), name);
}

static bool remove_file(const char *name)
{
    return check(unlink(name) == 0 || errno == ENOENT, name);
}

static bool move_file(const workspace *space, const char *name, const char *folder)
{
    const path to = join(folder, name);
    return check(rename(join(space->waiting.text, name).text, to.text) == 0, to.text);
}

/* Earlier keyframes go. Any other image may be the user's only copy, and stays. */
static bool move_images(const workspace *space, const view_list *list, const char *folder)
{
    const path images = join(folder, IMAGES);
    video_folder earlier;
    bool sound = list_images(&earlier, folder) && make_folder(images.text);
    for (int i = 0; sound && i < earlier.count; i++)
        if (fnmatch(KEYFRAME_PATTERN, strrchr(earlier.paths[i], '/') + 1, FNM_EXTMATCH) == 0)
            sound = remove_file(earlier.paths[i]);
    video_folder_free(&earlier);
    for (int i = 0; sound && i < list->count; i++)
        sound = move_file(space, list->views[i].name, images.text);
    return sound;
}

/* SQLite would apply the old database's logs to the new one. */
static bool move_database(const workspace *space, const char *folder)
{
    return remove_file(join(folder, DATABASE "-wal").text) && remove_file(join(folder, DATABASE "-shm").text) &&
           remove_file(join(folder, DATABASE "-journal").text) && move_file(space, DATABASE, folder);
}

/* Quoted for a shell. $'...' spells out what a terminal would not show as text. */
static void print_option(const char *option, const char *folder, const char *name)
{
    const path value = join(folder, name);
    path shown = value;
    printable_clean(shown.text);
    const bool escapes = strcmp(shown.text, value.text) != 0;
    const char *quote = value.text[strspn(value.text, SAFE_IN_SHELL)] ? "'" : "";
    printf(" --%s %s%s%s", option, escapes ? "$" : "", quote, folder[0] == '-' ? "./" : "");
    for (size_t i = 0; value.text[i]; i++) {
        const unsigned char letter = value.text[i];
        if (escapes && (shown.text[i] != value.text[i] || letter == '\'' || letter == '\\'))
            printf("\\%03o", letter);
        else
            printf(letter == '\'' ? "'\\%c'" : "%c", letter);
    }
    printf("%s", quote);
}

static bool publish(const workspace *space, const view_list *list, const char *folder, bool replacing)
{
    if (!may_write_in(space, folder, replacing) || !make_folder(folder) || !make_folder(join(folder, MODELS).text) ||
        !(space->holds_input || move_images(space, list, folder)) || !move_database(space, folder))
        return false;
    printf("colmap mapper");
    print_option("database_path", folder, DATABASE);
    print_option("image_path", space->holds_input ? space->opts->output : folder, IMAGES);
    print_option("output_path", folder, MODELS);
    printf("\n");
    return true;
}

static bool publish_as_partial(const workspace *space, const view_list *list)
{
    char real[PATH_MAX];
    char *partial = realpath(space->opts->output, real) ? output_partial_name(real, false) : NULL;
    const bool published = partial ? publish(space, list, partial, true) : check(false, space->opts->output);
    if (published)
        report_note("interrupted; the results so far are in %s", partial);
    free(partial);
    return published;
}

static int remove_entry(const char *name, const struct stat *file, int kind, struct FTW *place)
{
    (void)file, (void)kind, (void)place;
    return remove(name);
}

int workspace_close(workspace *space, const view_list *list, int status)
{
    const options *opts = space->opts;
    interrupt_let_finish();
    if (status != STATUS_FAILED && !(status > STATUS_SIGNAL ? publish_as_partial(space, list)
                                                            : publish(space, list, opts->output, opts->overwrite)))
        status = STATUS_FAILED;
    nftw(space->waiting.text, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
    if (space->is_new)
        rmdir(opts->output); /* if it is still empty */
    return status;
}
