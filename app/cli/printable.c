#include "app/cli/printable.h"

#include <ctype.h>
#include <locale.h>
#include <string.h>
#include <sys/param.h>
#include <wchar.h>
#include <wctype.h>

#define DIGITS "0123456789"
#define HOST_CHARACTERS DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-_"

enum { LAST_CHARACTER = 0x10ffff, UNKNOWN_HOST_DOTS = 3 };

static char *const *known_arguments;

/* How many of the bytes come before the first that is no part of a printable UTF-8 character. */
static size_t printable_length(const char *bytes, size_t count, bool with_white_space)
{
    const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", 0), usual = uselocale(utf8);
    size_t length = 0;
    while (length < count) {
        wchar_t character = 0;
        const int size = (int)mbrtowc(&character, bytes + length, count - length, &(mbstate_t){0});
        if (size <= 0 || character > LAST_CHARACTER)
            break;
        if (iswcntrl(character) && !(with_white_space && iswspace(character)))
            break;
        length += size;
    }
    uselocale(usual);
    if (utf8)
        freelocale(utf8);
    return length;
}

void printable_clean(char *text)
{
    const char *end = strchr(text, '\0');
    while ((text += printable_length(text, end - text, false)) < end)
        *text++ = '?';
}

bool printable_is_text(const char *bytes, size_t count)
{
    const size_t length = printable_length(bytes, count, true);
    const size_t longest_fragment = 3; /* of a character that the end cuts through */
    return length == count || (count - length <= longest_fragment && !isascii(bytes[length]));
}

void printable_set_arguments(char *const *arguments)
{
    known_arguments = arguments;
}

/* What follows the first "scheme://", or NULL. One slash will do, since tools that tidy paths leave only one. */
static char *after_scheme(const char *text)
{
    for (char *colon = strstr(text, ":/"); colon; colon = strstr(colon + 1, ":/")) {
        if (colon[2] == '/')
            return colon + strlen("://");
        if (colon - text >= 2 && isalpha((unsigned char)colon[-1]) && isalpha((unsigned char)colon[-2]))
            return colon + strlen(":/");
    }
    return NULL;
}

const char *printable_base_name(const char *input)
{
    return after_scheme(input) ? input : basename(input);
}

/* Where the URL ends: with the argument that it came from, or else with the word, less its punctuation. */
static char *end_of_url(char *rest)
{
    size_t length = strcspn(rest, " ");
    while (length > 0 && strchr(":;,.')", rest[length - 1]))
        length--;
    for (char *const *argument = known_arguments; argument && *argument; argument++) {
        const char *known = after_scheme(*argument);
        if (known && strncmp(rest, known, strlen(known)) == 0)
            length = MAX(length, strlen(known));
    }
    return rest + length;
}

/* The length of "host[:port]" if the text begins with one and then ends or goes on to a path, or else -1. */
static int host_length(const char *text)
{
    const char *end = text + strspn(text, HOST_CHARACTERS);
    if (text[0] == '[') {
        end = text + 1 + strspn(text + 1, HOST_CHARACTERS ":%");
        if (*end++ != ']')
            return -1;
    }
    if (end[0] == ':' && isdigit((unsigned char)end[1]))
        end += 1 + strspn(end + 1, DIGITS);
    return strchr("/?#", *end) ? (int)(end - text) : -1;
}

/* People leave @, /, ? and # unescaped in passwords and queries, so the host may be at the start or after any @. A
 * domain or an address at the start is taken. Any other may be part of a password, unless it is alone. */
static const char *find_host(const char *rest)
{
    const char *host = NULL;
    for (const char *start = rest; start;) {
        const int length = host_length(start);
        if (length >= 0) {
            if (host)
                return NULL;
            host = start;
            if (start == rest && (start[0] == '[' || memchr(start, '.', length)))
                break;
        }
        const char *at = strchr(start, '@');
        start = at ? at + 1 : NULL;
    }
    return host;
}

void printable_hide_secrets(char *text)
{
    while ((text = after_scheme(text))) {
        char *end = end_of_url(text);
        const char next = *end;
        *end = '\0';
        const char *host = find_host(text);
        const ptrdiff_t length = host ? host_length(host) : MIN(UNKNOWN_HOST_DOTS, end - text);
        if (host)
            memmove(text, host, length);
        else
            memset(text, '.', length);
        *end = next;
        text = memmove(text + length, end, strlen(end) + 1);
    }
}
