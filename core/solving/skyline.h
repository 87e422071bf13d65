/* A symmetric matrix whose rows each begin at some column, so that its factors take no more room than it does. */
#ifndef SIFTCU_CORE_SOLVING_SKYLINE_H
#define SIFTCU_CORE_SOLVING_SKYLINE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct siftcu_skyline {
    int size;
    int *first;      /* each row's first column */
    size_t *offsets; /* where each row's column 0 would be */
    double *values;  /* of the lower triangle */
} siftcu_skyline;

static inline double *siftcu_skyline_row(const siftcu_skyline *matrix, int row)
{
    return matrix->values + matrix->offsets[row];
}

/* Sets the offsets from the first columns, and gives how many values there are. */
size_t siftcu_skyline_lay_out(siftcu_skyline *matrix);

/* Replaces it with Cholesky's factor, with the reciprocals on the diagonal. False if it is not positive definite. */
bool siftcu_skyline_factorise(siftcu_skyline *matrix);

/* Replaces v with the solution of M x = v, given M's factor. */
void siftcu_skyline_solve(const siftcu_skyline *factor, double *v);

#endif
