#include "app/commands/colmap/exif.h"

#include <libexif/exif-data.h>
#include <libheif/heif.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define EXIF_HEADER "Exif\0" /* and the zero that ends it: what libexif needs before the tags */
#define FULL_FRAME_DIAGONAL_MM 43.267

/* 0 if the tag is missing, or holds no number. */
static double read_number(ExifData *tags, ExifIfd directory, ExifTag tag)
{
    const ExifEntry *entry = exif_content_get_entry(tags->ifd[directory], tag);
    if (!entry || !entry->data || entry->size < exif_format_get_size(entry->format))
        return 0;
    const ExifByteOrder order = exif_data_get_byte_order(tags);
    if (entry->format == EXIF_FORMAT_RATIONAL) {
        const ExifRational value = exif_get_rational(entry->data, order);
        return value.denominator ? (double)value.numerator / value.denominator : 0;
    }
    if (entry->format == EXIF_FORMAT_LONG)
        return exif_get_long(entry->data, order);
    return entry->format == EXIF_FORMAT_SHORT ? exif_get_short(entry->data, order) : 0;
}

static double millimetres_in(double unit)
{
    enum { CENTIMETRE = 3, MILLIMETRE, MICROMETRE };
    if (unit == CENTIMETRE)
        return 10;
    if (unit == MILLIMETRE)
        return 1;
    return unit == MICROMETRE ? 0.001 : 25.4; /* the default is the inch */
}

static double read_focal(ExifData *tags, const view_camera *camera)
{
    const double equivalent = read_number(tags, EXIF_IFD_EXIF, EXIF_TAG_FOCAL_LENGTH_IN_35MM_FILM);
    if (equivalent > 0)
        return equivalent / FULL_FRAME_DIAGONAL_MM * hypot(camera->width, camera->height);

    const double unit_mm = millimetres_in(read_number(tags, EXIF_IFD_EXIF, EXIF_TAG_FOCAL_PLANE_RESOLUTION_UNIT));
    const double focal = read_number(tags, EXIF_IFD_EXIF, EXIF_TAG_FOCAL_LENGTH) / unit_mm *
                         read_number(tags, EXIF_IFD_EXIF, EXIF_TAG_FOCAL_PLANE_X_RESOLUTION);
    /* The photograph may have been shrunk since. */
    const double side_as_taken = fmax(read_number(tags, EXIF_IFD_EXIF, EXIF_TAG_PIXEL_X_DIMENSION),
                                      read_number(tags, EXIF_IFD_EXIF, EXIF_TAG_PIXEL_Y_DIMENSION));
    return side_as_taken > 0 ? focal * fmax(camera->width, camera->height) / side_as_taken : focal;
}

static void read_model(ExifData *tags, view_camera *camera)
{
    char make[48] = "", model[48] = "";
    exif_content_get_value(tags->ifd[EXIF_IFD_0], EXIF_TAG_MAKE, make, sizeof make);
    exif_content_get_value(tags->ifd[EXIF_IFD_0], EXIF_TAG_MODEL, model, sizeof model);
    snprintf(camera->model, sizeof camera->model, "%s %s %g", make, model,
             read_number(tags, EXIF_IFD_EXIF, EXIF_TAG_FOCAL_LENGTH));
}

/* The block begins with a big-endian count of the bytes between that and the tags. */
static ExifData *load_heif_block(const struct heif_image_handle *image)
{
    heif_item_id item;
    if (heif_image_handle_get_list_of_metadata_block_IDs(image, "Exif", &item, 1) != 1)
        return NULL;
    const size_t size = heif_image_handle_get_metadata_size(image, item);
    uint8_t *memory = malloc(sizeof EXIF_HEADER + size), *block = memory ? memory + sizeof EXIF_HEADER : NULL;
    ExifData *tags = NULL;
    if (block && size > 4 && heif_image_handle_get_metadata(image, item, block).code == heif_error_Ok) {
        const size_t start = MIN(size, 4 + (size_t)exif_get_long(block, EXIF_BYTE_ORDER_MOTOROLA));
        const uint8_t *headed = memcpy(block + start - sizeof EXIF_HEADER, EXIF_HEADER, sizeof EXIF_HEADER);
        tags = exif_data_new_from_data(headed, sizeof EXIF_HEADER + size - start);
    }
    free(memory);
    return tags;
}

static ExifData *load_tags(const char *path)
{
    ExifData *tags = exif_data_new_from_file(path);
    if (tags)
        return tags;
    struct heif_context *file = heif_context_alloc();
    struct heif_image_handle *image = NULL;
    if (heif_context_read_from_file(file, path, NULL).code == heif_error_Ok &&
        heif_context_get_primary_image_handle(file, &image).code == heif_error_Ok)
        tags = load_heif_block(image);
    heif_image_handle_release(image);
    heif_context_free(file);
    return tags;
}

void exif_describe(view_source *source, const char *path)
{
    ExifData *tags = path ? load_tags(path) : NULL;
    const bool transpose = source->orientation.transpose;
    source->camera.width = transpose ? source->image.height : source->image.width;
    source->camera.height = transpose ? source->image.width : source->image.height;
    if (!tags)
        return;
    source->camera.focal = read_focal(tags, &source->camera);
    read_model(tags, &source->camera);
    exif_data_unref(tags);
}
