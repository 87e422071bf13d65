/* The types of element that cross the binding, as the buffer protocol and DLPack name them. */
#ifndef PYTHON_BINDING_ELEMENT_H
#define PYTHON_BINDING_ELEMENT_H

#include "python/binding/dlpack.h"

typedef enum element { BOOL, UINT8, UINT16, INT32, INT64, FLOAT32, OTHER_ELEMENT } element;

static const struct {
    const char *format;
    dlpack_type type;
} element_names[] = {
    [BOOL] = {"?", {DLPACK_BOOL, 8, 1}},    [UINT8] = {"B", {DLPACK_UINT, 8, 1}},
    [UINT16] = {"H", {DLPACK_UINT, 16, 1}}, [INT32] = {"i", {DLPACK_INT, 32, 1}},
    [INT64] = {"l", {DLPACK_INT, 64, 1}},   [FLOAT32] = {"f", {DLPACK_FLOAT, 32, 1}},
};

static inline int element_bytes(element kind)
{
    return element_names[kind].type.bits / 8;
}

#endif
