#include "cpu/parallel.h"

#include "core/image.h"
#include "core/sift/stretch.h"

siftcu_range siftcu_cpu_range(const siftcu_image *image)
{
    if (!siftcu_needs_stretch(image))
        return (siftcu_range){image->black, image->white};
    siftcu_stretch_workspace work;
    return siftcu_stretch(image, &work);
}
