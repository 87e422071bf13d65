#include "app/cli/printable.h"

#include <locale.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

enum { LAST_CHARACTER = 0x10ffff };

void printable_clean(char *text)
{
    const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", 0), usual = uselocale(utf8);
    for (const char *end = strchr(text, '\0'); text < end;) {
        wchar_t character = 0;
        const int bytes = (int)mbrtowc(&character, text, end - text, &(mbstate_t){0});
        if (bytes > 0 && character <= LAST_CHARACTER && !iswcntrl(character))
            text += bytes;
        else
            *text++ = '?';
    }
    uselocale(usual);
    if (utf8)
        freelocale(utf8);
}

void printable_hide_passwords(char *text)
{
    while ((text = strstr(text, "://"))) {
        text += strlen("://");
        const char *at = memrchr(text, '@', strcspn(text, "/ "));
        if (at)
            memmove(text, at + 1, strlen(at + 1) + 1);
    }
}
