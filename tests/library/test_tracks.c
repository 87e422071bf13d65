/* Tracks stay on their points of the scene, however the camera and the things before it move. */
#include "tests/library/clip.h"
#include "tests/library/suites.h"

typedef struct camera_move {
    const char *name;
    motion each_frame;
    int frames;
    float share; /* of the first frame's tracks, that must last */
} camera_move;

static const camera_move moves[] = {
    {"still", {0.0f, 1.0f, {0.0f, 0.0f}}, 20, 0.85f},     {"pan", {0.0f, 1.0f, {1.7f, -0.9f}}, 30, 0.75f},
    {"roll", {0.05f, 1.0f, {0.0f, 0.0f}}, 30, 0.7f},      {"zoom in", {0.0f, 1.02f, {0.0f, 0.0f}}, 25, 0.6f},
    {"zoom out", {0.0f, 0.985f, {0.0f, 0.0f}}, 20, 0.5f}, {"all at once", {-0.02f, 1.01f, {-0.8f, 0.6f}}, 25, 0.6f},
    {"fast pan", {0.0f, 1.0f, {41.3f, 12.6f}}, 3, 0.7f},  {"fast turn", {0.9f, 1.0f, {0.0f, 0.0f}}, 4, 0.55f},
};

static motion motion_at(const camera_move *move, int frame)
{
    const motion step = move->each_frame;
    const float f = (float)frame;
    return (motion){step.angle * f, powf(step.zoom, f), {step.shift.x * f, step.shift.y * f}};
}

static float worst_corner_error(siftcu_fit fit, motion from, motion to)
{
    float worst = 0.0f;
    for (int i = 0; i < 4; i++) {
        const position corner = {i & 1 ? WIDTH - 1 : 0, i & 2 ? HEIGHT - 1 : 0};
        worst = fmaxf(worst, distance_between(apply_homography(fit.matrix, corner), carry_position(corner, from, to)));
    }
    return worst;
}

static void require_shapes_to_follow(siftcu_tracked_frame first, siftcu_tracked_frame last, motion by, const char *what)
{
    float scale_errors[BUDGET], angle_errors[BUDGET];
    int count = 0;
    for (int i = 0; i < first.count; i++) {
        const siftcu_track_point before = first.points[i], *after = find_track(last, before.track);
        if (!after)
            continue;
        scale_errors[count] = fabsf(after->keypoint.scale / (before.keypoint.scale * by.zoom) - 1.0f);
        angle_errors[count++] = angle_between(after->keypoint.angle, before.keypoint.angle + by.angle);
    }
    const float scale_error = quantile(scale_errors, count, 0.5f), angle_error = quantile(angle_errors, count, 0.5f);
    require(scale_error < 0.06f && angle_error < 0.04f,
            "%s: over %d tracks the median errors are %.3f of the scale and %.3f radians", what, count, scale_error,
            angle_error);
}

START_TEST(tracks_follow_the_camera_without_drift)
{
    const camera_move *move = &moves[_i];
    clip *video = new_clip(BUDGET);
    const siftcu_tracked_frame first = show(video, scene(1, no_motion));
    siftcu_tracked_frame last = first;
    for (int f = 1; f < move->frames; f++)
        last = show_expecting(video, roughen_picture(scene(1, motion_at(move, f)), 2, f), SIFTCU_MOTION_OK);

    const motion whole = motion_at(move, move->frames - 1);
    const survival lasted = measure_survival(first, no_motion, last, whole, whole_scene);
    require_survival(lasted, move->share, move->name);
    require(lasted.background >= 0.95 * lasted.kept, "%s: %s", move->name, lasted.text);
    require_shapes_to_follow(first, last, whole, move->name);
}
END_TEST

START_TEST(the_cameras_motion_is_measured)
{
    const camera_move *move = &moves[_i];
    clip *video = new_clip(BUDGET);
    show(video, scene(2, no_motion));
    for (int f = 1; f < 3; f++) {
        const siftcu_fit fit = show_expecting(video, scene(2, motion_at(move, f)), SIFTCU_MOTION_OK).motion;
        const float error = worst_corner_error(fit, motion_at(move, f - 1), motion_at(move, f));
        require(error < 0.2f && fit.error < 0.6f && fit.inliers > 0.8 * fit.pairs && fit.inliers <= fit.pairs &&
                    fit.matrix[8] == 1.0,
                "%s, frame %d: %.3f px off at a corner, %d inliers of %d, error %.3f, last entry %g", move->name, f,
                error, fit.inliers, fit.pairs, fit.error, fit.matrix[8]);
    }
}
END_TEST

static const box card = {30, 50, 80, 70}, card_middle = {38, 58, 64, 54};

static motion card_slide(int frame)
{
    return (motion){0.0f, 1.0f, {7.0f * (float)frame, 2.0f * (float)frame}};
}

START_TEST(a_moving_object_keeps_its_tracks)
{
    enum { LAST = 9 };
    const picture face = texture_picture(card.width, card.height, 2);
    clip *video = new_clip(2 * BUDGET);
    for (int f = 0; f <= LAST; f++) {
        const position shift = card_slide(f).shift;
        show(video, paste_picture(scene(1, slow_pan(f)), face, card.left + (int)shift.x, card.top + (int)shift.y));
    }
    const siftcu_tracked_frame first = video->frames[0], last = video->frames[LAST];
    const survival on_card = measure_survival(first, no_motion, last, card_slide(LAST), card_middle);
    const survival above = measure_survival(first, no_motion, last, slow_pan(LAST), (box){0, 0, WIDTH, card.top - 8});
    require_survival(on_card, 0.6f, "on the card");
    require_survival(above, 0.75f, "above the card");
    require(!on_card.background && above.background >= 0.95 * above.kept, "on the card %s; above it %s", on_card.text,
            above.text);
    const float error = worst_corner_error(last.motion, slow_pan(LAST - 1), slow_pan(LAST));
    require(error < 0.3f, "the camera's motion is %.3f px off at a corner", error);
}
END_TEST

/* Bands at three depths, as from a train's window. */
static const struct {
    box area;
    float speed;
} bands[] = {{{0, 0, WIDTH, 90}, 0.7f}, {{0, 90, WIDTH, 45}, 9.4f}, {{0, 135, WIDTH, 45}, 4.6f}};

static motion band_slide(int band, int frame)
{
    return (motion){0.0f, 1.0f, {bands[band].speed * (float)frame, 0.0f}};
}

START_TEST(parallax_keeps_its_tracks)
{
    enum { LAST = 7, SEAM = 7 };
    clip *video = new_clip(2 * BUDGET);
    for (int f = 0; f <= LAST; f++) {
        picture view = blank_scene(0);
        for (int b = 0; b < COUNT_OF(bands); b++)
            view =
                paste_picture(view, crop_picture(scene(b + 1, band_slide(b, f)), bands[b].area), 0, bands[b].area.top);
        show_expecting(video, view, f ? SIFTCU_MOTION_OK : SIFTCU_MOTION_FIRST);
    }
    for (int b = 0; b < COUNT_OF(bands); b++) {
        const box middle = {0, bands[b].area.top + SEAM, WIDTH, bands[b].area.height - 2 * SEAM};
        require_survival(
            measure_survival(video->frames[0], no_motion, video->frames[LAST], band_slide(b, LAST), middle), 0.6f,
            b ? "a near band" : "the far band");
    }
}
END_TEST

START_TEST(covered_tracks_lie_dormant_and_return)
{
    enum { RETURN = OPENING + 10 };
    const box cover = {70, 40, 110, 100}, middle = {80, 56, 76, 74};
    const picture face =
        _i ? texture_picture(cover.width, cover.height, 2) : flat_picture(cover.width, cover.height, 40);
    clip *video = new_clip(BUDGET);
    const siftcu_tracked_frame before = show_opening(video);
    for (int f = OPENING; f < RETURN; f++) {
        const siftcu_tracked_frame frame =
            show_expecting(video, paste_picture(scene(1, slow_pan(f)), face, cover.left, cover.top), SIFTCU_MOTION_OK);
        const survival hidden = measure_survival(before, slow_pan(OPENING - 1), frame, slow_pan(f), middle);
        require(hidden.kept <= 1, "frame %d, under the cover: %s", f, hidden.text);
    }
    const siftcu_tracked_frame after = show(video, scene(1, slow_pan(RETURN)));
    require_survival(measure_survival(before, slow_pan(OPENING - 1), after, slow_pan(RETURN), middle), 0.7f,
                     "uncovered");
}
END_TEST

START_TEST(tracks_outlast_blur)
{
    enum { RETURN = OPENING + 4 };
    static const int radii[] = {1, 3, 8};
    clip *video = new_clip(BUDGET);
    const siftcu_tracked_frame before = show_opening(video);
    for (int f = OPENING; f < RETURN; f++) {
        const picture blurred = blur_picture(blur_picture(scene(1, slow_pan(f)), radii[_i]), radii[_i]);
        require(show(video, blurred).status != SIFTCU_MOTION_CUT, "a blur of radius %d is a cut at frame %d", radii[_i],
                f);
    }
    const siftcu_tracked_frame after = show_expecting(video, scene(1, slow_pan(RETURN)), SIFTCU_MOTION_OK);
    require_survival(measure_survival(before, slow_pan(OPENING - 1), after, slow_pan(RETURN), whole_scene), 0.6f,
                     "sharp again");
}
END_TEST

START_TEST(tracks_outlast_a_change_of_exposure)
{
    clip *video = new_clip(BUDGET);
    const siftcu_tracked_frame before = show_opening(video),
                               after = show(video, dim_picture(scene(1, slow_pan(OPENING)), 0.4f));
    require_survival(measure_survival(before, slow_pan(OPENING - 1), after, slow_pan(OPENING), whole_scene), 0.8f,
                     "dimmed");
}
END_TEST

/* By the end, the first patches would no longer fit. */
START_TEST(tracks_outlast_a_slow_loss_of_focus)
{
    enum { LAST = 40 };
    clip *video = new_clip(BUDGET);
    for (int f = 0; f <= LAST; f++) {
        const picture sharp = scene(1, slow_pan(f)), soft = blur_picture(blur_picture(sharp, 2), 2);
        show(video, roughen_picture(mix_pictures(sharp, soft, (float)f / LAST), 2, f));
    }
    const survival lasted =
        measure_survival(video->frames[0], no_motion, video->frames[LAST], slow_pan(LAST), whole_scene);
    require(lasted.count > 50 && lasted.kept >= 0.8 * lasted.count && lasted.wrong <= 0.05 * lasted.kept, "%s",
            lasted.text);
}
END_TEST

void add_tracks_suite(void)
{
    begin_suite("tracks");
    add_test(ON_BOTH, tracks_follow_the_camera_without_drift, COUNT_OF(moves));
    add_test(ON_BOTH, the_cameras_motion_is_measured, COUNT_OF(moves));
    add_test(ON_BOTH, a_moving_object_keeps_its_tracks, 1);
    add_test(ON_BOTH, parallax_keeps_its_tracks, 1);
    add_test(ON_BOTH, covered_tracks_lie_dormant_and_return, 2);
    add_test(ON_BOTH, tracks_outlast_blur, 3);
    add_test(ON_BOTH, tracks_outlast_a_change_of_exposure, 1);
    add_test(ON_BOTH, tracks_outlast_a_slow_loss_of_focus, 1);
}
