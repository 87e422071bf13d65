/* SIGINT, SIGTERM and SIGHUP ask the program to stop at the next frame. A second signal ends it at once. */
#ifndef APP_INTERRUPT_H
#define APP_INTERRUPT_H

/* main() calls this before any command. */
void interrupt_catch_signals(void);

/* The signal that came, or 0. */
int interrupt_signal(void);

#endif
