/* siftcu extract: an image's features, in Lowe's .key format. */
#include "app/cli/report.h"
#include "app/commands/commands.h"
#include "app/output/decimal.h"
#include "app/output/output.h"
#include "app/pipeline/pictures.h"

enum { BYTES_PER_LINE = 20, MAX_FEATURE_CHARS = 4 * DECIMAL_MAX_CHARS + 5 * SIFTCU_DESCRIPTOR_BYTES };

/* Lowe puts the row first, and measures angles anticlockwise on the screen. */
static char *format_feature(char *text, const siftcu_keypoint *keypoint, const uint8_t *descriptor)
{
    text = decimal_fixed(text, keypoint->y, 3, ' ');
    text = decimal_fixed(text, keypoint->x, 3, ' ');
    text = decimal_fixed(text, keypoint->scale, 3, ' ');
    text = decimal_fixed(text, -keypoint->angle, 5, '\n');
    for (int first = 0; first < SIFTCU_DESCRIPTOR_BYTES; first += BYTES_PER_LINE) {
        *text++ = ' ';
        for (int i = first; i < first + BYTES_PER_LINE && i < SIFTCU_DESCRIPTOR_BYTES; i++)
            text = decimal_byte(text, descriptor[i], ' ');
        text[-1] = '\n';
    }
    return text;
}

static void write_key_file(output *out, const siftcu_features *features)
{
    char text[MAX_FEATURE_CHARS];
    output_write(out, text, decimal_whole(decimal_whole(text, features->count, ' '), SIFTCU_DESCRIPTOR_BYTES, '\n'));
    for (int i = 0; i < features->count; i++) {
        const uint8_t *descriptor = features->descriptors + (size_t)i * SIFTCU_DESCRIPTOR_BYTES;
        output_write(out, text, format_feature(text, &features->keypoints[i], descriptor));
    }
}

int command_extract(const options *opts)
{
    output out;
    if (!output_open(&out, opts, opts->output))
        return STATUS_FAILED;
    pictures set;
    int count = 0;
    if (pictures_extract(&set, opts)) {
        write_key_file(&out, set.features[0]);
        count = set.features[0]->count;
    }
    const int status = output_close(&out, pictures_close(&set));
    if (status != STATUS_FAILED)
        report_note(COUNT("feature"), COUNTED(count));
    return status;
}
