/* A thread that writes frames to the files, so that tracking need not wait for the disk. */
#ifndef APP_COMMANDS_TRACK_WRITER_H
#define APP_COMMANDS_TRACK_WRITER_H

#include "app/commands/track/files.h"

typedef struct track_writer track_writer;

/* The files are the thread's until it is stopped. Reports a failure and gives NULL. */
track_writer *track_writer_start(track_files *files);

/* Copies the record, waiting while the thread is too far behind. Gives false once writing has failed. */
bool track_writer_add(track_writer *writer, const track_record *record);

/* Waits until all is written. Gives false on a failure of its own, which it has reported; the files keep theirs. */
bool track_writer_stop(track_writer *writer);

#endif
