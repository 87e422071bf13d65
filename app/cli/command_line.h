/* Turns the program's arguments into a command and its options. */
#ifndef APP_CLI_COMMAND_LINE_H
#define APP_CLI_COMMAND_LINE_H

#include "app/cli/options.h"

typedef int (*command_function)(const options *opts);

/* Reports wrong usage and gives NULL. --help and --version are commands too. */
command_function command_line_parse(int argc, char **argv, options *opts);

#endif
