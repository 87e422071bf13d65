#include "app/pipeline/whole_file.h"

#include "app/cli/interrupt.h"
#include "app/cli/report.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FIRST_CAPACITY 65536
#define WAIT_MILLISECONDS 50 /* between looks for a signal */

/* Until the buffer is full or the file has ended. A pipe with no writer yet would read as ended, but is not ready. */
static bool fill(whole_file *file, size_t capacity, int descriptor, const char *name)
{
    while (file->size < capacity) {
        if (interrupt_signal())
            return false;
        if (poll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1, WAIT_MILLISECONDS) <= 0)
            continue;
        const ssize_t count = read(descriptor, file->text + file->size, capacity - file->size);
        if (count < 0)
            return report_error("%s: %s", name, strerror(errno));
        if (count == 0)
            break;
        file->size += count;
    }
    file->text[file->size] = '\0';
    return true;
}

static bool read_all(whole_file *file, int descriptor, const char *name, int max_mebibytes)
{
    for (size_t capacity = FIRST_CAPACITY; capacity <= (size_t)max_mebibytes << 20; capacity *= 2) {
        char *grown = realloc(file->text, capacity + 1);
        if (!grown)
            return report_error("out of memory");
        file->text = grown;
        if (!fill(file, capacity, descriptor, name))
            return false;
        if (file->size < capacity)
            return true;
    }
    return report_error("%s: it must be smaller than %d MiB", name, max_mebibytes);
}

bool whole_file_read(whole_file *file, const char *name, int max_mebibytes)
{
    *file = (whole_file){0};
    const int descriptor = open(name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return report_error("%s: %s", name, strerror(errno));
    const bool is_whole = read_all(file, descriptor, name, max_mebibytes);
    close(descriptor);
    return is_whole;
}
