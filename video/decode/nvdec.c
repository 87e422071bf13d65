#include "video/decode/nvdec.h"

#include "video/error.h"

const AVCodec *video_nvdec_find_decoder(enum AVCodecID id)
{
    void *position = NULL;
    for (const AVCodec *codec; (codec = av_codec_iterate(&position));) {
        if (codec->id != id || !av_codec_is_decoder(codec) || codec->wrapper_name)
            continue;
        const AVCodecHWConfig *config;
        for (int i = 0; (config = avcodec_get_hw_config(codec, i)); i++)
            if (config->device_type == AV_HWDEVICE_TYPE_CUDA)
                return codec;
    }
    return NULL;
}

#if HAVE_CUDA
#include "video/cuda_error.h"

#include <libavutil/hwcontext_cuda.h>
#include <libavutil/imgutils.h>

#define ROW_ALIGNMENT 256
#define DRIVER_API_VERSION 12000 /* a driver refuses one newer than itself, as the toolkit's may be */

/* More than there are engines, since a decoder leaves its engine idle between frames. CUDA does not count the engines:
 * the data-centre chips from 8.0 on, whose capability ends in 0, have five or seven, and most others one or two. */
static int count_decoders(int major, int minor)
{
    return minor == 0 && major >= 8 && major <= 10 ? 10 : 4;
}

bool video_nvdec_measure(int device, video_nvdec_capacity *capacity, siftcu_error *err)
{
    int major = 0, minor = 0;
    size_t total;
    const bool measured =
        video_check_cuda(cudaSetDevice(device), "select the GPU", err) &&
        video_check_cuda(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device), "ask the GPU",
                         err) &&
        video_check_cuda(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device), "ask the GPU",
                         err) &&
        video_check_cuda(cudaMemGetInfo(&capacity->free_bytes, &total), "measure the GPU's memory", err);
    capacity->decoders = count_decoders(major, minor);
    return measured;
}

/* FFmpeg's own ways to share a context either change its flags or need version 6.1. */
static bool find_context(CUcontext *context, siftcu_error *err)
{
    CUresult (*get_current)(CUcontext *) = NULL;
    if (!video_check_cuda(cudaGetDriverEntryPointByVersion("cuCtxGetCurrent", (void **)&get_current, DRIVER_API_VERSION,
                                                           cudaEnableDefault, NULL),
                          "reach the CUDA driver", err))
        return false;
    if (!get_current || get_current(context) != CUDA_SUCCESS || !*context)
        return VIDEO_FAIL(err, "cannot find the CUDA context");
    return true;
}

/* So that a frame's memory is allocated once, and then reused. */
static bool keep_freed_memory(int device, siftcu_error *err)
{
    cudaMemPool_t pool;
    uint64_t all = UINT64_MAX;
    return video_check_cuda(cudaDeviceGetDefaultMemPool(&pool, device), "find the GPU's memory pool", err) &&
           video_check_cuda(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &all),
                            "set up the GPU's memory pool", err);
}

static void destroy_stream(AVHWDeviceContext *hardware)
{
    (void)cudaStreamDestroy(hardware->user_opaque);
}

static bool init_hardware(AVBufferRef *reference, int device, siftcu_error *err)
{
    AVHWDeviceContext *hardware = (AVHWDeviceContext *)reference->data;
    AVCUDADeviceContext *cuda = hardware->hwctx;
    if (!video_check_cuda(cudaSetDevice(device), "select the GPU", err) || !find_context(&cuda->cuda_ctx, err) ||
        !keep_freed_memory(device, err) ||
        !video_check_cuda(cudaStreamCreateWithFlags(&cuda->stream, cudaStreamNonBlocking), "create a stream", err))
        return false;
    hardware->user_opaque = cuda->stream;
    hardware->free = destroy_stream;
    const int result = av_hwdevice_ctx_init(reference);
    if (result < 0)
        return VIDEO_FAIL(err, "FFmpeg cannot use the GPU: %s", av_err2str(result));
    return true;
}

bool video_nvdec_open(AVBufferRef **out, int device, siftcu_error *err)
{
    *out = av_hwdevice_ctx_alloc(AV_HWDEVICE_TYPE_CUDA);
    if (!*out)
        return VIDEO_FAIL(err, "out of memory");
    if (!init_hardware(*out, device, err))
        av_buffer_unref(out);
    return *out;
}

/* Whoever lets go of a frame has waited for the work that reads it. */
static void free_pixels(void *device, uint8_t *pixels)
{
    (void)cudaSetDevice((int)(intptr_t)device);
    (void)cudaFreeAsync(pixels, cudaStreamPerThread);
}

static bool allocate_pixels(AVFrame *frame, size_t bytes, cudaStream_t stream, siftcu_error *err)
{
    int device;
    void *pixels;
    if (!video_check_cuda(cudaGetDevice(&device), "find the GPU", err) ||
        !video_check_cuda(cudaMallocAsync(&pixels, bytes, stream), "allocate a decoded frame", err))
        return false;
    frame->buf[0] = av_buffer_create(pixels, bytes, free_pixels, (void *)(intptr_t)device, 0); // NOLINT(*-int-to-ptr)
    if (frame->buf[0])
        return true;
    (void)cudaFreeAsync(pixels, stream);
    return VIDEO_FAIL(err, "out of memory");
}

static bool copy_surface(AVFrame *copy, const AVFrame *surface, bool luma_only, siftcu_error *err)
{
    const AVHWFramesContext *surfaces = (const AVHWFramesContext *)surface->hw_frames_ctx->data;
    cudaStream_t stream = ((const AVCUDADeviceContext *)surfaces->device_ctx->hwctx)->stream;
    copy->format = surfaces->sw_format;
    copy->width = surface->width;
    copy->height = surface->height;
    int row_bytes[4], rows[4];
    if (av_frame_copy_props(copy, surface) < 0 || av_image_fill_linesizes(row_bytes, copy->format, copy->width) < 0)
        return VIDEO_FAIL(err, "cannot describe a decoded frame");

    const int planes = luma_only ? 1 : av_pix_fmt_count_planes(copy->format);
    size_t offsets[5] = {0};
    for (int i = 0; i < planes; i++) {
        rows[i] = AV_CEIL_RSHIFT(copy->height, i ? av_pix_fmt_desc_get(copy->format)->log2_chroma_h : 0);
        copy->linesize[i] = FFALIGN(row_bytes[i], ROW_ALIGNMENT);
        offsets[i + 1] = offsets[i] + (size_t)copy->linesize[i] * rows[i];
    }
    bool sound = allocate_pixels(copy, offsets[planes], stream, err);
    for (int i = 0; sound && i < planes; i++) {
        copy->data[i] = copy->buf[0]->data + offsets[i];
        sound =
            video_check_cuda(cudaMemcpy2DAsync(copy->data[i], copy->linesize[i], surface->data[i], surface->linesize[i],
                                               row_bytes[i], rows[i], cudaMemcpyDeviceToDevice, stream),
                             "copy a decoded frame", err);
    }
    return sound && video_check_cuda(cudaStreamSynchronize(stream), "finish a decoded frame", err);
}

bool video_nvdec_detach(AVFrame **frame, bool luma_only, siftcu_error *err)
{
    AVFrame *copy = av_frame_alloc();
    if (!copy)
        return VIDEO_FAIL(err, "out of memory");
    const bool copied = copy_surface(copy, *frame, luma_only, err);
    av_frame_free(frame);
    *frame = copy;
    return copied;
}
#endif
