/* The normal equations of small problems in least squares. */
#ifndef APP_COMMANDS_COLMAP_EQUATIONS_H
#define APP_COMMANDS_COLMAP_EQUATIONS_H

/* A row has a factor for each unknown, of which there may be 12, and last the value that they are to explain. */
enum { VALUE = 12, COLUMNS };

typedef struct equations {
    double m[COLUMNS][COLUMNS];
} equations;

static inline void equations_add(equations *restrict system, const double row[restrict COLUMNS], double weight)
{
    for (int i = 0; i < VALUE; i++)
        for (int j = 0; j < COLUMNS; j++)
            system->m[i][j] += weight * row[i] * row[j];
}

/* Gauss-Jordan elimination of some unknowns, in place. Their solution is left in the last column, and the inverse of
 * their block where the block was. */
static inline void equations_eliminate(equations *system, int first, int end)
{
    for (int pivot = first; pivot < end; pivot++) {
        double *row = system->m[pivot];
        const double reciprocal = 1 / row[pivot];
        row[pivot] = 1;
        for (int j = 0; j < COLUMNS; j++)
            row[j] *= reciprocal;
        for (int i = 0; i < VALUE; i++) {
            if (i == pivot)
                continue;
            const double factor = system->m[i][pivot];
            system->m[i][pivot] = 0;
            for (int j = 0; j < COLUMNS; j++)
                system->m[i][j] -= factor * row[j];
        }
    }
}

#endif
