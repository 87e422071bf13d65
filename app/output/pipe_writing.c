#include "app/output/pipe_writing.h"

#include "app/cli/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdint.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    TICK_MS = 50,       /* between looks for a signal: too short for a person to notice */
    TIMEOUT_TICKS = 40, /* after a signal; enough for a reader that is only slow */
};

int pipe_open(const char *path)
{
    struct stat file;
    const bool is_pipe = stat(path, &file) == 0 && S_ISFIFO(file.st_mode);
    int descriptor;
    while ((descriptor = open(path, O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)) < 0 && errno == ENXIO && is_pipe) {
        if (interrupt_signal()) {
            errno = EPIPE;
            break;
        }
        poll(NULL, 0, TICK_MS);
    }
    return descriptor;
}

bool pipe_wait_writable(int descriptor)
{
    static _Atomic int timeout = TIMEOUT_TICKS;
    for (int ticks = 0; poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, TICK_MS) <= 0;)
        if (interrupt_signal() && ++ticks > timeout) {
            timeout = 0; /* or each later message would wait as long */
            errno = EPIPE;
            return false;
        }
    return true;
}

static void do_nothing(int number)
{
    (void)number;
}

/* A write that a timer cuts short. O_NONBLOCK would also affect the other programs that share standard output. */
static ssize_t write_briefly(int descriptor, const char *bytes, size_t count)
{
    struct sigevent alarm_event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGURG, ._sigev_un._tid = gettid()};
    const struct timespec tick = {.tv_nsec = TICK_MS * 1000000L};
    timer_t timer;
    if (timer_create(CLOCK_MONOTONIC, &alarm_event, &timer) != 0)
        return write(descriptor, bytes, count);
    timer_settime(timer, 0, &(struct itimerspec){tick, tick}, NULL);
    const ssize_t written = write(descriptor, bytes, count);
    timer_delete(timer);
    return written;
}

static ssize_t write_all(void *cookie, const char *bytes, size_t count)
{
    const int descriptor = (int)(intptr_t)cookie;
    size_t done = 0;
    do {
        const ssize_t written = write_briefly(descriptor, bytes + done, count - done);
        if (written >= 0)
            done += written;
        else if (errno != EINTR && errno != EAGAIN)
            break;
    } while (done < count && pipe_wait_writable(descriptor));
    return (ssize_t)done;
}

static int seek(void *cookie, off64_t *offset, int whence)
{
    *offset = lseek((int)(intptr_t)cookie, *offset, whence);
    return *offset < 0 ? -1 : 0;
}

static int end(void *cookie)
{
    return close((int)(intptr_t)cookie);
}

FILE *pipe_stream(int descriptor)
{
    sigaction(SIGURG, &(struct sigaction){.sa_handler = do_nothing}, NULL);
    void *cookie = (void *)(intptr_t)descriptor; // NOLINT(performance-no-int-to-ptr)
    const bool appends = fcntl(descriptor, F_GETFL) & O_APPEND || lseek(descriptor, 0, SEEK_CUR) > 0;
    const cookie_io_functions_t functions = {.write = write_all, .seek = appends ? NULL : seek, .close = end};
    return fopencookie(cookie, "w", functions);
}
