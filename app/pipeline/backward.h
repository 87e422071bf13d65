/* Follows each choice back from its frame: to the same id's choice before, or else to the first of the job's range. */
#ifndef APP_PIPELINE_BACKWARD_H
#define APP_PIPELINE_BACKWARD_H

#include "app/pipeline/choices.h"
#include "app/pipeline/frame_log.h"
#include "app/pipeline/reverse_reader.h"

/* Looks at the frames most likely to show a fault, so that it does not come to light after a long run. */
bool backward_check_choices(reverse_reader *reader, const choices *set);

/* Writes what it sees to the log. The input must be seekable, with something chosen after its first frame. The job's
 * own source stays where it is. It first checks the choices against the input, and shows a progress bar. A failure is
 * the job's, but after a signal it may give false with none. */
bool backward_follow(job *work, const choices *set, const siftcu_extractor_params *extraction, frame_log *log);

#endif
