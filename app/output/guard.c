#include "app/output/guard.h"

#include "app/cli/report.h"
#include "app/output/formats.h"
#include "app/output/paths.h"
#include "app/output/permissions.h"
#include "video/error.h"

#include <unistd.h>

static bool check_input(const struct stat *input, const char *const *names, const struct stat *files, int count)
{
    for (int i = 0; i < count; i++)
        if (is_same_file(input, &files[i]) && S_ISREG(files[i].st_mode))
            return report_error("%s: the output would overwrite an input", names[i]);
    return true;
}

bool guard_list_images(video_folder *images, const char *folder)
{
    siftcu_error err;
    if (!video_folder_list(images, folder, &err) && video_lacked_memory(&err))
        return report_error("out of memory");
    return true;
}

static bool check_images(const char *path, const char *const *names, const struct stat *files, int count)
{
    video_folder folder;
    bool spared = guard_list_images(&folder, path);
    struct stat image;
    for (int i = 0; i < folder.count && spared; i++)
        spared = stat(folder.paths[i], &image) != 0 || check_input(&image, names, files, count);
    video_folder_free(&folder);
    return spared;
}

bool guard_inputs(const options *opts, const char *const *names, const struct stat *files, int count)
{
    const char *const inputs[] = {opts->inputs[0], opts->inputs[1], opts->mask, opts->target};
    struct stat input;
    for (size_t i = 0; i < sizeof inputs / sizeof *inputs; i++) {
        if (!inputs[i] || !path_look_up(inputs[i], STDIN_FILENO, &input))
            continue;
        if (!check_input(&input, names, files, count))
            return false;
        if (S_ISDIR(input.st_mode) && !check_images(inputs[i], names, files, count))
            return false;
    }
    return true;
}

bool guard_contents(const options *opts, const char *name)
{
    struct stat file;
    if (stat(name, &file) != 0 || !S_ISREG(file.st_mode))
        return true;
    if (!permissions_check_writable(name))
        return false;
    if (!opts->overwrite && !format_is_replaceable(name))
        return report_error("%s exists, and is not an earlier result of this kind; --overwrite replaces it", name);
    return true;
}
