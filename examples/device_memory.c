/* Draws a square in GPU memory and finds it, all on the caller's own stream. */
#include <cuda_runtime_api.h>
#include <siftcu.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 256, CORNER = 100, SQUARE = 9 };

static siftcu_error err;

static void check(siftcu_status status)
{
    if (status != SIFTCU_OK) {
        fprintf(stderr, "%s\n", err.message);
        exit(1);
    }
}

static void check_cuda(cudaError_t result)
{
    if (result != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(result));
        exit(1);
    }
}

int main(void)
{
    siftcu_context_params on_gpu = SIFTCU_CONTEXT_DEFAULTS;
    on_gpu.backend = SIFTCU_BACKEND_CUDA;
    siftcu_extractor_params params = SIFTCU_EXTRACTOR_DEFAULTS;
    params.results = SIFTCU_MEMORY_DEVICE;
    siftcu_context *context;
    siftcu_extractor *extractor;
    check(siftcu_context_create(&context, &on_gpu, &err));
    check(siftcu_extractor_create(&extractor, context, &params, &err));

    cudaStream_t stream;
    void *pixels;
    size_t pitch;
    check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    check_cuda(cudaMallocPitch(&pixels, &pitch, SIDE, SIDE));
    check_cuda(cudaMemset2DAsync(pixels, pitch, 0, SIDE, SIDE, stream));
    check_cuda(cudaMemset2DAsync((char *)pixels + CORNER * pitch + CORNER, pitch, 255, SQUARE, SQUARE, stream));

    siftcu_image image = SIFTCU_IMAGE_DEFAULTS;
    image.pixels = pixels;
    image.width = image.height = SIDE;
    image.stride = (ptrdiff_t)pitch;
    image.memory = SIFTCU_MEMORY_DEVICE;
    image.stream = stream; /* extraction follows the drawing, with no wait between */
    const siftcu_features *features;
    check(siftcu_extract(extractor, &image, &features, &err));

    siftcu_keypoint best = {0};
    check(siftcu_copy(context, &best, features->keypoints, features->count ? sizeof best : 0, &err));
    printf("%d features, the best at %.0f %.0f\n", features->count, best.x, best.y);

    siftcu_extractor_destroy(extractor);
    siftcu_context_destroy(context);
    check_cuda(cudaFree(pixels));
    check_cuda(cudaStreamDestroy(stream));
    return 0;
}
