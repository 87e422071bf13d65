/* Text from outside, such as a file's name, must not break a line, command the terminal or give away a password. */
#ifndef APP_CLI_PRINTABLE_H
#define APP_CLI_PRINTABLE_H

#include <stdbool.h>
#include <stddef.h>

/* Puts a question mark for each byte of a control character, and for each that is not UTF-8. */
void printable_clean(char *text);

/* Whether the bytes are the start of UTF-8 text, with no control character but white space. */
bool printable_is_text(const char *bytes, size_t count);

/* Cuts each URL in the text down to its scheme, host and port, since any other part may hold a secret. */
void printable_hide_secrets(char *text);

/* A file's name without its folders. A URL stays whole, for printable_hide_secrets(). */
const char *printable_base_name(const char *input);

/* The program's arguments, up to a NULL, which must last. They tell where a URL with spaces in it ends. */
void printable_set_arguments(char *const *arguments);

#endif
