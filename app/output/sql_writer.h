/* Fills a new SQLite file in one transaction, on a thread of its own. Failures are reported. */
#ifndef APP_OUTPUT_SQL_WRITER_H
#define APP_OUTPUT_SQL_WRITER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct sql_writer sql_writer;

typedef struct sql_value {
    enum { SQL_INTEGER, SQL_REAL, SQL_TEXT, SQL_BLOB } kind;
    int64_t integer;
    double real;
    const void *data;
    size_t bytes;
} sql_value;

/* Close the writer whether or not this succeeds. */
bool sql_writer_open(sql_writer **out, const char *path, const char *schema);

/* Queues a statement with copies of its values; `sql` itself must last. Its failure shows in a later call. */
bool sql_writer_add(sql_writer *writer, const char *sql, const sql_value *values, int count);

/* Gives whether the file is complete, which it can be only if `keep` is set. */
bool sql_writer_close(sql_writer *writer, bool keep);

#endif
