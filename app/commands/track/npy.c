#include "app/commands/track/npy.h"

#include "app/output/formats.h"

#include <inttypes.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the header says so");

/* These follow the frame, the time and the track, which the signature declares. */
#define POINT_FIELDS "('x','<f4'),('y','<f4'),('scale','<f4'),('angle','<f4'),('response','<f4'),('background','|u1')"
#define DESCRIPTOR_FIELD "('descriptor','|u1',(128,))"
#define ERROR_FIELD "('error','<f4')"

/* How both kinds of row begin. */
typedef struct __attribute__((packed)) point_fields {
    int64_t frame;
    double time;
    int64_t track;
    siftcu_keypoint keypoint;
    uint8_t background;
} point_fields;

typedef struct __attribute__((packed)) track_row {
    point_fields point;
    float error;
} track_row;

typedef struct __attribute__((packed)) feature_row {
    point_fields point;
    uint8_t descriptor[SIFTCU_DESCRIPTOR_BYTES];
    float error;
} feature_row;

typedef struct __attribute__((packed)) header {
    char magic[6];
    uint8_t major_version, minor_version;
    uint16_t text_length;
    char text[310];
} header;

_Static_assert(sizeof(header) % 64 == 0, "the format aligns the data");

enum { BATCH_ROWS = 256 };

static bool write_header(output *out, const char *fields, int64_t rows)
{
    header head = {"\x93NUMPY", 1, 0, sizeof head.text, ""};
    const int length = snprintf(head.text, sizeof head.text,
                                FORMAT_NPY_SIGNATURE "%s],'fortran_order':False,'shape':(%" PRId64 ",)}", fields, rows);
    memset(head.text + length, ' ', sizeof head.text - length);
    head.text[sizeof head.text - 1] = '\n';
    return output_write(out, &head, &head + 1);
}

static point_fields fields_of(const track_record *record, int index)
{
    const siftcu_track_point *point = &record->tracked.points[index];
    return (point_fields){record->frame, record->time, point->track, point->keypoint, (uint8_t)point->background};
}

bool npy_write_tracks_header(output *out, int64_t rows)
{
    return output_rewind(out) && write_header(out, POINT_FIELDS "," ERROR_FIELD, rows);
}

bool npy_write_tracks(output *out, const track_record *record)
{
    track_row batch[BATCH_ROWS], *end = batch;
    for (int i = 0; i < record->tracked.count; i++) {
        *end++ = (track_row){fields_of(record, i), record->tracked.errors[i]};
        if (end == batch + BATCH_ROWS) {
            output_write(out, batch, end);
            end = batch;
        }
    }
    return output_write(out, batch, end);
}

bool npy_write_features(output *out, const track_record *record)
{
    bool written = write_header(out, POINT_FIELDS "," DESCRIPTOR_FIELD "," ERROR_FIELD, record->tracked.count);
    for (int i = 0; written && i < record->tracked.count; i++) {
        feature_row row;
        row.point = fields_of(record, i);
        memcpy(row.descriptor, record->tracked.descriptors + i * sizeof row.descriptor, sizeof row.descriptor);
        row.error = record->tracked.errors[i];
        written = output_write(out, &row, &row + 1);
    }
    return written;
}
