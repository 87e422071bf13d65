/* Writing to pipes, terminals and devices, whose reader may keep a writer waiting for ever. After a signal, a reader
 * that takes nothing for two seconds counts as gone. On a failure errno says why, and is EPIPE for such a reader. */
#ifndef APP_OUTPUT_PIPE_WRITING_H
#define APP_OUTPUT_PIPE_WRITING_H

#include <stdbool.h>
#include <stdio.h>

/* Waits for a named pipe's reader, but not past a signal. Gives a descriptor, or -1. */
int pipe_open(const char *path);

/* Waits until a few lines can be written. */
bool pipe_wait_writable(int descriptor);

/* As fdopen() for writing, on any kind of file. One that is added to cannot seek, so what it held is safe. */
FILE *pipe_stream(int descriptor);

#endif
