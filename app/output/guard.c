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

bool guard_list_images(video_sequence *images, const char *name, const video_options *video)
{
    siftcu_error err;
    if (!video_sequence_list(images, name, video, &err) && video_lacked_memory(&err))
        return report_error("out of memory");
    return true;
}

static bool check_images(const char *input, const video_options *video, const char *const *names,
                         const struct stat *files, int count)
{
    video_sequence images;
    bool spared = guard_list_images(&images, input, video);
    struct stat image;
    for (int i = 0; i < images.count && spared; i++)
        spared = stat(images.paths[i], &image) != 0 || check_input(&image, names, files, count);
    video_sequence_free(&images);
    return spared;
}

/* `input` may be NULL. */
static bool check_name(const char *input, const video_options *video, const char *const *names,
                       const struct stat *files, int count)
{
    struct stat file;
    if (!input)
        return true;
    if (path_look_up(input, STDIN_FILENO, &file) && !check_input(&file, names, files, count))
        return false;
    return !video_is_sequence(input, video) || check_images(input, video, names, files, count);
}

bool guard_inputs(const options *opts, const char *const *names, const struct stat *files, int count)
{
    const char *const inputs[] = {opts->inputs[0], opts->inputs[1], opts->mask, opts->points, opts->camera};
    bool spared = true;
    for (size_t i = 0; i < sizeof inputs / sizeof *inputs && spared; i++)
        spared = check_name(inputs[i], i == 0 ? &opts->video : NULL, names, files, count);
    for (int i = 0; i < opts->surfaces.count && spared; i++)
        spared = check_name(opts->surfaces.items[i].target, NULL, names, files, count);
    return spared;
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
