/* Answers as CUDA does on a machine with the trouble that GPU_TROUBLE names. If that is unset, CUDA itself answers. */
#include "tests/faults/injector.h"

#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <string.h>

static bool pretending(void)
{
    return getenv("GPU_TROUBLE");
}

static cudaError_t error_if(const char *trouble, cudaError_t error)
{
    const char *named = getenv("GPU_TROUBLE");
    return named && strcmp(named, trouble) == 0 ? error : cudaSuccess;
}

WRAPPER(cudaError_t, cudaDriverGetVersion, int *version)
{
    if (!pretending())
        return cudaDriverGetVersion(version);
    *version = CUDART_VERSION;
    if (error_if("no driver", cudaErrorInsufficientDriver))
        *version = 0;
    if (error_if("old driver", cudaErrorInsufficientDriver) ||
        error_if("old driver that starts", cudaErrorInsufficientDriver))
        *version = 12020;
    return cudaSuccess;
}

WRAPPER(cudaError_t, cudaGetDeviceCount, int *count)
{
    if (!pretending())
        return cudaGetDeviceCount(count);
    const cudaError_t result = error_if("no driver", cudaErrorInsufficientDriver) |
                               error_if("old driver", cudaErrorInsufficientDriver) |
                               error_if("no device", cudaErrorNoDevice);
    *count = result == cudaSuccess;
    return result;
}

WRAPPER(cudaError_t, cudaGetDeviceProperties, struct cudaDeviceProp *properties, int device)
{
    if (!pretending())
        return cudaGetDeviceProperties(properties, device);
    *properties = (struct cudaDeviceProp){.name = "Stand-in", .major = 6, .minor = 1, .multiProcessorCount = 1};
    return cudaSuccess;
}

WRAPPER(cudaError_t, cudaSetDevice, int device)
{
    if (!pretending())
        return cudaSetDevice(device);
    return error_if("no memory", cudaErrorMemoryAllocation) | error_if("taken", cudaErrorDevicesUnavailable);
}

WRAPPER(cudaError_t, cudaFuncGetAttributes, struct cudaFuncAttributes *attributes, const void *kernel)
{
    if (!pretending())
        return cudaFuncGetAttributes(attributes, kernel);
    return error_if("no kernel", cudaErrorNoKernelImageForDevice) |
           error_if("no memory for kernels", cudaErrorMemoryAllocation);
}
