/* Tracks or surfaces for another program. Those formats go by track, so nothing is written until the end. */
#ifndef APP_COMMANDS_TRACK_EXPORT_EXPORT_H
#define APP_COMMANDS_TRACK_EXPORT_EXPORT_H

#include "app/commands/track/export/formats.h"

typedef enum export_kind { EXPORT_TRACKS, EXPORT_SURFACES, EXPORT_KINDS } export_kind;

typedef struct exporter {
    output *out; /* NULL if there is nothing to export */
    export_kind kind;
    const struct export_format *format;
    export_content content;
    int64_t newest_frame; /* that gave a key */
    bool keys_refused;
    int64_t changed_frame; /* whose picture differs from the earlier ones; otherwise -1 */
    int64_t uneven_frame;  /* the first whose time is not what its index suggests; otherwise -1 */
} exporter;

/* The ending of the output's name chooses the format, or none. `out` may be NULL. */
exporter exporter_for(output *out, export_kind kind);

/* Takes the record's points, which may be only some of its frame's, or its surfaces. Gives false on a failure, which
 * exporter_write() reports. */
bool exporter_add(exporter *self, const track_record *record);

/* Gives false on a failure that is not the output's, which it reports. */
bool exporter_write(exporter *self);
void exporter_free(exporter *self);

#endif
