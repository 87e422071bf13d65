#include "app/commands/colmap/workspace.h"

#include "app/cli/printable.h"
#include "app/cli/report.h"
#include "app/output/changes.h"
#include "app/output/guard.h"
#include "app/output/permissions.h"
#include "app/output/staging.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

#define DATABASE "database.db"
#define IMAGES "images"
#define MODELS "sparse"
#define KEYFRAME_PATTERN "frame-[0-9][0-9][0-9][0-9][0-9]+([0-9]).jpg"
#define SAFE_IN_SHELL "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./"

static bool may_replace(const options *opts, char *const *names, int count, bool allowed)
{
    struct stat *files = calloc(count + 1, sizeof *files);
    if (!files)
        return report_error("out of memory");
    for (int i = 0; i < count; i++)
        if (stat(names[i], &files[i]) != 0)
            files[i].st_mode = 0;
    bool may = guard_inputs(opts, (const char *const *)names, files, count);
    for (int i = 0; may && i < count; i++) {
        if (files[i].st_mode && !S_ISREG(files[i].st_mode))
            may = report_error("%s is not a file", names[i]);
        else if (files[i].st_mode && !allowed)
            may = report_error("%s exists; --overwrite replaces earlier results", names[i]);
    }
    free(files);
    return may;
}

static bool may_write_in(const workspace *space, const char *folder, bool replacing)
{
    pathname database = path_join(folder, DATABASE);
    video_folder images = {0};
    const bool allowed = (space->holds_input || guard_list_images(&images, path_join(folder, IMAGES).text)) &&
                         may_replace(space->opts, (char *[]){database.text}, 1, replacing) &&
                         permissions_check_writable(database.text) &&
                         may_replace(space->opts, images.paths, images.count, replacing);
    video_folder_free(&images);
    return allowed;
}

bool workspace_open(workspace *space, const options *opts)
{
    const char *folder = opts->output;
    *space = (workspace){.opts = opts, .holds_input = path_is_same(opts->inputs[0], path_join(folder, IMAGES).text)};
    if (!may_write_in(space, folder, opts->overwrite))
        return false;
    if (!staging_create_folder(&space->staged, folder))
        return report_write_error(folder, errno);
    space->shelf = path_join(space->staged.text, "shelf");
    /* SQLite may take a name that begins with "file:" for a URI. */
    space->database = path_join(folder[0] == '/' ? "/" : ".", path_join(space->staged.text, DATABASE).text);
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
    permissions_restrict(to, from);
    if (source >= 0)
        close(source);
    return copied;
}

bool workspace_copy_photographs(const workspace *space, const view_list *list)
{
    for (int i = 0; i < list->count && !space->holds_input; i++) {
        const char *name = list->views[i].name;
        if (!copy_file(path_join(space->opts->inputs[0], name).text, path_join(space->staged.text, name).text))
            return false;
    }
    return true;
}

static bool move_file(const workspace *space, const char *name, const char *folder)
{
    return changes_put(path_join(space->staged.text, name).text, path_join(folder, name).text);
}

static bool is_stale_keyframe(const view_list *list, const char *name)
{
    for (int i = 0; i < list->count; i++)
        if (strcmp(list->views[i].name, name) == 0)
            return false;
    return fnmatch(KEYFRAME_PATTERN, name, FNM_EXTMATCH) == 0;
}

/* Earlier keyframes go. Any other image may be the user's only copy, and stays. */
static bool move_images(const workspace *space, const view_list *list, const char *folder)
{
    const pathname images = path_join(folder, IMAGES);
    video_folder earlier;
    bool sound = guard_list_images(&earlier, images.text) && changes_make_folder(images.text, space->opts->inputs[0]);
    for (int i = 0; sound && i < earlier.count; i++)
        if (is_stale_keyframe(list, basename(earlier.paths[i])))
            sound = changes_remove(earlier.paths[i]);
    video_folder_free(&earlier);
    for (int i = 0; sound && i < list->count; i++)
        sound = move_file(space, list->views[i].name, images.text);
    return sound;
}

/* SQLite would apply the old database's logs to the new one. */
static bool move_database(const workspace *space, const char *folder)
{
    return changes_remove(path_join(folder, DATABASE "-wal").text) &&
           changes_remove(path_join(folder, DATABASE "-shm").text) &&
           changes_remove(path_join(folder, DATABASE "-journal").text) && move_file(space, DATABASE, folder);
}

/* Quoted for a shell. $'...' spells out what a terminal would not show as text. */
static void print_option(const char *option, const char *folder, const char *name)
{
    const pathname value = path_join(folder, name);
    pathname shown = value;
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
    changes_lock_folder(folder);
    if (!may_write_in(space, folder, replacing) || !changes_make_folder(path_join(folder, MODELS).text, NULL))
        return false;
    if (!space->holds_input && !move_images(space, list, folder))
        return false;
    if (!move_database(space, folder))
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
    pathname real;
    if (!realpath(space->opts->output, real.text))
        return report_write_error(space->opts->output, errno);
    const pathname partial = path_partial(real.text, false);
    if (!changes_make_folder(partial.text, real.text) || !publish(space, list, partial.text, true))
        return false;
    report_partial_results(partial.text);
    return true;
}

int workspace_close(const workspace *space, const view_list *list, int status)
{
    if (status == STATUS_FAILED)
        return status;
    if (status > STATUS_SIGNAL)
        return publish_as_partial(space, list) ? status : STATUS_FAILED;
    return publish(space, list, space->opts->output, space->opts->overwrite) ? status : STATUS_FAILED;
}
