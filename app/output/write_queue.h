/* A thread that writes the slots of a ring in order, while the caller fills the next ones. The slots are the caller's
 * memory, and are known here only by their index. */
#ifndef APP_OUTPUT_WRITE_QUEUE_H
#define APP_OUTPUT_WRITE_QUEUE_H

#include <stdbool.h>

typedef struct write_queue write_queue;

/* Runs on the thread, which ends once it gives false. */
typedef bool slot_writer(void *owner, int slot);

/* Reports a failure and gives NULL. */
write_queue *write_queue_start(int slots, slot_writer *write, void *owner);

/* Waits until the next slot has been written, and gives it to the caller, who may hold fewer than all at once. Gives
 * false if the thread has ended. */
bool write_queue_reserve(write_queue *queue, int *slot);

/* Hands the thread the oldest slot that the caller holds. */
void write_queue_submit(write_queue *queue);

/* Waits for what was submitted, and frees the queue. Accepts NULL. */
void write_queue_stop(write_queue *queue);

#endif
