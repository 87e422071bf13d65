#include "core/sift/descriptor.h"

static const float gaussian_cells = 2.0f; /* the window's sigma is half its width, as in Lowe */

/* A cell's side. Lowe's is 3 sigmas; the wider one gives fewer wrong matches. */
static const float classic_cell_sigmas = 3.0f, root_cell_sigmas = 3.5f;

/* A cell's weight at `position`, which is in cells from the keypoint. */
static float cell_weight(int cell, float position)
{
    const float centre = (float)cell - 0.5f * (SIFTCU_DESCRIPTOR_CELLS - 1);
    const float share = fmaxf(0.0f, 1.0f - fabsf(position - centre));
    return share * expf(-0.5f * position * position / (gaussian_cells * gaussian_cells));
}

void siftcu_lay_out_descriptor(siftcu_descriptor_layout *layout, siftcu_descriptor kind)
{
    const float cell_sigmas = kind == SIFTCU_DESCRIPTOR_ROOT ? root_cell_sigmas : classic_cell_sigmas;
    layout->kind = kind;
    layout->spacing = cell_sigmas * (SIFTCU_DESCRIPTOR_CELLS + 1) / SIFTCU_DESCRIPTOR_GRID;
    for (int cell = 0; cell < SIFTCU_DESCRIPTOR_CELLS; cell++)
        for (int i = 0; i < SIFTCU_DESCRIPTOR_GRID; i++) {
            const float sigmas = ((float)i - 0.5f * (SIFTCU_DESCRIPTOR_GRID - 1)) * layout->spacing;
            layout->window[cell][i] = cell_weight(cell, sigmas / cell_sigmas);
        }
}
