#include "app/commands/colmap/shelf.h"

#include "app/cli/report.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static bool check(bool succeeded)
{
    return succeeded || report_error("cannot keep the features on disk: %s", strerror(errno));
}

bool shelf_open(shelf *store, const char *path)
{
    *store = (shelf){.file = fopen(path, "w+x")};
    return check(store->file && unlink(path) == 0);
}

void shelf_close(shelf *store)
{
    if (store->file)
        (void)fclose(store->file);
}

bool shelf_put(shelf *store, const void *data, size_t bytes)
{
    store->end += (off_t)bytes;
    return bytes == 0 || check(fwrite(data, bytes, 1, store->file) == 1 && fflush(store->file) == 0);
}

bool shelf_get(const shelf *store, off_t place, void *data, size_t bytes)
{
    return check(pread(fileno(store->file), data, bytes, place) == (ssize_t)bytes);
}
