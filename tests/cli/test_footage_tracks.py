"""Tracks start wherever there is something to follow, last, and stay on their points."""

import numpy as np
from footage import HEIGHT, PAN, WIDTH, X, Y, discs, excursions, lettering, panned, positions, track, view, window
from pictures import recorded, sample


def test_a_small_noisy_sensor_enlarged(backend):
    factor = 6
    small = [frame.reshape(HEIGHT // factor, factor, -1, factor).mean(axis=(1, 3)) for frame in panned(view())]
    x, y = (X + 0.5) / factor - 0.5, (Y + 0.5) / factor - 0.5
    _, points = track([sample(frame.astype(float), x, y) for frame in recorded(small, 2)], backend, noise=0)
    staying = points["track"][(points["frame"] == 0) & (points["x"] > 100)]
    right = points["track"][(points["frame"] == 19) & (excursions(points, PAN) < 3)]
    assert np.isin(staying, right).mean() > 0.4


def test_scrolling_text_keeps_its_tracks(backend):
    """Most steps are whole lines, so that another line lands where a track was."""
    page = 255 - 255 * lettering(np.random.default_rng(0), 38, WIDTH // 9 + 1, 9)[:, :WIDTH]
    tops = np.cumsum([0, 0, 0, 18, 18, 54, 54, 7, 0, 0, 36, 36, 90, 3, 0, 18, 18, 18, 0, 0])
    _, points = track([page[top : top + HEIGHT] for top in tops], backend)
    jumped = points["track"][excursions(points, np.column_stack([0 * tops, tops])) > 10]
    assert len(set(jumped)) <= len(set(points["track"])) / 200
    assert np.sum(points["frame"] == 19) > 500


def test_one_ball_before_a_plain_wall(backend):
    angles = 0.5 * np.cos(np.arange(40) * np.pi / 30)
    path = np.column_stack([240 + 280 * np.sin(angles), 280 * np.cos(angles) - 60])
    _, points = track([discs([place], 10) for place in path], backend)
    on_ball = points["track"][np.linalg.norm(positions(points) - path[points["frame"]], axis=1) < 2]
    assert np.bincount(on_ball, minlength=1).max() >= 38


def test_a_new_object_gets_points_when_the_budget_is_full(backend):
    thing, frames = view(1)[:75, :135], [window(view(), 0, 0) for _ in range(25)]
    for i, frame in enumerate(frames):
        frame[:98] = 200
        if i >= 10:
            frame[8:83, 75 + 2 * i : 210 + 2 * i] = thing
    _, points = track(frames, backend, "--max-features", 500)
    assert np.sum(points["frame"] == 9) == 500
    assert np.sum((points["frame"] == 24) & (points["y"] < 83)) >= 20


def test_a_slow_shadow_drags_no_track(backend):
    still = view()[:96, :128]
    shadows = (0.7 - 0.3 * np.tanh((np.arange(128) - 0.4 * i) / 8) for i in range(320))
    _, points = track([still * shadow for shadow in shadows], backend, noise=2)
    assert len(set(points["track"][excursions(points) > 2])) < len(set(points["track"])) / 200
