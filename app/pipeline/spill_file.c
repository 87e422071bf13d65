#include "app/pipeline/spill_file.h"

#include "app/cli/report.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool check(const spill_file *spill, bool succeeded)
{
    if (succeeded)
        return true;
    if (spill->folder)
        return report_error("cannot keep a temporary file in %s: %s; TMPDIR names another folder", spill->folder,
                            strerror(errno));
    return report_error("cannot keep the features on disk: %s", strerror(errno));
}

static bool check_writing(const spill_file *spill, bool succeeded)
{
    return spill->optional ? succeeded : check(spill, succeeded);
}

bool spill_file_open(spill_file *spill, const char *path)
{
    *spill = (spill_file){.file = fopen(path, "w+x")};
    return check(spill, spill->file && unlink(path) == 0);
}

bool spill_file_open_temporary(spill_file *spill, bool optional)
{
    const char *folder = getenv("TMPDIR");
    *spill = (spill_file){.folder = folder && folder[0] ? folder : P_tmpdir, .optional = optional};
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/siftcu-XXXXXX", spill->folder);
    const int descriptor = mkostemp(path, O_CLOEXEC);
    if (!check_writing(spill, descriptor >= 0))
        return false;
    spill->file = unlink(path) == 0 ? fdopen(descriptor, "w+") : NULL;
    if (check_writing(spill, spill->file))
        return true;
    close(descriptor);
    return false;
}

void spill_file_close(spill_file *spill)
{
    if (spill->file)
        (void)fclose(spill->file);
}

bool spill_file_append(spill_file *spill, const void *data, size_t bytes)
{
    spill->end += (off_t)bytes;
    return spill_file_write(spill, spill->end - (off_t)bytes, data, bytes);
}

bool spill_file_write(const spill_file *spill, off_t offset, const void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        const ssize_t more = pwrite(fileno(spill->file), (const char *)data + done, bytes - done, offset + (off_t)done);
        if (!check_writing(spill, more > 0))
            return false;
        done += more;
    }
    return true;
}

bool spill_file_read(const spill_file *spill, off_t offset, void *data, size_t bytes)
{
    return check(spill, pread(fileno(spill->file), data, bytes, offset) == (ssize_t)bytes);
}
