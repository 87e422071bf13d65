#include "app/commands/colmap/spill_file.h"

#include "app/cli/report.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static bool check(bool succeeded)
{
    if (!succeeded)
        return report_error("cannot keep the features on disk: %s", strerror(errno));
    return true;
}

bool spill_file_open(spill_file *spill, const char *path)
{
    *spill = (spill_file){.file = fopen(path, "w+x")};
    return check(spill->file && unlink(path) == 0);
}

void spill_file_close(spill_file *spill)
{
    if (spill->file)
        (void)fclose(spill->file);
}

bool spill_file_append(spill_file *spill, const void *data, size_t bytes)
{
    spill->end += (off_t)bytes;
    if (bytes == 0)
        return true;
    return check(fwrite(data, bytes, 1, spill->file) == 1 && fflush(spill->file) == 0);
}

bool spill_file_read(const spill_file *spill, off_t offset, void *data, size_t bytes)
{
    return check(pread(fileno(spill->file), data, bytes, offset) == (ssize_t)bytes);
}
