/* The program's commands, a file to each. They report their own failures and return the exit status. */
#ifndef APP_COMMANDS_COMMANDS_H
#define APP_COMMANDS_COMMANDS_H

#include "app/cli/options.h"

int command_bench(const options *opts);
int command_camera(const options *opts);
int command_colmap(const options *opts);
int command_devices(const options *opts);
int command_extract(const options *opts);
int command_help(const options *opts);
int command_match(const options *opts);
int command_play(const options *opts);
int command_solve(const options *opts);
int command_stabilise(const options *opts);
int command_track(const options *opts);
int command_version(const options *opts);

#endif
