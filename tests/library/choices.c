#include "tests/library/choices.h"

static const char *const sighting_names[] = {"seen", "hidden", "plain", "ended"};

void choose_point(siftcu_tracker *tracker, int64_t id, position at)
{
    const siftcu_choice choice = {id, at.x, at.y};
    require_ok(siftcu_tracker_add_points(tracker, &choice, 1, &err));
}

siftcu_chosen_point chosen_point(siftcu_tracked_frame frame, int64_t id)
{
    for (int i = 0; i < frame.chosen_count; i++)
        if (frame.chosen[i].id == id)
            return frame.chosen[i];
    ck_abort_msg("point %ld is not among the frame's %d", (long)id, frame.chosen_count);
}

siftcu_surface chosen_surface(siftcu_tracked_frame frame, int64_t id)
{
    for (int i = 0; i < frame.surface_count; i++)
        if (frame.surfaces[i].id == id)
            return frame.surfaces[i];
    ck_abort_msg("surface %ld is not among the frame's %d", (long)id, frame.surface_count);
}

void require_point_at(const clip *video, int64_t id, position truth, float tolerance)
{
    const siftcu_chosen_point point = chosen_point(last_frame(video), id);
    const position got = {point.keypoint.x, point.keypoint.y};
    require(point.sighting == SIFTCU_SIGHTING_SEEN && distance_between(got, truth) <= tolerance,
            "frame %d: point %ld is %s at (%.2f, %.2f), not within %g of (%.2f, %.2f)", video->length - 1, (long)id,
            sighting_names[point.sighting], got.x, got.y, tolerance, truth.x, truth.y);
}

void require_point_is(const clip *video, int64_t id, siftcu_sighting sighting)
{
    const siftcu_chosen_point point = chosen_point(last_frame(video), id);
    require(point.sighting == sighting, "frame %d: point %ld is %s at (%.2f, %.2f), not %s", video->length - 1,
            (long)id, sighting_names[point.sighting], point.keypoint.x, point.keypoint.y, sighting_names[sighting]);
}

quad outline_of(box area)
{
    const float left = (float)area.left - 0.5f, right = left + (float)area.width;
    const float top = (float)area.top - 0.5f, bottom = top + (float)area.height;
    return (quad){{{left, top}, {right, top}, {right, bottom}, {left, bottom}}};
}

quad move_quad(quad shape, motion by)
{
    for (int i = 0; i < 4; i++)
        shape.corners[i] = carry_position(shape.corners[i], no_motion, by);
    return shape;
}

siftcu_status add_region(siftcu_tracker *tracker, int64_t id, quad shape, siftcu_error *err)
{
    float corners[8];
    memcpy(corners, shape.corners, sizeof corners);
    return siftcu_tracker_add_region(tracker, id, corners, err);
}

void choose_region(siftcu_tracker *tracker, int64_t id, quad shape)
{
    require_ok(add_region(tracker, id, shape, &err));
}

void choose_target(siftcu_tracker *tracker, int64_t id, picture source, box area)
{
    const picture part = crop_picture(source, area);
    const siftcu_image image = picture_image(part);
    require_ok(siftcu_tracker_add_target(tracker, id, &image, &err));
    memset(part.pixels, 0, (size_t)part.width * part.height);
}

void require_surface_is(const clip *video, int64_t id, siftcu_sighting sighting)
{
    const siftcu_surface surface = chosen_surface(last_frame(video), id);
    require(surface.sighting == sighting, "frame %d: surface %ld is %s from (%.2f, %.2f), not %s; %d inliers of %d",
            video->length - 1, (long)id, sighting_names[surface.sighting], surface.corners[0][0], surface.corners[0][1],
            sighting_names[sighting], surface.fit.inliers, surface.fit.pairs);
}

void require_surface_at(const clip *video, int64_t id, quad truth, float tolerance)
{
    require_surface_is(video, id, SIFTCU_SIGHTING_SEEN);
    const siftcu_surface surface = chosen_surface(last_frame(video), id);
    for (int i = 0; i < 4; i++) {
        const position got = {surface.corners[i][0], surface.corners[i][1]}, wanted = truth.corners[i];
        require(distance_between(got, wanted) <= tolerance,
                "frame %d: surface %ld has corner %d at (%.2f, %.2f), not within %g of (%.2f, %.2f); %d inliers of %d",
                video->length - 1, (long)id, i, got.x, got.y, tolerance, wanted.x, wanted.y, surface.fit.inliers,
                surface.fit.pairs);
    }
}
