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
#define CONVERTED "siftcu-converted" /* within the images, where those are the input */
#define MODELS "sparse"
/* Without the last, the mapper would reject a camera with a term of distortion above 1. */
#define KEEP_LENS                                                                                                      \
    " --Mapper.ba_refine_focal_length 0 --Mapper.ba_refine_extra_params 0 --Mapper.max_extra_param 1000000"
#define SAFE_IN_SHELL "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./"

/* Where this run puts images. */
static pathname choose_image_folder(const workspace *space, const char *folder)
{
    return space->holds_input ? path_join(space->opts->output, IMAGES "/" CONVERTED) : path_join(folder, IMAGES);
}

/* A missing folder is no pattern or wildcard, whatever its name. */
static bool list_earlier_images(video_sequence *images, const char *folder)
{
    *images = (video_sequence){0};
    return access(folder, F_OK) != 0 || guard_list_images(images, folder, NULL);
}

static bool may_write_in(const workspace *space, const char *folder, bool replacing)
{
    pathname database = path_join(folder, DATABASE);
    video_sequence images;
    const bool allowed = list_earlier_images(&images, choose_image_folder(space, folder).text) &&
                         results_may_replace(space->opts, (char *[]){database.text}, 1, replacing) &&
                         permissions_check_writable(database.text) &&
                         results_may_replace(space->opts, images.paths, images.count, replacing);
    video_sequence_free(&images);
    return allowed;
}

static bool is_in_place(const workspace *space, const char *file)
{
    return path_is_same(path_beside(file, ".").text, path_join(space->opts->output, IMAGES).text);
}

bool workspace_open(workspace *space, const options *opts)
{
    const char *folder = opts->output;
    const char *input = opts->inputs[0];
    *space = (workspace){.opts = opts};
    struct stat status;
    if (stat(input, &status) == 0 && S_ISDIR(status.st_mode))
        space->holds_input = path_is_same(input, path_join(folder, IMAGES).text);
    else
        space->holds_input = video_is_sequence(input, &opts->video) && is_in_place(space, input);
    if (!may_write_in(space, folder, opts->overwrite))
        return false;
    if (!staging_create_folder(&space->staged, folder))
        return report_write_error(folder, errno);
    space->spill = path_join(space->staged.text, "spill");
    /* SQLite may take a name that begins with "file:" for a URI. */
    space->database = path_join(folder[0] == '/' ? "/" : ".", path_join(space->staged.text, DATABASE).text);
    return true;
}

static bool copy_file(const char *from, int copy)
{
    const int source = open(from, O_RDONLY);
    ssize_t sent = source < 0 ? -1 : 1;
    while (sent > 0)
        sent = sendfile(copy, source, NULL, INT_MAX);
    if (source >= 0)
        close(source);
    return sent == 0;
}

/* Files of several folders may share a name, so a later one gets its frame's number in front. Gives a descriptor. */
static int create_photograph(const workspace *space, const video_frame *frame, char name[NAME_MAX + 1])
{
    const char *own = frame->file ? basename(frame->file) : "", *ending = frame->portable ? "" : ".jpg";
    if (frame->file)
        snprintf(name, NAME_MAX + 1, "%.*s%s", NAME_MAX - (int)strlen(ending), own, ending);
    else
        snprintf(name, NAME_MAX + 1, RESULTS_FRAME_NAME, frame->index);
    const int file = open(path_join(space->staged.text, name).text, O_WRONLY | O_CREAT | O_EXCL, 0666);
    if (file >= 0 || errno != EEXIST)
        return file;
    snprintf(name, NAME_MAX + 1, "%06" PRId64 "-%.200s%s", frame->index, own, ending);
    return open(path_join(space->staged.text, name).text, O_WRONLY | O_CREAT | O_EXCL, 0666);
}

bool workspace_add_photograph(const workspace *space, const video_frame *frame, pathname *name)
{
    if (space->holds_input && frame->portable && is_in_place(space, frame->file)) {
        snprintf(name->text, sizeof name->text, "%s", basename(frame->file));
        return true;
    }
    const char *original = frame->file ? frame->file : space->opts->inputs[0];
    char own[NAME_MAX + 1];
    const int file = create_photograph(space, frame, own);
    permissions_restrict(path_join(space->staged.text, own).text, original);
    const bool filled = file >= 0 && (!frame->portable || copy_file(original, file));
    if ((file >= 0 && close(file) != 0) || !filled)
        return report_error("cannot copy %s: %s", original, strerror(errno));
    snprintf(name->text, sizeof name->text, "%s%s", space->holds_input ? CONVERTED "/" : "", own);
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
    return fnmatch(RESULTS_FRAME_PATTERN, name, FNM_EXTMATCH) == 0;
}

/* Earlier keyframes go. Any other image may be the user's only copy, and stays. */
static bool move_images(const workspace *space, const view_list *list, const char *folder)
{
    const pathname images = choose_image_folder(space, folder);
    video_sequence earlier;
    bool sound = list_earlier_images(&earlier, images.text);
    for (int i = 0; sound && i < earlier.count; i++)
        if (is_stale_keyframe(list, basename(earlier.paths[i])))
            sound = changes_remove(earlier.paths[i]);
    video_sequence_free(&earlier);
    for (int i = 0; sound && i < list->count; i++) {
        const char *name = list->views[i].name;
        if (!space->holds_input || strchr(name, '/'))
            sound = changes_make_folder(images.text, space->opts->inputs[0]) &&
                    move_file(space, basename(name), images.text);
    }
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

typedef struct staged_results {
    const workspace *space;
    const view_list *list;
} staged_results;

static bool publish(const void *results, const char *folder, bool replacing)
{
    const workspace *space = ((const staged_results *)results)->space;
    const view_list *list = ((const staged_results *)results)->list;
    changes_lock_folder(folder);
    if (!may_write_in(space, folder, replacing) || !changes_make_folder(path_join(folder, MODELS).text, NULL))
        return false;
    if (!move_images(space, list, folder))
        return false;
    if (!move_database(space, folder))
        return false;
    printf("colmap mapper");
    print_option("database_path", folder, DATABASE);
    print_option("image_path", space->holds_input ? space->opts->output : folder, IMAGES);
    print_option("output_path", folder, MODELS);
    printf("%s\n", space->opts->camera ? KEEP_LENS : "");
    return true;
}

int workspace_close(const workspace *space, const view_list *list, int status)
{
    return results_close(space->opts, publish, &(staged_results){space, list}, status);
}
