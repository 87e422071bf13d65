/* Text from outside, such as a file's name, must not break a line or command the terminal. */
#ifndef APP_CLI_PRINTABLE_H
#define APP_CLI_PRINTABLE_H

/* Puts a question mark for each byte of a control character, and for each that is not UTF-8. */
void printable_clean(char *text);

/* Takes the user's name and password out of each URL in the text. */
void printable_hide_passwords(char *text);

#endif
