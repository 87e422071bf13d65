#include "app/commands/colmap/database.h"

#include "app/cli/report.h"
#include "app/output/colmap_camera.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define PAIR_ID_BASE INT64_C(2147483647)
#define LENGTH(array) ((int)(sizeof(array) / sizeof *(array)))
#define MATRIX_COLUMNS "rows INTEGER NOT NULL, cols INTEGER NOT NULL, data BLOB"
#define OF_AN_IMAGE "(image_id INTEGER PRIMARY KEY NOT NULL REFERENCES images(image_id) ON DELETE CASCADE, "

enum { GEOMETRY_UNDEFINED = 0, GEOMETRY_UNCALIBRATED = 3, GEOMETRY_PLANAR_OR_PANORAMIC = 6 };
enum { SENSOR_CAMERA = 0 };
enum { COORDINATES_WGS84 = 0 };

/* COLMAP reads columns by position.
 * The last four tables are as 3.12 has them. 3.8 passes over those, and later versions convert the priors. */
static const char schema[] =
    "PRAGMA user_version = 3800;"
    "CREATE TABLE cameras (camera_id INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL, model INTEGER NOT NULL,"
    " width INTEGER NOT NULL, height INTEGER NOT NULL, params BLOB, prior_focal_length INTEGER NOT NULL);"
    "CREATE TABLE images (image_id INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL, name TEXT NOT NULL UNIQUE,"
    " camera_id INTEGER NOT NULL REFERENCES cameras(camera_id), prior_qw REAL, prior_qx REAL, prior_qy REAL,"
    " prior_qz REAL, prior_tx REAL, prior_ty REAL, prior_tz REAL);"
    "CREATE TABLE keypoints " OF_AN_IMAGE MATRIX_COLUMNS ");"
    "CREATE TABLE descriptors " OF_AN_IMAGE MATRIX_COLUMNS ");"
    "CREATE TABLE matches (pair_id INTEGER PRIMARY KEY NOT NULL, " MATRIX_COLUMNS ");"
    "CREATE TABLE two_view_geometries (pair_id INTEGER PRIMARY KEY NOT NULL, " MATRIX_COLUMNS ","
    " config INTEGER NOT NULL, F BLOB, E BLOB, H BLOB, qvec BLOB, tvec BLOB);"
    "CREATE TABLE rigs (rig_id INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL, ref_sensor_id INTEGER NOT NULL,"
    " ref_sensor_type INTEGER NOT NULL);"
    "CREATE TABLE frames (frame_id INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL,"
    " rig_id INTEGER NOT NULL REFERENCES rigs(rig_id) ON DELETE CASCADE);"
    "CREATE TABLE frame_data (frame_id INTEGER NOT NULL REFERENCES frames(frame_id) ON DELETE CASCADE,"
    " data_id INTEGER NOT NULL, sensor_id INTEGER NOT NULL, sensor_type INTEGER NOT NULL);"
    "CREATE TABLE pose_priors " OF_AN_IMAGE "position BLOB, coordinate_system INTEGER NOT NULL,"
    " position_covariance BLOB);";

#define INSERT(db, sql, ...) sql_writer_add(db, sql, (sql_value[]){__VA_ARGS__}, LENGTH(((sql_value[]){__VA_ARGS__})))
#define NUMBER(n) ((sql_value){SQL_INTEGER, .integer = (n)})
#define REAL(x) ((sql_value){SQL_REAL, .real = (x)})
#define TEXT(text) ((sql_value){SQL_TEXT, .data = (text), .bytes = strlen(text)})
#define BLOB(start, size) ((sql_value){SQL_BLOB, .data = (start), .bytes = (size)})
#define MATRIX(data, rows, columns, type) NUMBER(rows), NUMBER(columns), BLOB(data, sizeof(type) * (rows) * (columns))

bool database_create(database **out, const char *path)
{
    return sql_writer_open(out, path, schema);
}

/* Each is a rig by itself, with the same id. */
static bool add_camera(database *db, int id, const colmap_view *view, bool is_given)
{
    const colmap_camera camera = colmap_camera_of(&view->lens, is_given ? 0 : view->needs_k2 ? 2 : 1);
    return INSERT(db, "INSERT INTO cameras VALUES (?, ?, ?, ?, ?, ?)", NUMBER(id), NUMBER(camera.model),
                  NUMBER(view->camera.width), NUMBER(view->camera.height),
                  BLOB(camera.parameters, camera.count * sizeof *camera.parameters), NUMBER(view->camera.focal > 0)) &&
           INSERT(db, "INSERT INTO rigs VALUES (?1, ?1, ?2)", NUMBER(id), NUMBER(SENSOR_CAMERA));
}

/* COLMAP's rows are ours without the response. */
static bool add_keypoints(database *db, int number, const view_features *features)
{
    float(*rows)[4] = calloc(features->count + 1, sizeof *rows);
    if (!rows)
        return report_error("out of memory");
    for (int i = 0; i < features->count; i++)
        memcpy(rows[i], &features->points[i], sizeof *rows);
    const bool added = INSERT(db, "INSERT INTO keypoints VALUES (?, ?, ?, ?)", NUMBER(number + 1),
                              MATRIX(rows, features->count, 4, float));
    free(rows);
    return added;
}

bool database_add_features(database *db, int number, const view_features *features)
{
    return add_keypoints(db, number, features) &&
           INSERT(db, "INSERT INTO descriptors VALUES (?, ?, ?, ?)", NUMBER(number + 1),
                  MATRIX(features->descriptors, features->count, SIFTCU_DESCRIPTOR_BYTES, uint8_t));
}

/* Each is a frame by itself, with the same id. COLMAP would assume that only until it added an image of its own. */
static bool add_image(database *db, int id, const colmap_view *view)
{
    const sql_value image = NUMBER(id), camera = NUMBER(view->owner + 1);
    return INSERT(db, "INSERT INTO images (image_id, name, camera_id) VALUES (?, ?, ?)", image, TEXT(view->name),
                  camera) &&
           INSERT(db, "INSERT INTO frames VALUES (?, ?)", image, camera) &&
           INSERT(db, "INSERT INTO frame_data VALUES (?1, ?1, ?2, ?3)", image, camera, NUMBER(SENSOR_CAMERA));
}

/* 3.8 looks for it in the image's row. NaN says that the covariance is unknown. */
static bool add_place(database *db, int id, const view_place *place)
{
    const double position[] = {place->latitude, place->longitude, place->altitude};
    const double covariance[] = {NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN};
    return INSERT(db, "UPDATE images SET prior_tx = ?, prior_ty = ?, prior_tz = ? WHERE image_id = ?",
                  REAL(position[0]), REAL(position[1]), REAL(position[2]), NUMBER(id)) &&
           INSERT(db, "INSERT INTO pose_priors VALUES (?, ?, ?, ?)", NUMBER(id), BLOB(position, sizeof position),
                  NUMBER(COORDINATES_WGS84), BLOB(covariance, sizeof covariance));
}

/* A camera has the id of the first image that it took. */
bool database_add_views(database *db, const view_list *list)
{
    for (int i = 0; i < list->count; i++) {
        const colmap_view *view = &list->views[i];
        if ((view->owner == i && !add_camera(db, i + 1, view, list->opts->camera != NULL)) ||
            !add_image(db, i + 1, view) || (view->place.is_known && !add_place(db, i + 1, &view->place)))
            return false;
    }
    return true;
}

typedef uint32_t match_row[2];

static match_row *list_matches(match_row *rows, const siftcu_matched_pair *matched, bool only_inliers)
{
    const siftcu_fitted *fitted = matched->fitted;
    for (int i = 0, count = 0; i < fitted->fit.pairs; i++) {
        if (only_inliers && !fitted->inliers[i])
            continue;
        rows[count][0] = fitted->queries[i];
        rows[count++][1] = matched->candidates[i];
    }
    return rows;
}

bool database_add_pair(database *db, const siftcu_view_pair *pair, const siftcu_matched_pair *matched)
{
    const siftcu_fit *fit = &matched->fitted->fit;
    match_row *rows = calloc(fit->pairs + 1, sizeof *rows);
    if (!rows)
        return report_error("out of memory");
    const sql_value id = NUMBER((pair->first + 1) * PAIR_ID_BASE + pair->second + 1);
    const bool flat = matched->fitted->model == SIFTCU_MODEL_HOMOGRAPHY;
    const int geometry = flat ? GEOMETRY_PLANAR_OR_PANORAMIC : GEOMETRY_UNCALIBRATED;
    const bool added =
        INSERT(db, "INSERT INTO matches VALUES (?, ?, ?, ?)", id,
               MATRIX(list_matches(rows, matched, false), fit->pairs, 2, uint32_t)) &&
        INSERT(db,
               "INSERT INTO two_view_geometries (pair_id, rows, cols, data, config, F, H) VALUES (?, ?, ?, ?, ?, ?, ?)",
               id, MATRIX(list_matches(rows, matched, true), fit->inliers, 2, uint32_t),
               NUMBER(fit->found ? geometry : GEOMETRY_UNDEFINED), BLOB(fit->matrix, flat ? 0 : sizeof fit->matrix),
               BLOB(fit->matrix, flat ? sizeof fit->matrix : 0));
    free(rows);
    return added;
}
