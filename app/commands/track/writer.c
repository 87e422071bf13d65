#include "app/commands/track/writer.h"

#include "app/cli/report.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* A batch grows past this only for a frame that would not fit alone. */
#define BATCH_BYTES ((size_t)16 << 20)

/* Records end to end, each followed by its arrays. */
typedef struct batch {
    char *bytes;
    size_t used, capacity;
} batch;

/* The caller fills one batch while the thread writes the other. */
struct track_writer {
    track_files *files;
    pthread_t thread;
    batch writing;
    bool out_of_memory;

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t changed;
    batch filling;
    bool stopping, failed;
};

static bool append_record(batch *to, const track_record *record)
{
    const size_t bytes = track_record_bytes(record);
    if (bytes > to->capacity) { /* it is empty, then */
        free(to->bytes);
        to->capacity = bytes > BATCH_BYTES ? bytes : BATCH_BYTES;
        to->bytes = malloc(to->capacity);
    }
    if (!to->bytes)
        return false;
    track_record_copy(to->bytes + to->used, record);
    to->used += bytes;
    return true;
}

static bool write_batch(track_files *files, const batch *from)
{
    for (size_t offset = 0; offset < from->used;) {
        const track_record *record = (const track_record *)(from->bytes + offset);
        if (!track_files_write(files, record))
            return false;
        offset += track_record_bytes(record);
    }
    return true;
}

/* Gives false when there will be no more. */
static bool take_batch(track_writer *writer, bool failed)
{
    pthread_mutex_lock(&writer->lock);
    writer->failed = failed;
    while (!failed && !writer->stopping && writer->filling.used == 0)
        pthread_cond_wait(&writer->changed, &writer->lock);
    const batch emptied = {writer->writing.bytes, 0, writer->writing.capacity};
    writer->writing = writer->filling;
    writer->filling = emptied;
    pthread_mutex_unlock(&writer->lock);
    pthread_cond_signal(&writer->changed);
    return !failed && writer->writing.used > 0;
}

static void *write_all(void *argument)
{
    track_writer *writer = argument;
    track_files_begin(writer->files);
    for (bool failed = false; take_batch(writer, failed);)
        failed = !write_batch(writer->files, &writer->writing);
    return NULL;
}

track_writer *track_writer_start(track_files *files)
{
    track_writer *writer = malloc(sizeof *writer);
    if (!writer) {
        report_error("out of memory");
        return NULL;
    }
    *writer = (track_writer){.files = files, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    const int result = pthread_create(&writer->thread, NULL, write_all, writer);
    if (result == 0)
        return writer;
    report_error("cannot start the writer thread: %s", strerror(result));
    free(writer);
    return NULL;
}

bool track_writer_add(track_writer *writer, const track_record *record)
{
    const batch *filling = &writer->filling;
    pthread_mutex_lock(&writer->lock);
    while (!writer->failed && filling->used > 0 && filling->used + track_record_bytes(record) > filling->capacity)
        pthread_cond_wait(&writer->changed, &writer->lock);
    const bool open = !writer->failed;
    writer->out_of_memory = open && !append_record(&writer->filling, record);
    pthread_mutex_unlock(&writer->lock);
    pthread_cond_signal(&writer->changed);
    return open && !writer->out_of_memory;
}

bool track_writer_stop(track_writer *writer)
{
    pthread_mutex_lock(&writer->lock);
    writer->stopping = true;
    pthread_mutex_unlock(&writer->lock);
    pthread_cond_signal(&writer->changed);
    pthread_join(writer->thread, NULL);

    const bool out_of_memory = writer->out_of_memory, ended = track_files_end(writer->files);
    pthread_cond_destroy(&writer->changed);
    pthread_mutex_destroy(&writer->lock);
    free(writer->writing.bytes);
    free(writer->filling.bytes);
    free(writer);
    if (ended && out_of_memory)
        return report_error("out of memory");
    return ended;
}
