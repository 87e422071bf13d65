#include "video/readers/folder.h"

#include "video/error.h"

#include <ctype.h>
#include <dirent.h>
#include <libavformat/avformat.h>
#include <libavutil/avstring.h>

#define EXTENSIONS                                                                                                     \
    "avif,bmp,dpx,exr,gif,heic,heif,j2k,jfif,jp2,jpe,jpeg,jpg,jxl,pam,pbm,pfm,pgm,png,pnm,ppm,qoi,tga,tif,tiff,webp"
#define DIGITS "0123456789"

static int is_image(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && entry->d_type != DT_DIR && av_match_ext(entry->d_name, EXTENSIONS);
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
static int compare_naturally(const struct dirent **first, const struct dirent **second)
{
    const char *a = (*first)->d_name, *b = (*second)->d_name;
    int order = 0;
    while (order == 0 && (*a || *b))
        order = av_isdigit(*a) && av_isdigit(*b) ? compare_numbers(&a, &b)
                                                 : tolower((unsigned char)*a++) - tolower((unsigned char)*b++);
    return order ? order : strcmp((*first)->d_name, (*second)->d_name);
}

bool video_folder_list(video_folder *folder, const char *path, siftcu_error *err)
{
    *folder = (video_folder){0};
    struct dirent **entries;
    const int count = scandir(path, &entries, is_image, compare_naturally);
    if (count < 0)
        return VIDEO_FAIL(err, "%s", strerror(errno));
    folder->paths = av_calloc(count + 1, sizeof *folder->paths);
    for (int i = 0; i < count; i++) {
        if (folder->paths && folder->count == i &&
            (folder->paths[i] = av_append_path_component(path, entries[i]->d_name)))
            folder->count++;
        free(entries[i]);
    }
    free(entries);
    if (count == 0)
        return VIDEO_FAIL(err, "the folder holds no images");
    return folder->count == count || VIDEO_FAIL(err, "out of memory");
}

void video_folder_free(video_folder *folder)
{
    for (int i = 0; i < folder->count; i++)
        av_free(folder->paths[i]);
    av_free(folder->paths);
}
