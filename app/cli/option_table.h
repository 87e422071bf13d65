/* Every option: its name, the commands that take it, what its value may be, and where that goes. */
#ifndef APP_CLI_OPTION_TABLE_H
#define APP_CLI_OPTION_TABLE_H

#include "app/cli/options.h"

enum {
    FOR_PLAY = 1 << 0,
    FOR_CAMERA = 1 << 1,
    FOR_TRACK = 1 << 2,
    FOR_BENCH = 1 << 3,
    FOR_EXTRACT = 1 << 4,
    FOR_MATCH = 1 << 5,
    FOR_COLMAP = 1 << 6,
    FOR_SOLVE = 1 << 7,
    FOR_STABILISE = 1 << 8,
    FOR_OTHERS = 1 << 9,
    FOR_FOLDERS = FOR_COLMAP | FOR_SOLVE, /* which fill the one that -o names */
    FOR_STEADYING = FOR_PLAY | FOR_CAMERA | FOR_TRACK | FOR_STABILISE,
};

typedef enum option_kind {
    OPTION_FLAG,
    OPTION_WHOLE,        /* from `least` to `most` */
    OPTION_WHOLE_OR_ALL, /* the same, or "all" for INT_MAX */
    OPTION_REAL,         /* from `least` to `most` */
    OPTION_REAL_ABOVE,   /* the same, but not `least` itself */
    OPTION_LEVEL,        /* a sample value, of either sign */
    OPTION_TIME,
    OPTION_DURATION,
    OPTION_RATE,
    OPTION_SIZE,
    OPTION_FORMAT,
    OPTION_CHOICE, /* one of `words` */
    OPTION_SHARE,  /* of the picture, from a quarter to all */
    OPTION_PATH,   /* or other name, of what `words` describes */
    OPTION_TARGET, /* the same, and adds a surface */
    OPTION_REGION, /* adds a surface */
    OPTION_OUTPUT, /* a name that ends in one of `words` or, without them, any name or "-" */
} option_kind;

typedef struct option_rule {
    const char *name;
    int commands;
    option_kind kind;
    size_t offset; /* in `options` */
    int least, most;
    const char *words;
} option_rule;

enum { OPTION_COUNT = 54 };

extern const option_rule option_table[OPTION_COUNT];

/* Reports a bad value and gives false. */
bool option_apply(const option_rule *rule, const char *text, options *opts);

#endif
