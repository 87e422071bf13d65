/* siftcu devices: the processors that can do the work, and why any cannot. */
#include "app/cli/report.h"
#include "app/commands/commands.h"

#include <stdio.h>

static void print_device(siftcu_backend backend, int device)
{
    siftcu_context_params params = SIFTCU_CONTEXT_DEFAULTS;
    params.backend = backend;
    params.device = device;
    if (backend == SIFTCU_BACKEND_CUDA)
        printf("cuda %-2d ", device);
    else
        printf("cpu     ");

    siftcu_context *context = NULL;
    siftcu_error err;
    if (siftcu_context_create(&context, &params, &err) != SIFTCU_OK) {
        printf("unusable: %s\n", err.message);
        return;
    }
    const siftcu_context_info *info = siftcu_context_describe(context);
    if (backend == SIFTCU_BACKEND_CUDA)
        printf("%s, compute capability %d.%d, %.1f GiB\n", info->name, info->compute_capability / 10,
               info->compute_capability % 10, (double)info->memory_bytes / (1 << 30));
    else
        printf("%s, " COUNT("thread") "\n", info->name, COUNTED(info->threads));
    siftcu_context_destroy(context);
}

int command_devices(const options *opts)
{
    (void)opts;
    int count = 0;
    siftcu_error err;
    if (siftcu_count_cuda_devices(&count, &err) == SIFTCU_OK) {
        for (int device = 0; device < count; device++)
            print_device(SIFTCU_BACKEND_CUDA, device);
    } else {
        printf("cuda    none: %s\n", err.message);
    }
    print_device(SIFTCU_BACKEND_CPU, 0);
    return STATUS_DONE;
}
