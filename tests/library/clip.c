#include "tests/library/clip.h"

#include <stdio.h>

clip *new_clip(int budget)
{
    clip *video = scratch_alloc(1, sizeof *video);
    *video = (clip){.tracker = new_tracker(test_context(), extraction(budget, true), 1), .budget = budget};
    return video;
}

static const char *describe_point(siftcu_track_point p)
{
    enum { BYTES = 200 };
    char *text = scratch_alloc(BYTES, 1);
    (void)snprintf(text, BYTES,
                   "track %ld of age %d at (%.9g, %.9g), scale %g, angle %g, from %d at (%.9g, %.9g), background %d",
                   (long)p.track, p.age, p.keypoint.x, p.keypoint.y, p.keypoint.scale, p.keypoint.angle,
                   p.previous_index, p.previous_x, p.previous_y, p.background);
    return text;
}

static void check_status(const clip *video, siftcu_tracked_frame frame)
{
    const int f = video->length;
    const bool ok = frame.status == SIFTCU_MOTION_OK;
    require(frame.motion.found == ok && (ok || frame.status == SIFTCU_MOTION_LOST || !frame.matched) &&
                (f || frame.status == SIFTCU_MOTION_FIRST),
            "frame %d: status %d, motion found %d, %d matched", f, frame.status, frame.motion.found, frame.matched);
    if (frame.status == SIFTCU_MOTION_FIRST) {
        require(frame.frames_back == 0, "frame %d is a first, but %d frames back", f, frame.frames_back);
        return;
    }
    const siftcu_tracked_frame last = video->frames[f - 1];
    require(frame.frames_back == 1 || (last.status == SIFTCU_MOTION_LOST && frame.frames_back == last.frames_back + 1),
            "frame %d: %d frames back, after status %d and %d back", f, frame.frames_back, last.status,
            last.frames_back);
}

static bool has_a_true_age(const clip *video, siftcu_track_point point)
{
    if (!point.age)
        return point.track >= video->fresh_id && !point.background;
    const int birth = video->length - point.age;
    const siftcu_track_point *first =
        point.age > 0 && birth >= video->scene_start ? find_track(video->frames[birth], point.track) : NULL;
    return first && !first->age && first->keypoint.response == point.keypoint.response;
}

static bool has_a_true_link(const clip *video, siftcu_track_point point, int frames_back)
{
    const siftcu_tracked_frame from =
        frames_back ? video->frames[video->length - frames_back] : (siftcu_tracked_frame){0};
    const siftcu_track_point *before = find_track(from, point.track);
    const position start = position_of(before ? *before : point);
    return point.previous_index == (before ? before - from.points : -1) && point.previous_x == start.x &&
           point.previous_y == start.y;
}

static void check_point(const clip *video, siftcu_tracked_frame frame, int index, siftcu_image image)
{
    const int f = video->length;
    const siftcu_track_point point = frame.points[index];
    const siftcu_keypoint k = point.keypoint;
    require(is_within(position_of(point), (box){0, 0, image.width, image.height}, 0.5f) && k.scale > 0.0f &&
                isfinite(k.scale) && fabsf(k.angle) <= 3.1416f && k.response > 0.0f,
            "frame %d, %dx%d: unsound %s, response %g", f, image.width, image.height, describe_point(point),
            k.response);
    require(isfinite(frame.errors[index]) && frame.errors[index] > 0.0f, "frame %d: an error of %g for %s", f,
            frame.errors[index], describe_point(point));
    require(has_a_true_age(video, point), "frame %d, in a scene from %d with ids used below %ld: wrong id or age in %s",
            f, video->scene_start, (long)video->fresh_id, describe_point(point));
    require(has_a_true_link(video, point, frame.frames_back), "frame %d, %d back: wrong link in %s", f,
            frame.frames_back, describe_point(point));
    for (int i = 0; i < index; i++) {
        const siftcu_track_point other = frame.points[i];
        require(other.track < point.track && distance_between(position_of(other), position_of(point)) > 0.5f,
                "frame %d: %s is out of order with, or on top of, %s", f, describe_point(point), describe_point(other));
    }
}

static bool same_bytes(const void *a, const void *b, size_t count)
{
    return !memcmp(a, b, count);
}

static void check_chosen_point(siftcu_chosen_point point, siftcu_image image, int f)
{
    const siftcu_keypoint k = point.keypoint;
    const siftcu_chosen_point unseen = {.id = point.id, .sighting = point.sighting};
    const bool is_sound = is_within((position){k.x, k.y}, (box){0, 0, image.width, image.height}, 0.0f) &&
                          k.scale > 0.0f && isfinite(k.scale) && fabsf(k.angle) <= 3.1416f && k.response > 0.0f &&
                          point.error > 0.0f && isfinite(point.error);
    require(
        point.sighting == SIFTCU_SIGHTING_SEEN ? is_sound : same_bytes(&point, &unseen, sizeof point),
        "frame %d, %dx%d: chosen point %ld, of sighting %d, is at (%g, %g), scale %g, angle %g, response %g, error %g",
        f, image.width, image.height, (long)point.id, point.sighting, k.x, k.y, k.scale, k.angle, k.response,
        point.error);
}

static void check_surface(siftcu_surface surface, int f)
{
    const siftcu_fit fit = surface.fit;
    require(fit.found == (surface.sighting == SIFTCU_SIGHTING_SEEN) && surface.sighting != SIFTCU_SIGHTING_ENDED &&
                fit.inliers <= fit.pairs && isfinite(fit.error),
            "frame %d: surface %ld has sighting %d, found %d, %d inliers of %d, error %g", f, (long)surface.id,
            surface.sighting, fit.found, fit.inliers, fit.pairs, fit.error);
    for (int i = 0; i < 4; i++)
        require(isfinite(surface.corners[i][0]) && isfinite(surface.corners[i][1]),
                "frame %d: corner %d of surface %ld is not finite", f, i, (long)surface.id);
}

static void check_choices(siftcu_tracked_frame frame, siftcu_image image, int f)
{
    for (int i = 0; i < frame.chosen_count; i++) {
        require(!i || frame.chosen[i - 1].id < frame.chosen[i].id, "frame %d: chosen point %d is out of order", f, i);
        check_chosen_point(frame.chosen[i], image, f);
    }
    for (int i = 0; i < frame.surface_count; i++) {
        require(!i || frame.surfaces[i - 1].id < frame.surfaces[i].id, "frame %d: surface %d is out of order", f, i);
        check_surface(frame.surfaces[i], f);
    }
    const siftcu_surface first = frame.surface_count ? frame.surfaces[0] : (siftcu_surface){0};
    require_same_fit(frame.target, first.fit, "the target, which is the first surface, of frame", f);
    require(same_bytes(frame.target_corners, first.corners, sizeof first.corners),
            "frame %d: the target's corners are not the first surface's", f);
}

void add_frame(clip *video, siftcu_tracked_frame frame, siftcu_image image)
{
    ck_assert_int_lt(video->length, LONGEST_CLIP);
    check_status(video, frame);
    check_choices(frame, image, video->length);
    if (frame.status == SIFTCU_MOTION_FIRST || frame.status == SIFTCU_MOTION_CUT)
        video->scene_start = video->length;
    int continued = 0;
    for (int i = 0; i < frame.count; i++) {
        check_point(video, frame, i, image);
        continued += frame.points[i].age > 0;
    }
    require(frame.matched == continued && (!video->budget || frame.count <= video->budget),
            "frame %d: %d points for a budget of %d; %d continue, and %d are said to", video->length, frame.count,
            video->budget, continued, frame.matched);
    if (frame.count > continued)
        video->fresh_id = frame.points[frame.count - 1].track + 1;
    video->frames[video->length++] = frame;
}

siftcu_tracked_frame show_image(clip *video, siftcu_image image)
{
    submit_frame(video->tracker, image);
    const siftcu_tracked_frame frame = receive_frame(video->tracker);
    add_frame(video, frame, image);
    return frame;
}

siftcu_tracked_frame show(clip *video, picture source)
{
    return show_image(video, picture_image(source));
}

siftcu_tracked_frame show_expecting(clip *video, picture source, siftcu_motion_status status)
{
    const siftcu_tracked_frame frame = show(video, source);
    require(frame.status == status, "frame %d: status %d, not %d, with %d inliers of %d pairs and %d points",
            video->length - 1, frame.status, status, frame.motion.inliers, frame.motion.pairs, frame.count);
    return frame;
}

siftcu_tracked_frame last_frame(const clip *video)
{
    return video->frames[video->length - 1];
}

picture scene(uint32_t number, motion by)
{
    return moved_texture(WIDTH, HEIGHT, number, by);
}

picture blank_scene(uint8_t grey)
{
    return flat_picture(WIDTH, HEIGHT, grey);
}

motion slow_pan(int frame)
{
    return (motion){0.0f, 1.0f, {1.3f * (float)frame, -0.6f * (float)frame}};
}

motion repeat_motion(motion step, int times)
{
    const float n = (float)times;
    return (motion){n * step.angle, powf(step.zoom, n), {n * step.shift.x, n * step.shift.y}};
}

siftcu_tracked_frame show_opening(clip *video)
{
    for (int f = 0; f < OPENING; f++)
        show_expecting(video, scene(1, slow_pan(f)), f ? SIFTCU_MOTION_OK : SIFTCU_MOTION_FIRST);
    return last_frame(video);
}

position position_of(siftcu_track_point point)
{
    return (position){point.keypoint.x, point.keypoint.y};
}

float distance_between(position a, position b)
{
    return hypotf(a.x - b.x, a.y - b.y);
}

position apply_homography(const double *matrix, position from)
{
    const double depth = matrix[6] * from.x + matrix[7] * from.y + matrix[8];
    return (position){(float)((matrix[0] * from.x + matrix[1] * from.y + matrix[2]) / depth),
                      (float)((matrix[3] * from.x + matrix[4] * from.y + matrix[5]) / depth)};
}

position carry_position(position at, motion from, motion to)
{
    const position unshifted = {at.x - from.shift.x, at.y - from.shift.y};
    return move_position(unshifted, (motion){to.angle - from.angle, to.zoom / from.zoom, to.shift},
                         (picture){WIDTH, HEIGHT, NULL});
}

const siftcu_track_point *find_track(siftcu_tracked_frame frame, int64_t track)
{
    for (int i = 0; i < frame.count; i++)
        if (frame.points[i].track == track)
            return &frame.points[i];
    return NULL;
}

survival measure_survival(siftcu_tracked_frame earlier, motion from, siftcu_tracked_frame later, motion to, box area)
{
    const float border = 10.0f;
    survival s = {0};
    float *errors = scratch_alloc(earlier.count, sizeof *errors);
    for (int i = 0; i < earlier.count; i++) {
        const position start = position_of(earlier.points[i]), truth = carry_position(start, from, to);
        if (!is_within(start, area, 0.0f) || !is_within(truth, whole_scene, border))
            continue;
        s.count++;
        const siftcu_track_point *point = find_track(later, earlier.points[i].track);
        if (!point)
            continue;
        errors[s.kept] = distance_between(position_of(*point), truth);
        s.wrong += errors[s.kept++] > 1.0f;
        s.background += point->background;
    }
    s.median_error = quantile(errors, s.kept, 0.5f);
    (void)snprintf(s.text, sizeof s.text, "%d of %d kept, %d wrong, %d background, median error %.3f px", s.kept,
                   s.count, s.wrong, s.background, s.median_error);
    return s;
}

void require_survival(survival got, float share, const char *what)
{
    require(got.count >= 8 && (float)got.kept >= share * (float)got.count && got.wrong <= 1 + got.kept / 50 &&
                got.median_error < 0.2f,
            "%s: %s; %.0f%% should be kept", what, got.text, 100.0f * share);
}

int count_within(siftcu_tracked_frame frame, box area, float depth)
{
    int count = 0;
    for (int i = 0; i < frame.count; i++)
        count += is_within(position_of(frame.points[i]), area, depth);
    return count;
}

void require_same_fit(siftcu_fit got, siftcu_fit wanted, const char *what, int number)
{
    require(got.found == wanted.found && got.pairs == wanted.pairs && got.inliers == wanted.inliers &&
                got.error == wanted.error && same_bytes(got.matrix, wanted.matrix, sizeof got.matrix),
            "%s %d: %d inliers of %d, error %.9g, first entry %.17g, not %d of %d, %.9g, %.17g", what, number,
            got.inliers, got.pairs, got.error, got.matrix[0], wanted.inliers, wanted.pairs, wanted.error,
            wanted.matrix[0]);
}

static void require_same_choices(siftcu_tracked_frame got, siftcu_tracked_frame wanted, int number)
{
    require(got.chosen_count == wanted.chosen_count && got.surface_count == wanted.surface_count,
            "frame %d: %d chosen points and %d surfaces, not %d and %d", number, got.chosen_count, got.surface_count,
            wanted.chosen_count, wanted.surface_count);
    for (int i = 0; i < got.chosen_count; i++) {
        const siftcu_chosen_point a = got.chosen[i], b = wanted.chosen[i];
        require(same_bytes(&a, &b, sizeof a), "frame %d: chosen point %ld at (%.9g, %.9g), not %ld at (%.9g, %.9g)",
                number, (long)a.id, a.keypoint.x, a.keypoint.y, (long)b.id, b.keypoint.x, b.keypoint.y);
    }
    for (int i = 0; i < got.surface_count; i++) {
        const siftcu_surface a = got.surfaces[i], b = wanted.surfaces[i];
        require_same_fit(a.fit, b.fit, "a surface of frame", number);
        require(a.id == b.id && a.sighting == b.sighting && same_bytes(a.corners, b.corners, sizeof a.corners),
                "frame %d: surface %ld differs from %ld", number, (long)a.id, (long)b.id);
    }
}

void require_same_frame(siftcu_tracked_frame got, siftcu_tracked_frame wanted, int number)
{
    require(got.status == wanted.status && got.frames_back == wanted.frames_back && got.count == wanted.count &&
                got.matched == wanted.matched,
            "frame %d: status %d, %d back, %d of %d matched, not %d, %d, %d of %d", number, got.status, got.frames_back,
            got.matched, got.count, wanted.status, wanted.frames_back, wanted.matched, wanted.count);
    require_same_fit(got.motion, wanted.motion, "the motion of frame", number);
    require_same_fit(got.target, wanted.target, "the target of frame", number);
    require_same_choices(got, wanted, number);
    for (int i = 0; i < got.count; i++)
        require(same_bytes(&got.points[i], &wanted.points[i], sizeof *got.points), "frame %d, point %d: %s, not %s",
                number, i, describe_point(got.points[i]), describe_point(wanted.points[i]));
    require(same_bytes(got.errors, wanted.errors, got.count * sizeof *got.errors), "frame %d: the errors differ",
            number);
    if (got.descriptors && wanted.descriptors)
        require(same_bytes(got.descriptors, wanted.descriptors, (size_t)got.count * SIFTCU_DESCRIPTOR_BYTES),
                "frame %d: the descriptors differ", number);
}
