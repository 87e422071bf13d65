#include "video/readers/sequence.h"

#include "video/demux/network.h"
#include "video/error.h"

#include <ctype.h>
#include <dirent.h>
#include <fnmatch.h>
#include <libavutil/avstring.h>
#include <limits.h>
#include <sys/stat.h>

#define EXTENSIONS                                                                                                     \
    "avif,bmp,dpx,exr,gif,heic,heif,hif,j2k,jfif,jp2,jpe,jpeg,jpg,jxl,pam,pbm,pfm,pgm,png,pnm,ppm,qoi,tga,tif,tiff,"   \
    "webp"
#define DIGITS "0123456789"

bool video_is_image_name(const char *name)
{
    return av_match_ext(name, EXTENSIONS);
}

/* Compares two runs of digits, of any length, by value, and steps over them. */
static int compare_numbers(const char **a, const char **b)
{
    *a += strspn(*a, "0");
    *b += strspn(*b, "0");
    const size_t a_length = strspn(*a, DIGITS), b_length = strspn(*b, DIGITS);
    const int order = a_length == b_length ? strncmp(*a, *b, a_length) : FFDIFFSIGN(a_length, b_length);
    *a += a_length;
    *b += b_length;
    return order;
}

/* strverscmp() would take a leading zero for a decimal point, and put 010 before 9. */
static int compare_naturally(const void *first, const void *second)
{
    const char *a = *(char *const *)first, *b = *(char *const *)second;
    int order = 0;
    while (order == 0 && (*a || *b)) {
        if (av_isdigit(*a) && av_isdigit(*b))
            order = compare_numbers(&a, &b);
        else
            order = tolower((unsigned char)*a++) - tolower((unsigned char)*b++);
    }
    return order ? order : strcmp(*(char *const *)first, *(char *const *)second);
}

/* Whether a file's name holds one %d or %0Nd. */
static bool is_pattern(const char *name)
{
    char example[PATH_MAX];
    return av_get_frame_filename(example, sizeof example, av_basename(name), 0) == 0;
}

static bool fits_pattern(const char *file, const char *pattern)
{
    char expected[PATH_MAX];
    for (const char *digits = strpbrk(file, DIGITS); digits; digits = strpbrk(digits + 1, DIGITS))
        if (av_get_frame_filename(expected, sizeof expected, pattern, (int)strtol(digits, NULL, 10)) == 0 &&
            strcmp(expected, file) == 0)
            return true;
    return false;
}

bool video_is_sequence(const char *name, const video_options *options)
{
    struct stat status;
    if (options && options->image_count > 0)
        return true;
    if (strcmp(name, "demo") == 0 || strcmp(name, "-") == 0 || video_is_url(name))
        return false;
    if (stat(name, &status) == 0)
        return S_ISDIR(status.st_mode);
    return is_pattern(name) || strpbrk(name, "*?[");
}

/* Takes over a path, which is NULL if memory ran out. */
static bool add(video_sequence *sequence, char *path, siftcu_error *err)
{
    if (path && av_dynarray_add_nofree(&sequence->paths, &sequence->count, path) >= 0)
        return true;
    av_free(path);
    return VIDEO_FAIL(err, "out of memory");
}

static bool list_folder(video_sequence *sequence, const char *path, const char *pattern, siftcu_error *err)
{
    DIR *folder = opendir(path);
    if (!folder)
        return VIDEO_FAIL(err, "%s", strerror(errno));
    bool sound = true;
    for (const struct dirent *entry; sound && (entry = readdir(folder));) {
        const char *file = entry->d_name;
        const bool wanted = sequence->numbered ? fits_pattern(file, pattern)
                                               : fnmatch(pattern, file, FNM_PERIOD) == 0 && video_is_image_name(file);
        if (wanted && entry->d_type != DT_DIR)
            sound = add(sequence, av_append_path_component(path, file), err);
    }
    closedir(folder);
    return sound;
}

static bool list(video_sequence *sequence, const char *name, const video_options *options, siftcu_error *err)
{
    for (int i = 0; options && i < options->image_count; i++)
        if (!add(sequence, av_strdup(options->images[i]), err))
            return false;
    struct stat status;
    if (sequence->count > 0)
        return true;
    if (stat(name, &status) == 0)
        return list_folder(sequence, name, "*", err);
    sequence->numbered = is_pattern(name);
    char folder[PATH_MAX];
    av_strlcpy(folder, name, sizeof folder);
    return list_folder(sequence, av_dirname(folder), av_basename(name), err);
}

int64_t video_sequence_step(const video_sequence *sequence, int file)
{
    if (file == 0 || file >= sequence->count)
        return 0;
    const char *a = sequence->paths[file - 1], *b = sequence->paths[file];
    size_t same = 0;
    while (a[same] && a[same] == b[same])
        same++;
    while (same > 0 && av_isdigit(a[same - 1]))
        same--;
    if (!av_isdigit(a[same]) || !av_isdigit(b[same]))
        return 0;
    char *a_rest, *b_rest;
    const int64_t step = strtoll(b + same, &b_rest, 10) - strtoll(a + same, &a_rest, 10);
    return av_strcasecmp(a_rest, b_rest) == 0 ? step : 0;
}

bool video_sequence_list(video_sequence *sequence, const char *name, const video_options *options, siftcu_error *err)
{
    *sequence = (video_sequence){0};
    if (!list(sequence, name, options, err))
        return false;
    struct stat status;
    if (sequence->count == 0 && stat(name, &status) == 0)
        return VIDEO_FAIL(err, "the folder holds no images");
    if (sequence->count == 0)
        return VIDEO_FAIL(err, "%s, and no image matches it", strerror(ENOENT));
    qsort(sequence->paths, sequence->count, sizeof *sequence->paths, compare_naturally);
    for (int file = 1; file < sequence->count; file++) {
        const int64_t step = video_sequence_step(sequence, file);
        if (step > 0 && (sequence->step == 0 || step < sequence->step))
            sequence->step = step;
    }
    return true;
}

void video_sequence_free(video_sequence *sequence)
{
    for (int i = 0; i < sequence->count; i++)
        av_free(sequence->paths[i]);
    av_free(sequence->paths);
}

/* Rounded, since the numbers may be the readings of a clock. */
int64_t video_sequence_count_missing(const video_sequence *sequence, int file)
{
    if (sequence->step == 0)
        return 0;
    return FFMAX(0, av_rescale(video_sequence_step(sequence, file), 1, sequence->step) - 1);
}
