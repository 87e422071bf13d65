/* Warp-wide matrix products on tensor cores: C (16 x 8) += A (16 x K) B (K x 8).
 *
 * A register holds neighbours along K: two halves (K = 16) or four bytes (K = 32). With group = lane / 4 and
 * member = lane % 4, a lane holds the member'th such run of
 *     A: x row group, y row group + 8, both in the first half of K; z and w likewise in the second half
 *     B: column group, in the first and second half of K
 * and of C it holds columns 2 member and 2 member + 1: [0] and [1] in row group, [2] and [3] in row group + 8.
 * Turing has only smaller shapes, from which these are put together. */
#ifndef SIFTCU_GPU_TENSOR_CUH
#define SIFTCU_GPU_TENSOR_CUH

#include "gpu/kernel.cuh"

DEVICE void multiply_halves(float (&c)[4], uint4 a, uint32_t b0, uint32_t b1)
{
#if __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
        : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
        : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1));
#else
    for (int half = 0; half < 2; half++)
        asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
            : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
            : "r"(half ? a.z : a.x), "r"(half ? a.w : a.y), "r"(half ? b1 : b0));
#endif
}

DEVICE void multiply_bytes(int (&c)[4], uint4 a, uint32_t b0, uint32_t b1)
{
#if __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
        : "+r"(c[0]), "+r"(c[1]), "+r"(c[2]), "+r"(c[3])
        : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1));
#else
    const uint32_t quarters[4] = {a.x, a.y, a.z, a.w};
    for (int i = 0; i < 4; i++)
        asm("mma.sync.aligned.m8n8k16.row.col.s32.u8.u8.s32 {%0,%1}, {%2}, {%3}, {%0,%1};"
            : "+r"(c[i % 2 * 2]), "+r"(c[i % 2 * 2 + 1])
            : "r"(quarters[i]), "r"(i / 2 ? b1 : b0));
#endif
}

/* Loads four 8 x 8 blocks of halves from shared memory, each as one register of B with its rows for columns.
 * Lane l points at row l % 8 of block l / 8. */
DEVICE uint4 load_blocks(const __half *row)
{
    uint4 blocks;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(blocks.x), "=r"(blocks.y), "=r"(blocks.z), "=r"(blocks.w)
                 : "r"((uint32_t)__cvta_generic_to_shared(row))
                 : "memory");
    return blocks;
}

#endif
