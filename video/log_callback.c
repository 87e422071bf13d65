/* The callback is the one word of libavutil's initialised data that changes to ours when ours is set. This only reads
 * that data. If no word changes, the callback before is taken to be FFmpeg's own. */
#include "video/log_callback.h"

#include <libavutil/avutil.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>

typedef video_log_callback *word;

typedef struct segment {
    uintptr_t inside; /* an address in the object to be found */
    const volatile word *words;
    size_t count;
} segment;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const volatile word *variable; /* FFmpeg's, once it is known */
static bool has_searched;

/* Where there are two writable segments, the first is made read-only after loading. */
static int find_data(struct dl_phdr_info *object, size_t size, void *out)
{
    (void)size;
    segment *wanted = out, data = *wanted;
    bool is_wanted = false;
    for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum; part++) {
        if (part->p_type != PT_LOAD)
            continue;
        const uintptr_t start = object->dlpi_addr + part->p_vaddr, skipped = -start % sizeof(word);
        is_wanted |= wanted->inside - start < part->p_memsz;
        if (part->p_flags & PF_W && part->p_filesz > skipped) {
            data.words = (const word *)(start + skipped); // NOLINT(performance-no-int-to-ptr)
            data.count = (part->p_filesz - skipped) / sizeof(word);
        }
    }
    if (is_wanted)
        *wanted = data;
    return is_wanted;
}

static bool search(word ours, _Atomic word *replaced)
{
    segment data = {.inside = (uintptr_t)av_version_info()};
    dl_iterate_phdr(find_data, &data);
    word *before = calloc(data.count + 1, sizeof *before);
    if (!before)
        return false;
    for (size_t i = 0; i < data.count; i++)
        before[i] = data.words[i];
    av_log_set_callback(ours);
    word found = av_log_default_callback;
    for (size_t i = 0; i < data.count; i++)
        if (data.words[i] == ours && before[i] != ours) {
            variable = &data.words[i];
            found = before[i];
        }
    *replaced = found;
    free(before);
    return true;
}

bool video_interpose_log_callback(video_log_callback *ours, video_log_callback *_Atomic *replaced)
{
    pthread_mutex_lock(&lock);
    if (!has_searched) {
        has_searched = search(ours, replaced);
    } else if (!variable || *variable != ours) {
        *replaced = variable ? *variable : av_log_default_callback;
        av_log_set_callback(ours);
    }
    const bool is_set = has_searched;
    pthread_mutex_unlock(&lock);
    return is_set;
}
