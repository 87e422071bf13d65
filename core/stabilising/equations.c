#include "core/stabilising/equations.h"

static int first_met(int frame)
{
    return siftcu_max(frame - (SIFTCU_SPAN - 1), 0);
}

void siftcu_equations_start(siftcu_equations *equations, int frames, int modes)
{
    const int size = frames * modes;
    equations->modes = modes;
    equations->matrix = (siftcu_skyline){size, equations->first, equations->offsets, equations->values};
    for (int row = 0; row < size; row++)
        equations->first[row] = first_met(row / modes) * modes;
    memset(equations->values, 0, siftcu_skyline_lay_out(&equations->matrix) * sizeof *equations->values);
    memset(equations->right, 0, size * sizeof *equations->right);
}

void siftcu_equations_extract(siftcu_equations *equations, const siftcu_equations *from, int modes)
{
    const int frames = from->matrix.size / from->modes;
    siftcu_equations_start(equations, frames, modes);
    for (int frame = 0; frame < frames; frame++)
        for (int mode = 0; mode < modes; mode++)
            for (int earlier = first_met(frame); earlier <= frame; earlier++)
                memcpy(siftcu_equations_block(equations, frame, mode, earlier),
                       siftcu_equations_block(from, frame, mode, earlier),
                       (earlier < frame ? modes : mode + 1) * sizeof(double));
}

void siftcu_equations_solve(siftcu_equations *equations)
{
    if (siftcu_skyline_factorise(&equations->matrix))
        siftcu_skyline_solve(&equations->matrix, equations->right);
    else
        memset(equations->right, 0, equations->matrix.size * sizeof *equations->right);
}
