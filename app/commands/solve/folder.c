#include "app/commands/solve/folder.h"

#include "app/cli/report.h"
#include "app/commands/solve/formats.h"
#include "app/output/changes.h"
#include "app/output/formats.h"
#include "app/output/permissions.h"
#include "app/output/results_folder.h"
#include "app/output/staging.h"
#include "video/readers/sequence.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define STAGED_SLASH '+' /* the staged folder has no folders in it, so that a signal handler can clear it */
#define SHOT_FOLDER_PATTERN SHOT_FOLDER_PREFIX "+([0-9])"
#define SCENE_PATTERN "@(" PATH_FILE "|" CAMERA_FILE "|" POINTS_FILE "|" USD_FILE "|" BLENDER_FILE ")"
/* With what other programs derive from the model, and would then read in its place. */
#define MODEL_PATTERN "@(cameras|images|points3D|rigs|frames).@(bin|txt|ply)"

typedef struct path_list {
    char **paths;
    int count;
} path_list;

static bool append(path_list *list, const char *path)
{
    char **grown = reallocarray(list->paths, list->count + 1, sizeof *grown);
    if (!grown)
        return report_error("out of memory");
    list->paths = grown;
    grown[list->count] = strdup(path);
    if (!grown[list->count])
        return report_error("out of memory");
    list->count++;
    return true;
}

static void free_list(path_list *list)
{
    for (int i = 0; i < list->count; i++)
        free(list->paths[i]);
    free(list->paths);
}

/* Adds the entries whose names match. A folder that is not there has none. */
static bool list_matches(path_list *list, const char *folder, const char *pattern)
{
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, NULL, alphasort);
    if (count < 0 && errno != ENOENT && errno != ENOTDIR)
        return report_write_error(folder, errno);
    bool sound = true;
    for (int i = 0; i < count; i++) {
        if (sound && fnmatch(pattern, entries[i]->d_name, FNM_EXTMATCH | FNM_PERIOD) == 0)
            sound = append(list, path_join(folder, entries[i]->d_name).text);
        free(entries[i]);
    }
    free(entries);
    return sound;
}

typedef struct earlier_results {
    path_list files, folders; /* each folder comes before those inside it */
} earlier_results;

static bool list_subfolder(earlier_results *earlier, const char *shot, const char *name, const char *pattern)
{
    const pathname folder = path_join(shot, name);
    return append(&earlier->folders, folder.text) && list_matches(&earlier->files, folder.text, pattern);
}

/* Images and a model that `solve` did not write, as after `colmap`, stay unless new ones take their place. */
static bool list_shot(earlier_results *earlier, const char *shot, const options *opts)
{
    if (!list_matches(&earlier->files, shot, SCENE_PATTERN))
        return false;
    if (!opts->images && !format_has_signature(path_join(shot, TRANSFORMS_FILE).text, TRANSFORMS_SIGNATURE))
        return true;
    return list_matches(&earlier->files, shot, TRANSFORMS_FILE) &&
           list_subfolder(earlier, shot, IMAGES_FOLDER, RESULTS_FRAME_PATTERN) &&
           append(&earlier->folders, path_join(shot, MODELS_FOLDER).text) &&
           list_subfolder(earlier, shot, MODEL_FOLDER, MODEL_PATTERN);
}

static bool list_earlier(earlier_results *earlier, const char *folder, const options *opts)
{
    bool sound = list_matches(&earlier->folders, folder, SHOT_FOLDER_PATTERN);
    for (int i = 0, shots = earlier->folders.count; sound && i < shots; i++)
        sound = list_shot(earlier, earlier->folders.paths[i], opts);
    return sound && list_shot(earlier, folder, opts);
}

/* Lists them, and fails unless all may go. Free the lists whether or not this succeeds. */
static bool check_earlier(earlier_results *earlier, const char *folder, const options *opts, bool replacing)
{
    const path_list *files = &earlier->files;
    bool allowed =
        list_earlier(earlier, folder, opts) && results_may_replace(opts, files->paths, files->count, replacing);
    for (int i = 0; allowed && i < files->count; i++)
        allowed = permissions_check_writable(files->paths[i]);
    return allowed;
}

static void free_earlier(earlier_results *earlier)
{
    free_list(&earlier->files);
    free_list(&earlier->folders);
}

static bool check_images_are_no_input(const options *opts)
{
    const char *input = opts->inputs[0];
    const pathname images = path_join(opts->output, IMAGES_FOLDER);
    if (opts->images && video_is_sequence(input, &opts->video) &&
        (path_is_same(input, images.text) || path_is_same(path_beside(input, ".").text, images.text)))
        return report_error("%s: --images would add to the input; choose another folder for -o", images.text);
    return true;
}

bool solve_folder_open(solve_folder *folder, const options *opts)
{
    *folder = (solve_folder){.opts = opts};
    earlier_results earlier = {0};
    const bool allowed =
        check_images_are_no_input(opts) && check_earlier(&earlier, opts->output, opts, opts->overwrite);
    free_earlier(&earlier);
    if (allowed && !staging_create_folder(&folder->staged, opts->output))
        return report_write_error(opts->output, errno);
    return allowed;
}

static pathname replace_all(const char *text, char from, char to)
{
    pathname replaced;
    snprintf(replaced.text, sizeof replaced.text, "%s", text);
    for (char *found = replaced.text; (found = strchr(found, from));)
        *found = to;
    return replaced;
}

pathname solve_folder_staged_name(const char *path)
{
    return replace_all(path, '/', STAGED_SLASH);
}

output solve_folder_begin_file(const solve_folder *folder, const char *path)
{
    output out = {.opts = folder->opts, .name = folder->opts->output};
    out.file = fopen(path_join(folder->staged.text, solve_folder_staged_name(path).text).text, "we");
    out.error = out.file ? 0 : errno;
    return out;
}

static pathname destination_of(const char *staged, const char *folder)
{
    return path_join(folder, replace_all(basename(staged), STAGED_SLASH, '/').text);
}

static bool put_file(const char *staged, const char *folder)
{
    pathname path = destination_of(staged, folder);
    for (char *slash = path.text + strlen(folder) + 1; (slash = strchr(slash, '/')); *slash++ = '/') {
        *slash = '\0';
        if (!changes_make_folder(path.text, NULL))
            return false;
    }
    return changes_put(staged, path.text);
}

static bool remove_stale(const solve_folder *results, const earlier_results *earlier, const char *folder)
{
    bool sound = true;
    for (int i = 0; sound && i < earlier->folders.count; i++)
        sound = changes_prune_folder(earlier->folders.paths[i]);
    for (int i = 0; sound && i < earlier->files.count; i++) {
        const char *path = earlier->files.paths[i];
        const pathname name = solve_folder_staged_name(path + strlen(path_join(folder, "").text));
        if (access(path_join(results->staged.text, name.text).text, F_OK) != 0)
            sound = changes_remove(path);
    }
    return sound;
}

static bool publish(const void *argument, const char *folder, bool replacing)
{
    const solve_folder *results = argument;
    changes_lock_folder(folder);
    earlier_results earlier = {0};
    path_list staged = {0};
    bool sound = check_earlier(&earlier, folder, results->opts, replacing) && remove_stale(results, &earlier, folder) &&
                 list_matches(&staged, results->staged.text, "*");
    for (int i = 0; sound && i < staged.count; i++)
        sound = put_file(staged.paths[i], folder);
    free_list(&staged);
    free_earlier(&earlier);
    return sound;
}

int solve_folder_close(const solve_folder *folder, int status)
{
    return results_close(folder->opts, publish, folder, status);
}
