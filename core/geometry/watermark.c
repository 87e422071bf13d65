/* Tells matches on a watermark, such as a timestamp, a logo or a caption, from matches on the scene.
 *
 * A watermark is pasted, so its matches follow one exact shift, most often none. So do those of a scene that is far
 * away or seen twice from a tripod, but then the shift explains much of the picture, and not one patch or layer. */
#include "core/geometry/coverage.h"
#include "core/geometry/host_input.h"
#include "core/geometry/matrix.h"
#include "core/geometry/median.h"

/* A watermark that is tiled covers all of the picture, but the coarse features see the scene through it. So a scene
 * must also match this share of the features, each counted by its area. */
#define SCENE_MIN_FEATURE_SHARE 0.1

/* The share of its scale, and the radians, by which a pasted feature varies with the background behind it. */
#define PASTED_SCALE_SPREAD 0.15f
#define PASTED_ANGLE_SPREAD 0.3f

enum {
    REPEAT_SAMPLE = 32,  /* inliers; few, since each is compared with every feature of the other picture */
    MIN_SHARING = 3,     /* of those, with one shift: a few copies have few shifts between them */
    MIN_REPEATS = 2,     /* among those, where chance gives one in hundreds */
    TEXT_BANDS = 64,     /* into which the picture's height is divided: each about as high as a small letter */
    TEXT_MAX_BANDS = 20, /* what four lines of subtitles take */
    MEDIAN_SAMPLE = 128, /* inliers, whose medians are a logo's if it has well over half of them all */
};

typedef struct matched_views {
    siftcu_size first, second;
    float tolerance;
    siftcu_features queries, candidates;
    siftcu_match *matches;
    int dropped;
} matched_views;

/* Scales and rotates by the complex number a + ib, and then shifts. */
static siftcu_mat3 similarity(double a, double b, double x, double y)
{
    return (siftcu_mat3){{a, -b, x, b, a, y, 0, 0, 1}};
}

static siftcu_point transform(const siftcu_matrix *placement, float x, float y)
{
    return (siftcu_point){SIFTCU_ROW_TIMES(placement->m, 0, x, y, 1), SIFTCU_ROW_TIMES(placement->m, 1, x, y, 1)};
}

static bool follows(const matched_views *views, const siftcu_matrix *placement, int query)
{
    const int match = views->matches[query].index;
    if (match < 0)
        return false;
    const siftcu_keypoint from = views->queries.keypoints[query], to = views->candidates.keypoints[match];
    const siftcu_point expected = transform(placement, from.x, from.y);
    return siftcu_square_distance(to.x - expected.x, to.y - expected.y) < views->tolerance * views->tolerance;
}

static void drop(matched_views *views, int query)
{
    views->matches[query] = (siftcu_match){.index = -1};
    views->dropped++;
}

typedef struct rectangle {
    double left, top, right, bottom;
} rectangle;

/* The part of the first picture that a placement lays over the second. */
static rectangle overlap_of(const matched_views *views, siftcu_mat3 placement)
{
    const siftcu_size first = views->first, second = views->second;
    const siftcu_mat3 back = siftcu_mat3_invert(placement);
    const siftcu_vec2 a = siftcu_mat3_project(back, (siftcu_vec2){0, 0});
    const siftcu_vec2 b = siftcu_mat3_project(back, (siftcu_vec2){second.width, second.height});
    return (rectangle){fmax(fmin(a.x, b.x), 0), fmax(fmin(a.y, b.y), 0), fmin(fmax(a.x, b.x), first.width),
                       fmin(fmax(a.y, b.y), first.height)};
}

/* Whether the matches that follow the placement fill the overlap. */
static bool explains_scene(const matched_views *views, siftcu_mat3 placement)
{
    const siftcu_size size = views->first;
    const siftcu_matrix narrow = siftcu_narrow_matrix(placement.m);
    const rectangle overlap = overlap_of(views, placement);
    siftcu_coverage covered = {.width = size.width, .height = size.height};
    double overlapping_area = 0, matched_area = 0;
    for (int i = 0; i < views->queries.count; i++) {
        const siftcu_keypoint point = views->queries.keypoints[i];
        if (point.x < overlap.left || point.x > overlap.right || point.y < overlap.top || point.y > overlap.bottom)
            continue;
        overlapping_area += point.scale * point.scale;
        if (follows(views, &narrow, i)) {
            matched_area += point.scale * point.scale;
            siftcu_cover(&covered, point.x, point.y);
        }
    }
    const double overlap_share =
        (overlap.right - overlap.left) * (overlap.bottom - overlap.top) / size.width / size.height;
    return siftcu_covered_share(&covered) >= SIFTCU_SCENE_MIN_COVERAGE * overlap_share &&
           matched_area >= SCENE_MIN_FEATURE_SHARE * overlapping_area;
}

static void drop_unless_scene(matched_views *views, siftcu_mat3 placement)
{
    const siftcu_matrix narrow = siftcu_narrow_matrix(placement.m);
    int first = 0;
    while (first < views->queries.count && !follows(views, &narrow, first))
        first++;
    if (first == views->queries.count || explains_scene(views, placement))
        return;
    for (int i = first; i < views->queries.count; i++)
        if (follows(views, &narrow, i))
            drop(views, i);
}

static void drop_fixed_in_frame(matched_views *views)
{
    const siftcu_size from = views->first, to = views->second;
    drop_unless_scene(views, similarity(1, 0, 0, 0));
    if (from.width == to.width && from.height == to.height)
        return;
    /* It keeps its distance from a corner, a side or the middle, and either its size or its share of the picture. */
    const double scales[] = {1, fmax(to.width, to.height) / fmax(from.width, from.height)};
    for (int i = 0; i < (scales[1] == 1 ? 1 : 2); i++) {
        const double across = to.width - scales[i] * from.width, down = to.height - scales[i] * from.height;
        for (int row = 0; row < 3; row++)
            for (int column = 0; column < 3; column++)
                drop_unless_scene(views, similarity(scales[i], 0, column * across / 2, row * down / 2));
    }
}

/* The similarity that most of the pairs follow, if there is one. A logo may be scaled with its picture, but rotates
 * only by right angles, with a picture that is stored on its side. */
static siftcu_mat3 median_placement(const siftcu_pair *pairs, int count)
{
    double first[MEDIAN_SAMPLE], second[MEDIAN_SAMPLE];
    int segments = 0;
    for (int i = 0; i < count / 2; i++) {
        const siftcu_pair p = pairs[i], q = pairs[i + count / 2];
        const double x = p.x1 - q.x1, y = p.y1 - q.y1, u = p.x2 - q.x2, v = p.y2 - q.y2, squared = x * x + y * y;
        if (squared > 0) {
            first[segments] = (u * x + v * y) / squared;
            second[segments++] = (v * x - u * y) / squared;
        }
    }
    const double straight = siftcu_median(first, segments), sideways = siftcu_median(second, segments);
    const bool upright = fabs(straight) > fabs(sideways);
    const double a = upright ? straight : 0, b = upright ? 0 : sideways;
    for (int i = 0; i < count; i++) {
        first[i] = pairs[i].x2 - (a * pairs[i].x1 - b * pairs[i].y1);
        second[i] = pairs[i].y2 - (b * pairs[i].x1 + a * pairs[i].y1);
    }
    return similarity(a, b, siftcu_median(first, count), siftcu_median(second, count));
}

static void drop_moved_logo(matched_views *views, const siftcu_fitted *fitted)
{
    siftcu_pair sample[MEDIAN_SAMPLE];
    const int count = siftcu_sample_inliers(sample, MEDIAN_SAMPLE, fitted, fitted->pairs);
    const siftcu_mat3 placement = median_placement(sample, count);
    const siftcu_matrix narrow = siftcu_narrow_matrix(placement.m);
    int following = 0;
    for (int i = 0; i < fitted->fit.pairs; i++)
        following += fitted->inliers[i] && follows(views, &narrow, fitted->queries[i]);
    if (2 * following > fitted->fit.inliers)
        drop_unless_scene(views, placement);
}

static bool keeps_its_row(const matched_views *views, const siftcu_fitted *fitted, int i)
{
    return fitted->inliers[i] && fabsf(fitted->pairs[i].y1 - fitted->pairs[i].y2) < views->tolerance;
}

/* A camera that moves sideways also keeps every match in its row, but those are spread over the picture's height. */
static void drop_text(matched_views *views, const siftcu_fitted *fitted)
{
    bool taken[TEXT_BANDS] = {0};
    int level = 0, bands = 0;
    for (int i = 0; i < fitted->fit.pairs; i++) {
        if (!keeps_its_row(views, fitted, i))
            continue;
        bool *band = &taken[siftcu_band_of(fitted->pairs[i].y1, views->first.height, TEXT_BANDS)];
        bands += !*band;
        *band = true;
        level++;
    }
    const bool in_few_rows = bands < TEXT_MAX_BANDS && 2 * bands < level;
    if (2 * level <= fitted->fit.inliers || !in_few_rows)
        return;
    for (int i = 0; i < fitted->fit.pairs; i++)
        if (keeps_its_row(views, fitted, i) && views->matches[fitted->queries[i]].index >= 0)
            drop(views, fitted->queries[i]);
}

/* Whether the second picture has a feature like the query at the query's own place, although it was matched elsewhere.
 */
static bool is_matched_with_repeat(const matched_views *views, int query)
{
    const int match = views->matches[query].index;
    const siftcu_keypoint own = views->queries.keypoints[query];
    bool found = false;
    for (int i = 0; match >= 0 && i < views->candidates.count; i++) {
        const siftcu_keypoint other = views->candidates.keypoints[i];
        if (siftcu_square_distance(other.x - own.x, other.y - own.y) >= views->tolerance * views->tolerance)
            continue;
        if (i == match)
            return false;
        found |= fabsf(other.scale - own.scale) < PASTED_SCALE_SPREAD * own.scale &&
                 fabsf(remainderf(other.angle - own.angle, 2 * SIFTCU_PI)) < PASTED_ANGLE_SPREAD;
    }
    return found;
}

static siftcu_mat3 shift_of(siftcu_pair pair)
{
    return similarity(1, 0, pair.x2 - pair.x1, pair.y2 - pair.y1);
}

/* One copy of a repeated watermark matches the others, by several shifts that one fundamental matrix can explain. Only
 * an inlier that shares its shift is looked into, which spares most pairs of a real scene the search. */
static void drop_repeats(matched_views *views, const siftcu_fitted *fitted)
{
    const int step = fitted->fit.inliers / REPEAT_SAMPLE + 1;
    int sample[REPEAT_SAMPLE], repeats[REPEAT_SAMPLE], sampled = 0, count = 0;
    for (int i = 0, inliers = 0; i < fitted->fit.pairs && sampled < REPEAT_SAMPLE; i++)
        if (fitted->inliers[i] && inliers++ % step == 0)
            sample[sampled++] = i;
    for (int i = 0; i < sampled; i++) {
        const siftcu_matrix shift = siftcu_narrow_matrix(shift_of(fitted->pairs[sample[i]]).m);
        int sharing = 0;
        for (int other = 0; other < sampled; other++)
            sharing += follows(views, &shift, fitted->queries[sample[other]]);
        if (sharing >= MIN_SHARING && is_matched_with_repeat(views, fitted->queries[sample[i]]))
            repeats[count++] = sample[i];
    }
    for (int i = 0; count >= MIN_REPEATS && i < count; i++)
        drop_unless_scene(views, shift_of(fitted->pairs[repeats[i]]));
}

static siftcu_status check_views(const matched_views *views, siftcu_error *err)
{
    SIFTCU_TRY(siftcu_check_picture_size(views->first, err));
    SIFTCU_TRY(siftcu_check_picture_size(views->second, err));
    if (!(views->tolerance > 0))
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "tolerance must be above 0, not %g", views->tolerance);
    if (views->queries.memory != SIFTCU_MEMORY_HOST || views->candidates.memory != SIFTCU_MEMORY_HOST)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "the features must be in host memory");
    for (int i = 0; i < views->queries.count; i++)
        if (views->matches[i].index >= views->candidates.count)
            return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "match %d names no candidate", i);
    return SIFTCU_OK;
}

static siftcu_status check_fitted(const matched_views *views, const siftcu_fitted *fitted, siftcu_error *err)
{
    SIFTCU_TRY(siftcu_check_fitted_on_host(fitted, err));
    if (!fitted->queries || (fitted->fit.pairs && fitted->queries[fitted->fit.pairs - 1] >= views->queries.count))
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "the fit is not to these matches");
    return SIFTCU_OK;
}

siftcu_status siftcu_drop_watermark(const siftcu_watermark_params *params, const siftcu_features *queries,
                                    const siftcu_features *candidates, siftcu_match *matches,
                                    const siftcu_fitted *fitted, int *dropped, siftcu_error *err)
{
    SIFTCU_REQUIRE(dropped, err);
    *dropped = 0;
    SIFTCU_REQUIRE(params, err);
    siftcu_watermark_params own = SIFTCU_WATERMARK_DEFAULTS;
    SIFTCU_TRY(siftcu_adopt(&own, params, "siftcu_watermark_params", err));
    matched_views views = {
        {own.first_width, own.first_height}, {own.second_width, own.second_height}, own.tolerance, .matches = matches};
    SIFTCU_TRY(siftcu_adopt_keypoints(&views.queries, queries, err));
    SIFTCU_TRY(siftcu_adopt_keypoints(&views.candidates, candidates, err));
    if (views.queries.count)
        SIFTCU_REQUIRE(matches, err);
    SIFTCU_TRY(check_views(&views, err));
    if (fitted) {
        SIFTCU_TRY(check_fitted(&views, fitted, err));
        drop_moved_logo(&views, fitted);
        if (!views.dropped)
            drop_text(&views, fitted);
        if (!views.dropped)
            drop_repeats(&views, fitted);
    } else {
        drop_fixed_in_frame(&views);
    }
    *dropped = views.dropped;
    return SIFTCU_OK;
}
