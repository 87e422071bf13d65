"""Tracks in the three-dimensional scene, where there is parallax and things hide each other."""

import functools

import numpy as np
import pytest
from footage import cuts, track
from scene3d import PATHS, Scene, forward
from scene3d_scores import Scores

FRAMES = 14


@functools.cache
def tracked(path, backend):
    """At twice the path's speed, so that a short clip shows enough."""
    scene = Scene(lambda time: PATHS[path](2 * time), mover=True)
    motion, points = track(scene.film(FRAMES), backend, "--max-features", 1000, noise=0)
    return motion, Scores(scene, points)


@pytest.mark.parametrize("path", PATHS)
def test_tracks_stay_on_their_points(backend, path):
    motion, scores = tracked(path, backend)
    assert not cuts(motion)
    assert scores.lasting(FRAMES - 2) > 350  # OpenCV's KLT has 220 to 340 where the camera travels
    assert scores.right() > 0.9
    assert scores.wrong() < 0.003
    assert scores.slid() < 0.15  # KLT has 0.5 there


@pytest.mark.parametrize("path", PATHS)
def test_background_is_the_still_scene(backend, path):
    _, scores = tracked(path, backend)
    still, mover = scores.background(on_mover=False), scores.background(on_mover=True)
    assert still.mean() > 0.95
    assert len(mover) > 50 and mover.mean() < 0.1


@pytest.mark.parametrize("path", PATHS)
def test_the_estimated_error_is_calibrated(backend, path):
    _, scores = tracked(path, backend)
    estimated, true = scores.calibration().T
    assert np.all(np.diff(true) > 0)
    assert np.all((true > estimated / 2) & (true < 2 * estimated))


def test_a_street_is_background_from_a_car(backend):
    def drive(time):
        return forward(time)[0], forward(7 * time)[1]

    _, points = track(Scene(drive).film(12), backend, noise=0)
    continuing = (points["frame"] == 11) & np.isin(points["track"], points["track"][points["frame"] == 10])
    assert points["background"][continuing].mean() > 0.85
