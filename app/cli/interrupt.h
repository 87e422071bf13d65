/* SIGINT, SIGTERM and SIGHUP ask the program to stop at the next frame. A second signal ends it at once, and
 * removes the unfinished outputs. */
#ifndef APP_CLI_INTERRUPT_H
#define APP_CLI_INTERRUPT_H

/* main() calls this before any command. */
void interrupt_catch_signals(void);

/* The signal that came, or 0. */
int interrupt_signal(void);

/* From now on a second signal is ignored. */
void interrupt_let_finish(void);

#endif
