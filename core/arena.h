/* One allocation, carved into buffers. Carve once to measure it, allocate, then carve again in the same way. */
#ifndef SIFTCU_CORE_ARENA_H
#define SIFTCU_CORE_ARENA_H

#include <stddef.h>
#include <stdint.h>

typedef struct siftcu_arena {
    uint8_t *memory; /* NULL while measuring */
    size_t bytes;
} siftcu_arena;

static inline void *siftcu_carve(siftcu_arena *arena, size_t count, size_t size)
{
    const size_t alignment = 512; /* what a texture needs */
    void *buffer = arena->memory ? arena->memory + arena->bytes : NULL;
    arena->bytes += (count * size + alignment - 1) / alignment * alignment;
    return buffer;
}

#define SIFTCU_CARVE(pointer, arena, count) ((pointer) = siftcu_carve(arena, count, sizeof *(pointer)))

/* The capacity of a buffer that grows. It doubles, so that inputs of creeping size cost few allocations. */
static inline int siftcu_capacity_for(int count)
{
    int capacity = 1024; /* less would save nothing worth an allocation */
    while (capacity < count)
        capacity *= 2;
    return capacity;
}

#endif
