#include "video/demux/local_file.h"

#include "video/error.h"

#include <fcntl.h>
#include <libavutil/mem.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#define BUFFER_BYTES 65536
#define PATIENCE_MS 50 /* between looks at whether to give up */

typedef struct local_file {
    const video_request *request;
    int descriptor;
    off_t origin, position; /* kept here, since every opening of standard input shares one offset */
} local_file;

static int read_result(ssize_t count)
{
    return count > 0 ? (int)count : count == 0 ? AVERROR_EOF : AVERROR(errno);
}

static int read_regular(void *opaque, uint8_t *bytes, int size)
{
    local_file *file = opaque;
    const int result = read_result(pread(file->descriptor, bytes, size, file->origin + file->position));
    file->position += result > 0 ? result : 0;
    return result;
}

static int64_t seek_regular(void *opaque, int64_t offset, int whence)
{
    local_file *file = opaque;
    struct stat status;
    if (whence == AVSEEK_SIZE)
        return fstat(file->descriptor, &status) == 0 ? status.st_size - file->origin : AVERROR(errno);
    return whence == SEEK_SET && offset >= 0 ? file->position = offset : AVERROR(EINVAL);
}

static int read_pipe(void *opaque, uint8_t *bytes, int size)
{
    const local_file *file = opaque;
    while (!video_is_cancelled(file->request)) {
        if (poll(&(struct pollfd){.fd = file->descriptor, .events = POLLIN}, 1, PATIENCE_MS) <= 0)
            continue;
        const int result = read_result(read(file->descriptor, bytes, size));
        if (result != AVERROR(EAGAIN))
            return result;
    }
    return AVERROR_EXIT;
}

static AVIOContext *wrap(local_file file, siftcu_error *err)
{
    struct stat status;
    const char *problem = fstat(file.descriptor, &status) != 0             ? strerror(errno)
                          : S_ISREG(status.st_mode) && status.st_size == 0 ? "the file is empty"
                          : isatty(file.descriptor)                        ? "a terminal, not a video or an image"
                                                                           : NULL;
    if (problem)
        return VIDEO_FAIL_AS(NULL, err, "%s", problem);
    const bool regular = S_ISREG(status.st_mode);
    local_file *state = av_memdup(&file, sizeof file);
    uint8_t *buffer = av_malloc(BUFFER_BYTES);
    AVIOContext *wrapped = NULL;
    if (state && buffer)
        wrapped = avio_alloc_context(buffer, BUFFER_BYTES, false, state, regular ? read_regular : read_pipe, NULL,
                                     regular ? seek_regular : NULL);
    if (wrapped)
        return wrapped;
    av_free(state);
    av_free(buffer);
    return VIDEO_FAIL_AS(NULL, err, "out of memory");
}

AVIOContext *video_local_file_open(const video_request *request, const char *path, siftcu_error *err)
{
    /* Without O_NONBLOCK, opening a named pipe would wait for its writer. */
    const int descriptor =
        strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (descriptor < 0)
        return VIDEO_FAIL_AS(NULL, err, "%s", strerror(errno));
    AVIOContext *file = wrap((local_file){request, descriptor, lseek(descriptor, 0, SEEK_CUR), 0}, err);
    if (!file)
        close(descriptor);
    return file;
}

void video_local_file_close(AVIOContext **file)
{
    if (!*file)
        return;
    close(((local_file *)(*file)->opaque)->descriptor);
    av_free((*file)->opaque);
    av_free((*file)->buffer);
    avio_context_free(file);
}
