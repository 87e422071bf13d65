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

/* A measure in up to three rationals, each in sixtieths of the one before. NaN if the tag is missing or unsound. */
static double read_gps_measure(ExifData *tags, int tag)
{
    const ExifEntry *entry = exif_content_get_entry(tags->ifd[EXIF_IFD_GPS], (ExifTag)tag);
    const size_t bytes = exif_format_get_size(EXIF_FORMAT_RATIONAL);
    if (!entry || !entry->data || entry->format != EXIF_FORMAT_RATIONAL || entry->size < bytes)
        return NAN;
    double measure = 0;
    for (size_t i = 0; i < MIN(entry->size / bytes, 3); i++) {
        const ExifRational part = exif_get_rational(entry->data + i * bytes, exif_data_get_byte_order(tags));
        const bool is_unused = i > 0 && part.numerator == 0; /* which some write as 0/0 */
        if (!is_unused)
            measure += part.denominator ? part.numerator / (part.denominator * pow(60, (double)i)) : NAN;
    }
    return measure;
}

/* A tag's first byte, or 0 if it is missing. */
static int read_gps_mark(ExifData *tags, int tag)
{
    const ExifEntry *entry = exif_content_get_entry(tags->ifd[EXIF_IFD_GPS], (ExifTag)tag);
    return entry && entry->data && entry->size > 0 ? entry->data[0] : 0;
}

/* A receiver with no fix marks its reading as void, or writes zeros. */
static view_place read_place(ExifData *tags)
{
    enum { BELOW_THE_SEA = 1 };
    const double latitude = read_gps_measure(tags, EXIF_TAG_GPS_LATITUDE),
                 longitude = read_gps_measure(tags, EXIF_TAG_GPS_LONGITUDE),
                 altitude = read_gps_measure(tags, EXIF_TAG_GPS_ALTITUDE);
    const bool has_fix = read_gps_mark(tags, EXIF_TAG_GPS_STATUS) != 'V' && (latitude > 0 || longitude > 0);
    return (view_place){
        .is_known = has_fix && latitude <= 90 && longitude <= 180 && isfinite(altitude),
        .latitude = read_gps_mark(tags, EXIF_TAG_GPS_LATITUDE_REF) == 'S' ? -latitude : latitude,
        .longitude = read_gps_mark(tags, EXIF_TAG_GPS_LONGITUDE_REF) == 'W' ? -longitude : longitude,
        .altitude = read_gps_mark(tags, EXIF_TAG_GPS_ALTITUDE_REF) == BELOW_THE_SEA ? -altitude : altitude,
    };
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
    source->place = read_place(tags);
    exif_data_unref(tags);
}
