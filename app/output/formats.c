#include "app/output/formats.h"

#include "app/cli/option_values.h"
#include "app/cli/printable.h"
#include "render/snapshot.h"
#include "video/encode/encoder.h"
#include "video/probe.h"

#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    SIGNATURE_REACH = 1024, /* bytes from either end */
    SAMPLE_BYTES = 1 << 16, /* too many for pixels to pass as text by chance */
};

static const char *signature_for(const char *name)
{
    if (option_has_extension(name, ".npy"))
        return FORMAT_NPY_SIGNATURE;
    return option_has_extension(name, ".png") ? SNAPSHOT_SIGNATURE : NULL;
}

static bool has_signature_at(int file, off_t offset, size_t reach, const char *signature)
{
    char bytes[SAMPLE_BYTES];
    const ssize_t count = pread(file, bytes, reach, offset);
    return count > 0 && memmem(bytes, count, signature, strlen(signature));
}

static bool starts_with_signature(int file, const char *signature)
{
    return signature && has_signature_at(file, 0, SIGNATURE_REACH, signature);
}

/* MP4 has its tags last, among which a source's own and its chapters may follow the signature. */
static bool has_signature(int file, const char *signature, off_t tail)
{
    return starts_with_signature(file, signature) ||
           (signature && has_signature_at(file, MAX(lseek(file, 0, SEEK_END) - tail, 0), tail, signature));
}

static bool is_our_video(int file)
{
    return has_signature(file, VIDEO_OVERLAY_SIGNATURE, SIGNATURE_REACH) ||
           has_signature(file, VIDEO_REMAKE_SIGNATURE, SAMPLE_BYTES);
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
        return starts_with_signature(file, FORMAT_SCRIPT_SIGNATURE) || lseek(file, 0, SEEK_END) == 0;
    if (option_has_extension(name, VIDEO_REMAKE_ENDINGS) && is_our_video(file))
        return true;
    return has_signature(file, signature_for(name), SIGNATURE_REACH) || is_plain_text(file);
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
    const bool found = starts_with_signature(file, signature);
    close(file);
    return found;
}
