#include "app/pipeline/csv_reader.h"

#include <string.h>

static bool is_padding(char character)
{
    return character == ' ' || character == '\t';
}

csv_field csv_trim(const char *start, const char *end)
{
    while (start < end && is_padding(*start))
        start++;
    while (start < end && is_padding(end[-1]))
        end--;
    return (csv_field){start, (int)(end - start)};
}

static void advance(csv_reader *reader)
{
    const char passed = *reader->next++;
    reader->line += passed == '\n' || (passed == '\r' && *reader->next != '\n');
}

/* A separator or a line end. */
static void pass_delimiter(csv_reader *reader)
{
    if (strncmp(reader->next, "\r\n", 2) == 0)
        advance(reader);
    if (*reader->next)
        advance(reader);
}

/* From an opening quote to just past the closing one. Gives what they enclose. */
static csv_field read_quoted(csv_reader *reader)
{
    const char *start = ++reader->next;
    for (; *reader->next; advance(reader)) {
        if (*reader->next != '"')
            continue;
        if (*++reader->next != '"')
            return csv_trim(start, reader->next - 1);
    }
    reader->unclosed_quote = true;
    return csv_trim(start, reader->next);
}

csv_field csv_read_field(csv_reader *reader)
{
    const char stops[] = {reader->separator, '\r', '\n', '\0'};
    reader->next += strspn(reader->next, reader->separator == '\t' ? " " : " \t");
    const char *start = reader->next;
    const csv_field quoted = *start == '"' ? read_quoted(reader) : (csv_field){0};
    const char *rest = reader->next;
    reader->next += strcspn(rest, stops);
    const bool only_quoted = quoted.text && csv_trim(rest, reader->next).length == 0;
    const csv_field field = only_quoted ? quoted : csv_trim(start, reader->next);

    reader->row_ended = *reader->next != reader->separator;
    pass_delimiter(reader);
    return field;
}

void csv_skip_line(csv_reader *reader)
{
    reader->next += strcspn(reader->next, "\r\n");
    pass_delimiter(reader);
}
