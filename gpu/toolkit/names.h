/* CUDA 13's names for the calls that CUDA 12 spells otherwise. */
#ifndef SIFTCU_GPU_TOOLKIT_NAMES_H
#define SIFTCU_GPU_TOOLKIT_NAMES_H

#include <cuda_runtime_api.h>

#if CUDART_VERSION < 13000
#define cudaGraphAddDependencies cudaGraphAddDependencies_v2
#endif

#endif
