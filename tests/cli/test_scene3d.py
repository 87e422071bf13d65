"""The three-dimensional scene's truth agrees with its pictures, and with answers that are known without it."""

import numpy as np
import pytest
from pictures import blurred, sample
from scene3d import FLOOR, FPS, HALL, MOVER, PATHS, Lens, Points, Scene, forward, rotation, sideways, tripod
from scene3d_scores import Scores, near_occluding_edge

LENS = Lens(240, 136, 200)
POSITIONS = np.random.default_rng(0).uniform(0, (LENS.width - 1, LENS.height - 1), (4000, 2))


def still_points(*xyz):
    return Points(np.array(xyz, float), np.zeros(len(xyz), bool))


def empty_hall(path, **options):
    scene = Scene(path, lens=LENS, **options)
    del scene.boxes[1:]
    return scene


def test_the_lens_is_opencvs():
    # At a radius of 0.5, the distortion is 1 - 0.12 / 4 + 0.03 / 16.
    assert Lens().project(np.array([0.8, -0.6, 2])) == pytest.approx([239.5 + 155.5, 134.5 - 116.625])
    assert LENS.project(LENS.rays(POSITIONS)) == pytest.approx(POSITIONS, abs=1e-8)


def test_poses_take_the_camera_to_the_world():
    assert rotation(np.pi / 2, 0, 0) @ (0, 0, 1) == pytest.approx([1, 0, 0])
    assert rotation(0, np.pi / 2, 0) @ (0, 0, 1) == pytest.approx([0, -1, 0])
    scene = Scene(PATHS["orbit"], lens=LENS)
    turn, centre = scene.pose(17)
    assert LENS.project((scene.locate(17, POSITIONS).xyz - centre) @ turn) == pytest.approx(POSITIONS)


def test_rays_meet_the_wall_the_floor_and_the_mover():
    wall, floor, mover = (1, -2, HALL[1, 2]), (-1, FLOOR, 8), (1.5, 0.5, MOVER[0, 2])
    positions = LENS.project(np.array([wall, floor, mover]))
    assert empty_hall(sideways).locate(0, positions[:2]).xyz == pytest.approx(np.array([wall, floor]))
    point = Scene(sideways, lens=LENS, mover=True).locate(0, positions[2])
    assert point.on_mover and point.xyz == pytest.approx(mover)


def test_points_that_are_hidden_outside_or_behind_are_not_visible():
    scene = empty_hall(sideways)
    scene.boxes.append(np.array([(-0.2, -4, 4), (0.2, FLOOR, 4.4)]))
    points = still_points((0, 0, 4), (0, 0, 4.4), (0, 0, 18), (3, 0, 18), (8, 0, 2), (0, 0, -10))
    assert scene.project(0, points)[1].tolist() == [True, False, False, True, False, False]
    assert scene.project(20, points)[1].tolist() == [True, False, True, True, False, False]


@pytest.mark.parametrize("readout", [0, 0.8])
@pytest.mark.parametrize("path", PATHS)
def test_a_point_keeps_its_grey_while_it_is_visible(path, readout):
    scene = Scene(PATHS[path], lens=LENS, readout=readout, noise=0, mover=True)
    first, *_, last = (frame.astype(float) for frame in scene.film(7))
    points = scene.locate(0, POSITIONS)
    back, visible = scene.project(0, points)
    assert visible.all() and back == pytest.approx(POSITIONS, abs=1e-6)

    there, visible = scene.project(6, points)
    frames = np.zeros(len(there), int)
    clear = visible & ~near_occluding_edge(scene, frames, POSITIONS) & ~near_occluding_edge(scene, frames + 6, there)

    def change(chosen, shift=(0, 0)):
        return np.mean(abs(sample(last, *(there + shift).T) - sample(first, *POSITIONS.T))[chosen])

    assert change(clear & ~points.on_mover) < 1.5 and change(clear & points.on_mover) < 1.5
    assert all(change(clear, shift) > change(clear) for shift in 0.1 * np.array([(1, 0), (-1, 0), (0, 1), (0, -1)]))
    assert change(~visible & LENS.contains(there)) > 10


def test_distant_surfaces_do_not_alias():
    """The wall at 18 m has six texels to a pixel. A lens three times as sharp shows the same once it is reduced."""
    sharp = Scene(lens=Lens(720, 408, 600), shutter=0, noise=0).film(1)[0]
    frame = Scene(lens=LENS, shutter=0, noise=0).film(1)[0]
    reduced, aliased = blurred(sharp, 1.2)[1::3, 1::3], sharp[1::3, 1::3]
    assert np.mean(abs(frame - reduced)) < np.mean(abs(aliased - reduced)) / 2


def test_the_shutter_averages_over_the_exposure():
    def whip(delay):
        return lambda time: tripod(12 * (time + delay / FPS))

    def frame(delay, shutter):
        return Scene(whip(delay), lens=LENS, shutter=shutter, noise=0).film(1)[0][:, 10:-10].astype(float)

    mean = np.mean([frame(delay, 0) for delay in np.arange(-3.5, 4) / 16], axis=0)
    assert np.mean(abs(frame(0, 0.5) - mean)) < 1 < 4 < np.mean(abs(frame(0, 0) - mean))


def test_a_rolling_shutter_leans_an_upright_line():
    scene = empty_hall(sideways, readout=1)
    (top, bottom), _ = scene.project(0, still_points((0, -1, 4), (0, 1, 4)))
    pixels_a_frame = LENS.focal * 1.25 / FPS / 4
    assert top[0] - bottom[0] == pytest.approx(pixels_a_frame * (bottom[1] - top[1]) / LENS.height, rel=0.02)


def test_the_seed_decides_the_frames_and_noise_has_its_deviation():
    def frame(**options):
        return Scene(lens=LENS, **options).film(1)[0].astype(float)

    assert np.array_equal(frame(), frame())
    assert np.std(frame(seed=1) - frame()) > 20
    assert np.std(frame(noise=4) - frame(noise=0)) == pytest.approx(4, rel=0.03)


def test_scores_measure_errors_that_are_put_in():
    scene, rng = Scene(forward, lens=LENS, mover=True), np.random.default_rng(0)
    there, visible = scene.project(6, scene.locate(0, POSITIONS))
    count = visible.sum()
    rows = np.zeros((2, count), [("frame", int), ("track", int), ("x", float), ("y", float), ("error", float)])
    rows["frame"], rows["track"], rows["error"] = [[0], [6]], np.arange(count), rng.uniform(0.02, 0.25, count)
    there = there[visible] + rows["error"][1, :, None] * rng.normal(0, 0.5**0.5, (count, 2))
    slid = near_occluding_edge(scene, np.zeros(count, int), POSITIONS[visible])
    there[slid] += 5
    rows["x"], rows["y"] = np.transpose([POSITIONS[visible], there], (2, 0, 1))
    scores = Scores(scene, rows.ravel())
    assert scores.right() == pytest.approx(1 - slid.mean()) and scores.lasting(6) == np.sum(~slid)
    assert scores.wrong() == 0 and 0.7 < scores.slid() < 1  # other rows reach an edge only later
    estimated, true = scores.calibration().T
    assert true == pytest.approx(estimated, rel=0.1)
