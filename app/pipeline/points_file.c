#include "app/pipeline/points_file.h"

#include "app/cli/report.h"
#include "app/pipeline/csv_reader.h"
#include "app/pipeline/growth.h"
#include "app/pipeline/whole_file.h"

#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define MAX_MEBIBYTES 256
#define LAST_HEADER_LINE 20 /* a title or comments may come first */
#define MAX_NUMBER_CHARS 64
#define MAX_ID 1e15 /* which a double still holds exactly */
#define SEPARATORS ",;\t "
#define DIGITS "0123456789"
#define NUMPY_COMMENT "# " /* savetxt() puts it before the header */
#define UTF8_MARK "\xef\xbb\xbf"

typedef enum column { COLUMN_FRAME, COLUMN_X, COLUMN_Y, COLUMN_TRACK, COLUMN_ID, COLUMN_COUNT } column;

static const char *const column_names[COLUMN_COUNT] = {"frame", "x", "y", "track", "id"};
static const char *const pixel_units[] = {"px", "pix", "pixel", "pixels"};

/* How the file uses a point or a comma in its numbers. */
typedef struct mark_use {
    bool decimal;       /* in some number it can be nothing else */
    csv_field doubtful; /* the first, such as 1,234, in which it might group thousands */
    int doubtful_line;
} mark_use;

typedef struct table {
    const char *name;
    csv_reader reader;
    int line;                    /* where the current row begins */
    int width;                   /* the header's fields */
    int indices[COLUMN_COUNT];   /* among them, or -1 */
    bool repeated[COLUMN_COUNT]; /* in the header */
    mark_use point, comma;
    point_choice *rows;
    int count, capacity;
} table;

bool points_file_report(const char *name, int line, const char *format, ...)
{
    char cause[sizeof(siftcu_error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return report_error("%s: line %d: %s", name, line, cause);
}

static bool is_whole(column kind)
{
    return kind != COLUMN_X && kind != COLUMN_Y;
}

static bool spells(csv_field field, const char *word)
{
    return field.length == (int)strlen(word) && strncasecmp(field.text, word, field.length) == 0;
}

/* Takes a unit in brackets off the end of a heading, as from "x (px)" or "x [px]". It has no text if there is none. */
static csv_field take_unit(csv_field *heading)
{
    const char *end = heading->text + heading->length - 1;
    if (heading->length == 0 || (*end != ')' && *end != ']'))
        return (csv_field){0};
    const char *start = memchr(heading->text, *end == ')' ? '(' : '[', heading->length);
    if (!start)
        return (csv_field){0};
    *heading = csv_trim(heading->text, start);
    return csv_trim(start + 1, end);
}

static bool is_pixel_unit(csv_field unit)
{
    for (size_t i = 0; i < sizeof pixel_units / sizeof *pixel_units; i++)
        if (spells(unit, pixel_units[i]))
            return true;
    return false;
}

/* A position in any other unit, such as "x (mm)", is some other column. */
static void read_heading(table *file)
{
    csv_field name = csv_read_field(&file->reader);
    const csv_field unit = take_unit(&name);
    if (file->reader.separator == ' ' && name.length == 0 && is_pixel_unit(unit))
        return; /* a space has parted it from its heading */
    for (column i = 0; i < COLUMN_COUNT; i++) {
        if (!spells(name, column_names[i]) || (unit.text && !is_whole(i) && !is_pixel_unit(unit)))
            continue;
        file->repeated[i] = file->indices[i] >= 0;
        file->indices[i] = file->width;
    }
    file->width++;
}

/* Reads a row, and gives whether it is the header. */
static bool read_header(table *file)
{
    file->line = file->reader.line;
    file->width = 0;
    for (column i = 0; i < COLUMN_COUNT; i++)
        file->indices[i] = -1;
    if (strncmp(file->reader.next, NUMPY_COMMENT, strlen(NUMPY_COMMENT)) == 0)
        file->reader.next += strlen(NUMPY_COMMENT);
    do
        read_heading(file);
    while (!file->reader.row_ended);
    if (file->indices[COLUMN_TRACK] >= 0)
        file->indices[COLUMN_ID] = -1;
    return file->indices[COLUMN_FRAME] >= 0 && file->indices[COLUMN_X] >= 0 && file->indices[COLUMN_Y] >= 0;
}

static bool require_none_repeated(const table *file)
{
    for (column i = 0; i < COLUMN_COUNT; i++)
        if (file->indices[i] >= 0 && file->repeated[i])
            return points_file_report(file->name, file->line, "two columns are named %s", column_names[i]);
    return true;
}

/* The separator is the one that makes a header of some row. */
static bool find_header(table *file, const char *text)
{
    for (const char *separator = SEPARATORS; *separator; separator++) {
        file->reader = (csv_reader){.next = text, .separator = *separator, .line = 1};
        while (*file->reader.next && file->reader.line <= LAST_HEADER_LINE)
            if (read_header(file))
                return require_none_repeated(file);
    }
    return points_file_report(file->name, 1, "there is no header that names the columns frame, x and y, in pixels");
}

static bool might_group_thousands(const char *number, const char *mark, column kind)
{
    const long thousands = strtol(number, NULL, 10);
    return strlen(mark + 1) == 3 && strspn(mark + 1, DIGITS) == 3 && thousands >= 1 &&
           thousands <= (is_whole(kind) ? 999 : SIFTCU_MAX_SIDE / 1000);
}

/* Gives NaN for anything but a decimal number. */
static double read_number(table *file, csv_field field, column kind)
{
    if (field.length == 0 || field.length >= MAX_NUMBER_CHARS ||
        (int)strspn(field.text, DIGITS ".,eE+-") < field.length)
        return NAN;
    char number[MAX_NUMBER_CHARS] = "";
    memcpy(number, field.text, field.length);
    char *mark = strpbrk(number, ".,");
    if (mark) {
        mark_use *use = *mark == '.' ? &file->point : &file->comma;
        if (!might_group_thousands(number, mark, kind))
            use->decimal = true;
        else if (use->doubtful_line == 0)
            *use = (mark_use){use->decimal, field, file->line};
        *mark = '.';
    }
    char *end = NULL;
    const double value = strtod(number, &end);
    return *end ? NAN : value;
}

static bool read_value(table *file, csv_field field, column kind, double *value)
{
    const char *name = column_names[kind];
    if (field.length == 0)
        return points_file_report(file->name, file->line, "%s is missing", name);
    *value = read_number(file, field, kind);
    const int shown = field.length < MAX_NUMBER_CHARS ? field.length : MAX_NUMBER_CHARS;
    const double most = kind == COLUMN_TRACK || kind == COLUMN_ID ? MAX_ID : INT_MAX;
    if (is_whole(kind) && !(*value >= 0 && *value <= most && *value == floor(*value)))
        return points_file_report(file->name, file->line, "%s must be a whole number from 0 to %.0f, not '%.*s'", name,
                                  most, shown, field.text);
    if (!(fabs(*value) <= most))
        return points_file_report(file->name, file->line, "%s must be a number of pixels, not '%.*s'", name, shown,
                                  field.text);
    return true;
}

static bool add_row(table *file, const csv_field fields[COLUMN_COUNT])
{
    double values[COLUMN_COUNT] = {[COLUMN_ID] = file->count};
    for (column i = 0; i < COLUMN_COUNT; i++)
        if (file->indices[i] >= 0 && !read_value(file, fields[i], i, &values[i]))
            return false;
    point_choice *grown = grow_if_full(file->rows, sizeof *grown, file->count, &file->capacity);
    if (!grown)
        return report_error("out of memory");
    file->rows = grown;
    const double id = values[file->indices[COLUMN_TRACK] >= 0 ? COLUMN_TRACK : COLUMN_ID];
    file->rows[file->count++] = (point_choice){(int64_t)values[COLUMN_FRAME], (int64_t)id, (float)values[COLUMN_X],
                                               (float)values[COLUMN_Y], file->line};
    return true;
}

/* In a first column that is not read, "#1" is a label. */
static bool is_at_comment(const table *file)
{
    const char *text = file->reader.next + strspn(file->reader.next, " ");
    if (*text != '#')
        return false;
    for (column i = 0; i < COLUMN_COUNT; i++)
        if (file->indices[i] == 0)
            return true;
    return text[1] == ' ';
}

static bool read_row(table *file)
{
    csv_field fields[COLUMN_COUNT] = {0};
    int index = 0, width = 0; /* up to the last field that is not empty */
    file->line = file->reader.line;
    do {
        const csv_field field = csv_read_field(&file->reader);
        for (column i = 0; i < COLUMN_COUNT; i++)
            if (file->indices[i] == index)
                fields[i] = field;
        index++;
        if (field.length > 0)
            width = index;
    } while (!file->reader.row_ended);

    if (file->reader.unclosed_quote)
        return points_file_report(file->name, file->line, "a quotation mark is never closed");
    if (width > file->width)
        return points_file_report(
            file->name, file->line, "it has %d fields, but the header has %d%s", width, file->width,
            file->reader.separator == ',' ? "; decimal commas need semicolons between fields" : "");
    return width == 0 || add_row(file, fields);
}

/* `usual` tells whether the mark is taken as decimal where the file's other numbers give no sign. */
static bool check_mark(const table *file, const mark_use *mark, const mark_use *other, bool usual)
{
    if (mark->doubtful_line == 0 || mark->decimal || (usual && !other->decimal))
        return true;
    return points_file_report(file->name, mark->doubtful_line,
                              "'%.*s' may have decimals or thousands; use decimal points, and do not group digits",
                              mark->doubtful.length, mark->doubtful.text);
}

static bool read_table(table *file, const char *text)
{
    if (strncmp(text, UTF8_MARK, strlen(UTF8_MARK)) == 0)
        text += strlen(UTF8_MARK);
    if (!find_header(file, text))
        return false;
    while (*file->reader.next) {
        if (is_at_comment(file))
            csv_skip_line(&file->reader);
        else if (!read_row(file))
            return false;
    }
    if (file->count == 0)
        return report_error("%s: it has a header, but no points", file->name);
    return check_mark(file, &file->point, &file->comma, true) &&
           check_mark(file, &file->comma, &file->point, file->reader.separator == ';');
}

static bool check_text(const whole_file *content, const char *name)
{
    if (strlen(content->text) < content->size)
        return report_error("%s: it is UTF-16, a workbook or other binary data; save it as CSV in UTF-8", name);
    return true;
}

bool points_file_read(const char *name, point_choice **points, int *count)
{
    whole_file content;
    table file = {.name = name};
    const bool read =
        whole_file_read(&content, name, MAX_MEBIBYTES) && check_text(&content, name) && read_table(&file, content.text);
    free(content.text);
    *points = file.rows;
    *count = file.count;
    return read;
}
