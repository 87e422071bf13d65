/* The hidden files and folders that outputs wait in, for a program that must end without closing them. */
#ifndef APP_LEFTOVERS_H
#define APP_LEFTOVERS_H

/* Copies the path of a file, or of a folder of files. For the main thread only. */
void leftovers_add(const char *path);

/* Removes those that still exist. A signal handler may call it. */
void leftovers_remove(void);

#endif
