#ifndef SIFTCU_CORE_GEOMETRY_MEDIAN_H
#define SIFTCU_CORE_GEOMETRY_MEDIAN_H

#include <stdbool.h>

/* Moves the values that are below the pivot, or if `inclusive` not above it, to the front, and gives how many. It has
 * no branch to mispredict. */
static inline int siftcu_partition(double *values, int count, double pivot, bool inclusive)
{
    int front = 0;
    for (int i = 0; i < count; i++) {
        const double value = values[i];
        values[i] = values[front];
        values[front] = value;
        front += inclusive ? !(value > pivot) : value < pivot;
    }
    return front;
}

/* The value that would have the index `rank` if they were sorted, by quickselect. It reorders them. */
static inline double siftcu_select(double *values, int count, int rank)
{
    for (;;) {
        const double pivot = values[count / 2];
        int front = siftcu_partition(values, count, pivot, false);
        if (front == 0) { /* the least, whose equals must go too */
            front = siftcu_partition(values, count, pivot, true);
            if (rank < front)
                return pivot;
        }
        if (rank < front) {
            count = front;
        } else {
            values += front;
            count -= front;
            rank -= front;
        }
    }
}

/* The lower median, or 0 of no values. It reorders them. */
static inline double siftcu_median(double *values, int count)
{
    return count > 0 ? siftcu_select(values, count, (count - 1) / 2) : 0;
}

#endif
