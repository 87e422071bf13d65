#include "app/pipeline/camera_file.h"

#include "app/cli/report.h"
#include "app/pipeline/whole_file.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

#define MAX_MEBIBYTES 8     /* OpenCV's samples may add every corner of every view */
#define MAX_NESTING 100     /* of brackets, in whose square libyaml takes time */
#define MAX_COUNTED 1000    /* numbers in a field, which aliases could multiply without end */
#define MAX_NUMBERS 14      /* OpenCV's longest model has so many terms */
#define MAX_SKEW 0.001      /* of the focal length: half a pixel at the edge of a picture */
#define MAX_TANGENTIAL 0.02 /* several times what a real lens has */
#define MAX_DECENTRING 0.45 /* of a picture's side */
#define USUAL_DECENTRING 0.1
#define LEAST_FOCAL 0.1 /* of a picture's side: half that of the widest fisheye */
#define FISHEYE_TERMS 4
#define PINHOLE_MODELS "plumbbob|rationalpolynomial|radtan|radialtangential|pinhole|opencv"
#define FISHEYE_MODELS "equidistant|fisheye|opencvfisheye|kannalabrandt"
#define ADD_FISHEYE "if the lens is a fisheye, add the line: distortion_model: equidistant"

typedef struct field {
    const char *name, *spellings; /* see is_spelt() */
} field;

static const field matrix_field = {"camera_matrix", "cameramatrix|intrinsicmatrix|k|mtx"};
static const field terms_field = {"distortion_coefficients",
                                  "distortioncoefficients|distortioncoeffs|distcoeffs|distcoeff|distcoefs|dist|d"};
static const field model_field = {"distortion_model", "distortionmodel"};
static const field camera_model_field = {"camera_model", "cameramodel|modeltype|model"};
static const field fisheye_field = {"fisheye_model", "fisheyemodel|fisheye|isfisheye"};
static const field width_field = {"image_width", "imagewidth|width"};
static const field height_field = {"image_height", "imageheight|height"};
static const field size_field = {"image_size", "imagesize|cameraresolution|resolution|dim"};
static const field data_field = {"data", "data"};

typedef struct calibration {
    const char *name;
    yaml_document_t document;
    const yaml_node_t *root;
} calibration;

typedef struct numbers {
    size_t line; /* 0 if the file lacks the field */
    int count;   /* which may be more than are held */
    double values[MAX_NUMBERS];
} numbers;

static const char *text_of(const yaml_node_t *node)
{
    return node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : "";
}

static size_t line_of(const yaml_node_t *node)
{
    return node->start_mark.line + 1;
}

/* `spellings` reads "one|two". The text may have capitals, and anything but letters and digits in between. */
static bool is_spelt(const char *text, const char *spellings)
{
    for (const char *next = spellings; *next; next += *next == '|') {
        const char *letter = text, *end = strchrnul(next, '|');
        for (; *letter && (!isalnum((unsigned char)*letter) || tolower((unsigned char)*letter) == *next); letter++)
            next += isalnum((unsigned char)*letter) != 0;
        if (!*letter && next == end)
            return true;
        next = end;
    }
    return false;
}

/* The value is NULL if the mapping lacks the field. */
static bool find(calibration *file, const yaml_node_t *mapping, field wanted, const yaml_node_t **value)
{
    *value = NULL;
    for (const yaml_node_pair_t *pair = mapping->data.mapping.pairs.start; pair < mapping->data.mapping.pairs.top;
         pair++) {
        const yaml_node_t *key = yaml_document_get_node(&file->document, pair->key);
        if (!is_spelt(text_of(key), wanted.spellings))
            continue;
        if (*value)
            return report_error("%s: line %zu: %s is given twice", file->name, line_of(key), wanted.name);
        *value = yaml_document_get_node(&file->document, pair->value);
    }
    return true;
}

static bool add_number(calibration *file, const yaml_node_t *node, field wanted, numbers *list)
{
    const char *text = text_of(node);
    char *end = NULL;
    const double value = strtod(text, &end);
    if (end == text || *end || !isfinite(value))
        return report_error("%s: line %zu: %s needs a number, not '%.40s'", file->name, line_of(node), wanted.name,
                            text);
    if (list->count == MAX_COUNTED)
        return report_error("%s: line %zu: %s has over %d numbers", file->name, list->line, wanted.name, MAX_COUNTED);
    if (list->count < MAX_NUMBERS)
        list->values[list->count] = value;
    list->count++;
    return true;
}

typedef bool node_reader(calibration *file, const yaml_node_t *node, field wanted, numbers *list);

static bool add_each(calibration *file, const yaml_node_t *node, field wanted, numbers *list, node_reader *add)
{
    if (node->type != YAML_SEQUENCE_NODE)
        return add_number(file, node, wanted, list);
    bool sound = true;
    for (const yaml_node_item_t *item = node->data.sequence.items.start; sound && item < node->data.sequence.items.top;
         item++)
        sound = add(file, yaml_document_get_node(&file->document, *item), wanted, list);
    return sound;
}

static bool add_row(calibration *file, const yaml_node_t *node, field wanted, numbers *list)
{
    return add_each(file, node, wanted, list, add_number);
}

/* A number, a list, a list of rows, or a matrix with any of those as its `data`. */
static bool read_numbers(calibration *file, field wanted, numbers *list)
{
    *list = (numbers){0};
    const yaml_node_t *node;
    if (!find(file, file->root, wanted, &node))
        return false;
    if (!node)
        return true;
    list->line = line_of(node);
    if (node->type == YAML_MAPPING_NODE && !find(file, node, data_field, &node))
        return false;
    if (!node)
        return report_error("%s: line %zu: %s has no data", file->name, list->line, wanted.name);
    return add_each(file, node, wanted, list, add_row);
}

static bool require_numbers(calibration *file, field wanted, numbers *list)
{
    if (!read_numbers(file, wanted, list))
        return false;
    if (!list->line)
        return report_error("%s: it has no %s, as a calibration file of OpenCV's or ROS's has", file->name,
                            wanted.name);
    return true;
}

static bool read_matrix(calibration *file, siftcu_lens *lens)
{
    numbers matrix;
    if (!require_numbers(file, matrix_field, &matrix))
        return false;
    const double *k = matrix.values;
    if (matrix.count != 9)
        return report_error("%s: line %zu: camera_matrix needs 9 numbers, not %d", file->name, matrix.line,
                            matrix.count);
    if (!(k[0] > 0 && k[4] > 0) || fabs(k[1]) > MAX_SKEW * k[0] || k[3] != 0 || k[6] != 0 || k[7] != 0 || k[8] != 1)
        return report_error(
            "%s: line %zu: camera_matrix must read fx, 0, cx, 0, fy, cy, 0, 0, 1, with fx and fy above 0", file->name,
            matrix.line);
    lens->fx = k[0];
    lens->cx = k[2];
    lens->fy = k[4];
    lens->cy = k[5];
    return true;
}

static bool is_side(double pixels)
{
    return pixels >= 1 && pixels <= SIFTCU_MAX_SIDE && pixels == floor(pixels);
}

static bool read_size(calibration *file, siftcu_size *picture)
{
    numbers size, width, height;
    if (!read_numbers(file, width_field, &width) || !read_numbers(file, height_field, &height))
        return false;
    if (width.line || height.line)
        size = (numbers){
            width.line ? width.line : height.line, width.count + height.count, {width.values[0], height.values[0]}};
    else if (!read_numbers(file, size_field, &size))
        return false;
    if (!size.line)
        return true;
    if (size.count != 2 || !is_side(size.values[0]) || !is_side(size.values[1]))
        return report_error("%s: line %zu: image_width and image_height must both be whole numbers from 1 to %d",
                            file->name, size.line, SIFTCU_MAX_SIDE);
    *picture = (siftcu_size){(int)size.values[0], (int)size.values[1]};
    return true;
}

/* A fisheye's camera model may be "pinhole", so any one mark of a fisheye decides. */
static bool read_model(calibration *file, field wanted, bool *is_named, bool *is_fisheye)
{
    const yaml_node_t *node;
    if (!find(file, file->root, wanted, &node))
        return false;
    if (!node)
        return true;
    const bool names_fisheye = is_spelt(text_of(node), FISHEYE_MODELS);
    if (!names_fisheye && !is_spelt(text_of(node), PINHOLE_MODELS))
        return report_error("%s: line %zu: unknown %s '%.40s'; siftcu knows plumb_bob, rational_polynomial and "
                            "equidistant",
                            file->name, line_of(node), wanted.name, text_of(node));
    *is_named = true;
    *is_fisheye |= names_fisheye;
    return true;
}

static bool read_fisheye_mark(calibration *file, bool *is_named, bool *is_fisheye)
{
    const yaml_node_t *node;
    if (!find(file, file->root, fisheye_field, &node))
        return false;
    if (!node)
        return true;
    const bool is_set = is_spelt(text_of(node), "1|true|yes");
    if (!is_set && !is_spelt(text_of(node), "0|false|no"))
        return report_error("%s: line %zu: fisheye_model must be 0 or 1", file->name, line_of(node));
    *is_named = true;
    *is_fisheye |= is_set;
    return true;
}

/* OpenCV saves a fisheye's four terms just as it does a pinhole's. */
static bool check_unnamed_model(const calibration *file, const numbers *terms)
{
    if (terms->count != FISHEYE_TERMS)
        return true;
    if (fmax(fabs(terms->values[2]), fabs(terms->values[3])) > MAX_TANGENTIAL)
        return report_error("%s: line %zu: the last two coefficients are too large for p1 and p2; " ADD_FISHEYE,
                            file->name, terms->line);
    report_note("%s: its 4 coefficients are taken as k1, k2, p1 and p2; " ADD_FISHEYE, file->name);
    return true;
}

static bool check_terms(const calibration *file, const numbers *terms, bool is_fisheye)
{
    const int count = terms->count;
    if (count != 0 && count != 4 && count != 5 && count != 8 && count != 12 && count != MAX_NUMBERS)
        return report_error("%s: line %zu: distortion_coefficients needs 4, 5, 8, 12 or 14 numbers, not %d", file->name,
                            terms->line, count);
    const int known = is_fisheye ? FISHEYE_TERMS : SIFTCU_DISTORTION_TERMS;
    for (int i = known; i < count; i++)
        if (terms->values[i] != 0)
            return report_error("%s: line %zu: the coefficients after the first %d must be 0: %s", file->name,
                                terms->line, known,
                                is_fisheye ? "a fisheye has no more" : "siftcu has no thin prism or tilted model");
    return true;
}

static bool read_distortion(calibration *file, siftcu_lens *lens)
{
    bool is_named = false, is_fisheye = false;
    numbers terms;
    if (!read_model(file, model_field, &is_named, &is_fisheye) ||
        !read_model(file, camera_model_field, &is_named, &is_fisheye) ||
        !read_fisheye_mark(file, &is_named, &is_fisheye) || !require_numbers(file, terms_field, &terms) ||
        !check_terms(file, &terms, is_fisheye))
        return false;
    lens->projection = is_fisheye ? SIFTCU_PROJECTION_FISHEYE : SIFTCU_PROJECTION_PINHOLE;
    memcpy(lens->distortion, terms.values, sizeof lens->distortion);
    return is_named || check_unnamed_model(file, &terms);
}

static bool read_lens(calibration *file, siftcu_lens *lens)
{
    file->root = yaml_document_get_root_node(&file->document);
    if (!file->root)
        return report_error("%s: it is empty", file->name);
    if (file->root->type != YAML_MAPPING_NODE)
        return report_error("%s: it is no calibration file in YAML, with lines such as camera_matrix:", file->name);
    return read_matrix(file, lens) && read_size(file, &lens->picture) && read_distortion(file, lens);
}

static bool contains(const unsigned char *text, size_t bytes, const char *part)
{
    return memmem(text, bytes, part, strlen(part));
}

/* The faults that an editor does not show. */
static const char *syntax_hint(const unsigned char *text, size_t bytes)
{
    if (contains(text, bytes, "\n\t"))
        return "; indent with spaces, not tabs";
    return contains(text, bytes, "\u00a0") ? "; the file has non-breaking spaces" : "";
}

static bool report_syntax(const char *name, const yaml_parser_t *parser, const char *hint)
{
    if (parser->error == YAML_MEMORY_ERROR)
        return report_error("out of memory");
    if (parser->error == YAML_READER_ERROR)
        return report_error("%s: it is not text in UTF-8: %s at byte %zu", name, parser->problem,
                            parser->problem_offset);
    return report_error("%s: line %zu: bad YAML: %s%s", name, parser->problem_mark.line + 1, parser->problem, hint);
}

static bool nests_too_deeply(const unsigned char *text, size_t bytes)
{
    int depth = 0;
    for (size_t i = 0; i < bytes && depth <= MAX_NESTING; i++)
        depth += (text[i] == '[' || text[i] == '{') - (text[i] == ']' || text[i] == '}');
    return depth > MAX_NESTING;
}

static bool parse(siftcu_lens *lens, const char *name, unsigned char *text, size_t bytes)
{
    if (contains(text, bytes, "<opencv_storage>"))
        return report_error("%s: it is XML; have OpenCV save it under a name that ends in .yaml", name);
    if (nests_too_deeply(text, bytes))
        return report_error("%s: it is no calibration file: its brackets nest over %d deep", name, MAX_NESTING);
    /* OpenCV begins with %YAML:1.0, which is not YAML. This makes it a comment, and no field that counts has a %. */
    for (size_t i = 0; i < bytes; i++)
        if (text[i] == '%')
            text[i] = '#';

    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        return report_error("out of memory");
    yaml_parser_set_input_string(&parser, text, bytes);
    calibration file = {.name = name};
    bool sound = yaml_parser_load(&parser, &file.document);
    if (sound) {
        sound = read_lens(&file, lens);
        yaml_document_delete(&file.document);
    } else {
        report_syntax(name, &parser, syntax_hint(text, bytes));
    }
    yaml_parser_delete(&parser);
    return sound;
}

bool camera_file_read(siftcu_lens *lens, const char *name)
{
    *lens = (siftcu_lens){0};
    whole_file content;
    const bool sound = whole_file_read(&content, name, MAX_MEBIBYTES) &&
                       parse(lens, name, (unsigned char *)content.text, content.size);
    free(content.text);
    return sound;
}

/* As a share of a side. */
static double decentring(const siftcu_lens *lens, siftcu_size picture)
{
    return fmax(fabs(lens->cx / picture.width - 0.5), fabs(lens->cy / picture.height - 0.5));
}

/* A wrong lens can still fit the tracks, so these slips would pass unseen. */
static bool check_scale(const siftcu_lens *lens, const char *name)
{
    const siftcu_size picture = lens->picture;
    if (fmax(lens->fx / picture.width, lens->fy / picture.height) < LEAST_FOCAL)
        return report_error("%s: its focal length, %g, is too short for any lens at %dx%d; camera_matrix is in pixels",
                            name, lens->fy, picture.width, picture.height);
    if (decentring(lens, picture) > MAX_DECENTRING)
        return report_error("%s: its centre, (%g, %g), is at or past the edge of a picture of %dx%d; camera_matrix "
                            "must be in pixels of that size",
                            name, lens->cx, lens->cy, picture.width, picture.height);
    return true;
}

bool camera_file_check_size(siftcu_lens *lens, const char *name, siftcu_size picture)
{
    if (lens->picture.width == 0 && decentring(lens, picture) > USUAL_DECENTRING)
        return report_error("%s: it has no image_width and image_height, and its centre, (%.0f, %.0f), does not suit "
                            "the input's size, %dx%d",
                            name, lens->cx, lens->cy, picture.width, picture.height);
    if (lens->picture.width == 0)
        lens->picture = picture;
    if (lens->picture.width != picture.width || lens->picture.height != picture.height)
        return report_error("%s: it is for a size of %dx%d, but the input's is %dx%d", name, lens->picture.width,
                            lens->picture.height, picture.width, picture.height);
    return check_scale(lens, name);
}
