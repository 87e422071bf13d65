"""Lenses, solvers and odometers, against the truth of the ray-cast scene."""

import _thread
import dataclasses
import pickle
import signal
from functools import partial

import numpy as np
import pytest
import scene3d
import siftcu

FRAMES = 20
SIZE = 400, 224
FILMED = scene3d.Scene(lambda time: scene3d.orbit(2 * time), seed=1, lens=scene3d.Lens(*SIZE, 340))
LENS = siftcu.Lens(*SIZE, 340, 340, *FILMED.lens.centre, (FILMED.lens.k1, FILMED.lens.k2))
PINHOLE = siftcu.Lens(640, 480, 400, 390, 322, 238, (0.9, 0.2, -0.002, 0.001, 0.01, 1.2, 0.4, 0.05))
FISHEYE = siftcu.Lens(640, 480, 215, 210, 318, 241, (0.03, -0.01, 0.004, -0.0005), "fisheye")


@pytest.fixture(scope="module")
def video():
    return FILMED.film(FRAMES)


@pytest.fixture(scope="module")
def tracked(context, video):
    tracker = siftcu.Tracker(context, max_features=1000, describe_points=True)
    return [tracker.track(image) for image in video]


@pytest.fixture
def solver(context, tracked):
    solver = siftcu.Solver(context)
    for frame in tracked:
        solver.add_tracked(frame, SIZE)
    return solver


def true_poses():
    poses = np.tile(np.eye(4), (FRAMES, 1, 1))
    poses[:, :3, :3], poses[:, :3, 3] = FILMED.pose(np.arange(FRAMES))
    return poses


def check_path(poses, tolerance):
    """Compares both as seen from the last camera, and gives the scale. `tolerance` is a share of the path."""
    got, wanted = (np.linalg.inv(path[-1]) @ path for path in (poses, true_poses()))
    length = np.linalg.norm(wanted[0, :3, 3])
    scale = length / np.linalg.norm(got[0, :3, 3])
    assert scale * got[:, :3, 3] == pytest.approx(wanted[:, :3, 3], abs=tolerance * length)
    assert got[:, :3, :3] == pytest.approx(wanted[:, :3, :3], abs=tolerance)
    return scale


def test_images_are_solved_with_no_options_as_their_tracks_are(context, video, solver):
    plain = siftcu.Solver(context)
    for image in video:
        plain.add(image)
    (shot,), (again,) = plain.solve(), solver.solve()
    assert (shot.kind, shot.lens_source, shot.frames.tolist()) == ("moving", "measured", list(range(FRAMES)))
    assert shot.lens.fx == pytest.approx(LENS.fx, rel=0.04) and 0 < shot.focal_deviation < 0.05
    check_path(shot.poses, 0.02)
    assert (shot.zooms == 1).all() and (shot.inliers > 100).all() and shot.is_keyframe[0]
    assert shot.error == pytest.approx(np.average(shot.errors, weights=shot.inliers)) and shot.error < 0.3
    assert shot.lens == again.lens and np.array_equal(shot.poses, again.poses)


def test_a_shots_points_appear_on_their_tracks(solver, tracked):
    (shot,) = solver.solve()
    _, points, rows = np.intersect1d(shot.tracks, tracked[7].track, return_indices=True)
    misses = np.linalg.norm(
        shot.lens.project(shot.points[points], shot.poses[7]) - tracked[7].keypoints[rows, :2], axis=1
    )
    assert len(misses) > 200 and np.median(misses) < 0.2 and 0 < np.median(shot.point_errors) < 0.2


def test_a_sparse_model_reprojects_and_results_outlast_their_solver(solver, tracked):
    (shot,) = solver.solve()
    model = solver.choose_views(5)
    solver.add_tracked(tracked[0], SIZE)
    with pytest.raises(ValueError, match="no shot 0"):
        solver.choose_views(5)
    model, shot = pickle.loads(pickle.dumps([model, shot]))
    assert len(model.frames) == 5 and model.poses == pytest.approx(shot.poses[model.frames], abs=0.05)
    for view, pose in enumerate(model.poses):
        seen = model.view_index == view
        misses = model.lens.project(model.points[model.point_index[seen]], pose) - model.xy[seen]
        assert len(misses) > 100 and abs(misses).mean() < 0.2


def test_a_still_camera_and_too_few_frames(context, video):
    solver = siftcu.Solver(context, focal=300, pixel_aspect=1.5, max_features=200)
    assert solver.solve() == []
    for _ in range(3):
        solver.add(video[0])
    (shot,) = solver.solve()
    assert (shot.kind, shot.lens_source, shot.points.shape, shot.readout) == ("still", "assumed", (0, 3), (0, 0))
    assert (shot.lens.fx, shot.lens.fy) == pytest.approx((200, 300), rel=0.01) and shot.inliers.max() <= 200


def test_progress_is_told_and_its_exception_stops_a_solve(solver):
    shares = []
    (shot,) = solver.solve(shares.append)
    assert len(shares) > 3 and min(shares) >= 0 and 0.9 < max(shares) <= 1
    with pytest.raises(ZeroDivisionError):
        solver.solve(lambda done: done / 0)
    assert np.array_equal(solver.solve()[0].poses, shot.poses)


def test_an_interrupt_stops_a_solve(solver):
    """The callback is built in, so no Python code runs that would notice the signal in the binding's place."""
    earlier = signal.signal(signal.SIGALRM, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        solver.solve(partial(next, map(_thread.interrupt_main, [signal.SIGALRM])))
    signal.signal(signal.SIGALRM, earlier)
    with pytest.raises(ValueError, match="no shot"):
        solver.choose_views(2)


def test_an_odometer_poses_each_image_and_locates_a_pixel(context, video):
    odometer = siftcu.Odometer(context, lens=LENS)
    assert odometer.locate(200, 100) is None
    steps = [odometer.add(image) for image in video]
    last = steps[-1]
    assert (last.frame, last.shot, last.lens, last.lens_source) == (FRAMES - 1, 0, LENS, "given")
    assert (
        last.has_depth and not steps[0].has_depth and steps[0].is_keyframe and last.inliers > 100 and last.error < 0.3
    )
    scale = check_path(np.array([step.pose for step in steps]), 0.04)

    pixel = 200, 205  # on the floor
    spot = odometer.locate(*pixel)
    assert LENS.project(spot.position, last.pose) == pytest.approx(pixel, abs=1e-3)
    depth = (np.linalg.inv(last.pose) @ [*spot.position, 1])[2]
    assert scale * depth == pytest.approx(FILMED.depth(FRAMES - 1, pixel), rel=0.06)
    assert spot.normal @ (last.pose[:3, 3] - spot.position) > 0 and np.linalg.norm(spot.normal) == pytest.approx(1)
    cloud = {track: point for step in steps for track, point in zip(step.tracks, step.points, strict=True)}
    assert cloud[spot.support_track] == pytest.approx(spot.support, rel=0.01)

    assert odometer.add(video[-1], mask=np.zeros(video[-1].shape, bool)).pose is None


def test_bad_frames_are_refused(context, video, tracked):
    odometer, frame = siftcu.Odometer(context, lens=LENS), tracked[0]
    with pytest.raises(ValueError, match="400x224, not 224x400"):
        odometer.add_tracked(frame, video[0].shape)
    with pytest.raises(ValueError, match="a row for each"):
        odometer.add_tracked(dataclasses.replace(frame, descriptors=frame.descriptors[1:]), SIZE)
    with pytest.raises(ValueError, match="results='host'"):
        odometer.add_tracked(siftcu.Tracker(context, results="device").track(video[0]), SIZE)
    with pytest.raises(TypeError, match="TrackedFrame"):
        odometer.add_tracked(video[0], SIZE)
    with pytest.raises(TypeError, match="add_tracked"):
        odometer.add(frame)
    assert odometer.add_tracked(dataclasses.replace(frame, descriptors=None), SIZE).frame == 0
    with pytest.raises(ValueError, match="cannot be mixed"):
        odometer.add(video[1])


@pytest.mark.parametrize(
    ("make", "error", "words"),
    [
        (lambda: siftcu.Solver(lens=np.eye(3)), TypeError, "siftcu.Lens"),
        (lambda: siftcu.Solver(lens=dataclasses.replace(LENS, fx=0)), ValueError, "focal lengths"),
        (lambda: siftcu.Odometer(focal=-1), ValueError, "focal"),
        (lambda: dataclasses.replace(LENS, projection="round"), ValueError, "projection"),
        (lambda: dataclasses.replace(PINHOLE, projection="fisheye"), ValueError, "4 terms"),
        (lambda: siftcu.Lens.from_cv2(np.eye(3), np.ones(14), SIZE), ValueError, "8 terms"),
        (lambda: siftcu.Lens.from_cv2(LENS.to_cv2()[0].T, None, SIZE), ValueError, "camera matrix"),
        (lambda: LENS.project([(1, 2)]), ValueError, "shape"),
        (lambda: LENS.cast_rays([(1, 2)], np.eye(3)), ValueError, "pose"),
    ],
)
def test_bad_lenses_are_refused(make, error, words):
    with pytest.raises(error, match=words):
        make()


@pytest.mark.parametrize("lens", [PINHOLE, FISHEYE])
def test_a_pixels_ray_comes_back_to_it(lens):
    pixels, pose = np.random.default_rng(0).uniform(0, 480, (4, 5, 2)), true_poses()[9]
    points = pose[:3, 3] + 3 * lens.cast_rays(pixels, pose, zoom=1.2)
    assert lens.project(points, pose, zoom=1.2) == pytest.approx(pixels)
    assert np.isnan(LENS.project([0, 0, -1])).all() and np.isnan(lens.cast_rays([np.nan, 0])).all()


@pytest.mark.parametrize("lens", [PINHOLE, FISHEYE])
def test_a_lens_on_the_cpu_projects_as_opencvs_does(lens):
    cv2 = pytest.importorskip("cv2")
    matrix, distortion = lens.to_cv2()
    assert siftcu.Lens.from_cv2(matrix, distortion[None], (640, 480), lens.projection) == lens
    points = np.random.default_rng(0).uniform((-1, -1, 2), (1, 1, 4), (20, 1, 3))
    module = cv2.fisheye if lens.projection == "fisheye" else cv2
    wanted, _ = module.projectPoints(points, np.zeros(3), np.zeros(3), *lens.to_cv2(zoom=1.5))
    assert lens.project(points, zoom=1.5) == pytest.approx(wanted)
