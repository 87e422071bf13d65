/* NVDEC knows when it has met bad picture data, but FFmpeg does not ask it. */
#include "video/decode/nvdec.h"

#include <dlfcn.h>
#include <pthread.h>

/* The question needs NVDEC's handle and the surface's number. FFmpeg keeps them in a frame's second buffer, in a form
 * that is its own affair, so only the version that this has been tried with is trusted. */
#define KNOWN_LIBAVCODEC 59

typedef struct mapped_surface {
    unsigned number, unused_number;
    AVBufferRef *unused[2];
    AVBufferRef *decoder; /* its data begins with the handle */
} mapped_surface;

/* The driver's side, whose header is not part of the CUDA Toolkit. */
enum { STATUS_ERROR = 8, STATUS_CONCEALED = 9 };

typedef struct decode_status {
    int status;
    unsigned reserved[31];
    void *reserved_pointers[8];
} decode_status;

static int (*get_decode_status)(void *decoder, int surface, decode_status *answer);

static void find_driver_function(void)
{
    void *driver = dlopen("libnvcuvid.so.1", RTLD_LAZY);
    get_decode_status = driver ? (int (*)(void *, int, decode_status *))dlsym(driver, "cuvidGetDecodeStatus") : NULL;
}

/* Some GPUs answer for only some codecs. */
bool video_nvdec_met_errors(const AVFrame *surface)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (LIBAVCODEC_VERSION_MAJOR != KNOWN_LIBAVCODEC || surface->format != AV_PIX_FMT_CUDA || !surface->buf[1] ||
        surface->buf[1]->size != sizeof(mapped_surface))
        return false;
    pthread_once(&once, find_driver_function);
    const mapped_surface *mapped = (const mapped_surface *)surface->buf[1]->data;
    decode_status answer = {0};
    return get_decode_status && mapped->decoder &&
           get_decode_status(*(void **)mapped->decoder->data, (int)mapped->number, &answer) == 0 &&
           (answer.status == STATUS_ERROR || answer.status == STATUS_CONCEALED);
}
