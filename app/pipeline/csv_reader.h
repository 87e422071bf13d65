/* Splits text into rows and fields, as RFC 4180 does, but with any separator and any kind of line end. */
#ifndef APP_PIPELINE_CSV_READER_H
#define APP_PIPELINE_CSV_READER_H

#include <stdbool.h>

typedef struct csv_reader {
    const char *next; /* the rest of the text, which ends with a NUL */
    char separator;
    int line;            /* that `next` is in */
    bool row_ended;      /* with the last field */
    bool unclosed_quote; /* in some field, which therefore took the rest of the text */
} csv_reader;

/* A part of the text, without the quotes and spaces around it. */
typedef struct csv_field {
    const char *text;
    int length;
} csv_field;

/* At the end of the text, it gives an empty field that ends a row. */
csv_field csv_read_field(csv_reader *reader);

/* Quotes in it mean nothing. */
void csv_skip_line(csv_reader *reader);

/* The text from `start` up to `end`, without the spaces around it. */
csv_field csv_trim(const char *start, const char *end);

#endif
