#include "app/output/formats.h"

#include "app/cli/option_values.h"
#include "app/cli/printable.h"
#include "render/snapshot.h"
#include "video/encode/encoder.h"
#include "video/probe.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
    SIGNATURE_REACH = 1024, /* bytes from either end: MP4 has its tags last, and the other formats first */
    SAMPLE_BYTES = 1 << 16, /* too many for pixels to pass as text by chance */
};

static const char *signature_for(const char *name)
{
    if (option_has_extension(name, ".npy"))
        return FORMAT_NPY_SIGNATURE;
    if (option_has_extension(name, ".png"))
        return SNAPSHOT_SIGNATURE;
    return option_has_extension(name, VIDEO_ENCODER_ENDINGS) ? VIDEO_ENCODER_SIGNATURE : NULL;
}

static bool has_signature_at(int file, off_t offset, const char *signature)
{
    char bytes[SIGNATURE_REACH];
    const ssize_t count = pread(file, bytes, sizeof bytes, offset);
    return count > 0 && memmem(bytes, count, signature, strlen(signature));
}

static bool has_signature(int file, const char *signature)
{
    return signature && (has_signature_at(file, 0, signature) ||
                         has_signature_at(file, lseek(file, 0, SEEK_END) - SIGNATURE_REACH, signature));
}

/* Some pictures and playlists are text too, such as plain PGM, SVG and M3U8. */
static bool is_plain_text(int file)
{
    char sample[SAMPLE_BYTES + VIDEO_PROBE_PADDING] = "";
    const ssize_t count = pread(file, sample, SAMPLE_BYTES, 0);
    return count >= 0 && printable_is_text(sample, count) && !video_probe(sample, (int)count);
}

/* A script may be the user's own work, though it is plain text. */
static bool is_replaceable(int file, const char *name)
{
    if (option_has_extension(name, ".py|.nk"))
        return has_signature_at(file, 0, FORMAT_SCRIPT_SIGNATURE) || lseek(file, 0, SEEK_END) == 0;
    return has_signature(file, signature_for(name)) || is_plain_text(file);
}

bool format_is_replaceable(const char *name)
{
    const int file = open(name, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    const bool replaceable = is_replaceable(file, name);
    close(file);
    return replaceable;
}

bool format_has_signature(const char *name, const char *signature)
{
    const int file = open(name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    const bool found = has_signature_at(file, 0, signature);
    close(file);
    return found;
}
