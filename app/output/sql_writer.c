#include "app/output/sql_writer.h"

#include "app/cli/report.h"
#include "app/output/write_queue.h"

#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>

enum { QUEUED_STATEMENTS = 128 };

/* The file needs no journal, since a failed one is thrown away. Each page is a write of its own, so they are four times
 * the usual size; larger ones waste a tenth of the file. */
static const char opening[] = "PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; BEGIN";

/* The bytes of its texts and blobs follow the values. */
typedef struct statement {
    const char *sql;
    int count;
    sql_value values[];
} statement;

struct sql_writer {
    sqlite3 *db;
    write_queue *queue;
    statement *queued[QUEUED_STATEMENTS];
    bool failed; /* the thread's, until it ends */
};

static bool check(const sql_writer *writer, bool succeeded)
{
    return succeeded || report_error("cannot write the database: %s", sqlite3_errmsg(writer->db));
}

static bool execute(const sql_writer *writer, const char *sql)
{
    return check(writer, sqlite3_exec(writer->db, sql, NULL, NULL, NULL) == SQLITE_OK);
}

static int bind(sqlite3_stmt *prepared, int position, sql_value value)
{
    switch (value.kind) {
    case SQL_INTEGER:
        return sqlite3_bind_int64(prepared, position, value.integer);
    case SQL_REAL:
        return sqlite3_bind_double(prepared, position, value.real);
    case SQL_TEXT:
        return sqlite3_bind_text64(prepared, position, value.data, value.bytes, SQLITE_STATIC, SQLITE_UTF8);
    default:
        return sqlite3_bind_blob64(prepared, position, value.data, value.bytes, SQLITE_STATIC);
    }
}

static bool run_statement(void *owner, int slot)
{
    sql_writer *writer = owner;
    const statement *next = writer->queued[slot];
    sqlite3_stmt *prepared = NULL;
    int result = sqlite3_prepare_v2(writer->db, next->sql, -1, &prepared, NULL);
    for (int i = 0; i < next->count && result == SQLITE_OK; i++)
        result = bind(prepared, i + 1, next->values[i]);
    writer->failed = !check(writer, result == SQLITE_OK && sqlite3_step(prepared) == SQLITE_DONE);
    sqlite3_finalize(prepared);
    return !writer->failed;
}

bool sql_writer_open(sql_writer **out, const char *path, const char *schema)
{
    sql_writer *writer = *out = calloc(1, sizeof *writer);
    if (!writer)
        return report_error("out of memory");
    if (!check(writer, sqlite3_open(path, &writer->db) == SQLITE_OK) || !execute(writer, opening) ||
        !execute(writer, schema))
        return false;
    writer->queue = write_queue_start(QUEUED_STATEMENTS, run_statement, writer);
    return writer->queue;
}

static statement *copy_statement(const char *sql, const sql_value *values, int count)
{
    size_t bytes = sizeof(statement) + count * sizeof *values;
    for (int i = 0; i < count; i++)
        bytes += values[i].bytes;
    statement *copy = malloc(bytes);
    if (!copy)
        return NULL;
    *copy = (statement){sql, count};
    char *data = (char *)(copy->values + count);
    for (int i = 0; i < count; data += values[i++].bytes) {
        copy->values[i] = values[i];
        if (values[i].data)
            copy->values[i].data = memcpy(data, values[i].data, values[i].bytes);
    }
    return copy;
}

bool sql_writer_add(sql_writer *writer, const char *sql, const sql_value *values, int count)
{
    int slot;
    if (!write_queue_reserve(writer->queue, &slot))
        return false;
    free(writer->queued[slot]);
    writer->queued[slot] = copy_statement(sql, values, count);
    if (!writer->queued[slot])
        return report_error("out of memory");
    write_queue_submit(writer->queue);
    return true;
}

bool sql_writer_close(sql_writer *writer, bool keep)
{
    if (!writer)
        return false;
    write_queue_stop(writer->queue);
    const bool complete = keep && !writer->failed && execute(writer, "COMMIT");
    sqlite3_close(writer->db);
    for (int i = 0; i < QUEUED_STATEMENTS; i++)
        free(writer->queued[i]);
    free(writer);
    return complete;
}
