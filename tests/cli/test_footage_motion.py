"""The camera's motion is that of the scene, whatever else is sharper, brighter or fixed to the frame."""

import numpy as np
import pytest
from footage import (
    HEIGHT,
    STAMP,
    WIDTH,
    X,
    Y,
    captioned,
    cuts,
    discs,
    motion_errors,
    panned,
    shift_error,
    track,
    view,
    window,
)
from pictures import blurred, sample, smooth_noise
from scenes import matrix_of, transform


@pytest.mark.parametrize("is_speckled", [False, True])
def test_a_sharp_subject_before_a_soft_background(backend, is_speckled):
    """The speckles have many hundreds of features that are stronger than any of the background's."""
    speckles = 128 + 45 * smooth_noise(np.random.default_rng(0), (225, 170), 1.3)
    frames, subject = panned(blurred(view(), 1.5)), speckles if is_speckled else view(1, contrast=2.5)[:225, :150]
    for i, frame in enumerate(frames):
        left = 165 + int(12 * np.sin(i / 2))
        frame[45:, left : left + subject.shape[1]] = subject
    motion, _ = track(frames, backend)
    assert np.sum(motion_errors(motion) < 1) >= 18


def test_a_car_passes_a_fixed_camera(backend):
    """It is white on faint asphalt, so the camera shortens its exposure meanwhile."""
    rng, count = np.random.default_rng(0), 30
    grit = discs(rng.uniform(0, (WIDTH, HEIGHT), (40, 2)), 0.7)
    asphalt = window(view(contrast=0.06), 0, 0) - 18 + 0.4 * (200 - grit)
    paint, frames = np.clip(view(1, contrast=4) + 62, 20, 255), []
    for i in range(count):
        size = 1 + 0.008 * i
        across, along = (X - 250 + i) / size, (Y - 400 + 11 * i) / size
        car = np.clip(np.minimum(55 - abs(across), 100 - abs(along)), 0, 1)
        exposure = 1 - 2 * car.mean()
        frames.append(asphalt * exposure * (1 - car) + sample(paint, across + 200, along + 200) * car)
    motion, _ = track(frames, backend)
    errors = motion_errors(motion, np.zeros((count, 2)))
    assert len(errors) >= 0.95 * (count - 1)
    assert errors.max() < 1
    assert not cuts(motion)


def test_noise_at_night(backend):
    motion, _ = track([0.1 * frame + 8 for frame in panned(view())], backend, noise=4)
    errors = motion_errors(motion)
    assert not cuts(motion)
    assert len(errors) >= 15
    assert np.sum(errors > 2) <= 1


def test_a_sensor_pattern_that_stays_put(backend):
    """The upper half is a plain wall, where the pattern is all that there is to see."""
    rng = np.random.default_rng(2)
    picture = blurred(view(contrast=np.interp(np.arange(384), (150, 230), (0.1, 0.7))[:, None]), 1.5)
    pattern = rng.normal(0, 3, WIDTH) + rng.normal(0, 3, (HEIGHT, WIDTH))
    motion, _ = track([frame + pattern for frame in panned(picture)], backend, noise=1.5)
    assert np.sum(motion_errors(motion) < 1) >= 17


def test_a_display_over_a_slow_pan(backend):
    display = STAMP + [(left, 50 + 45 * row, 12) for row in range(4) for left in (6, 354)]
    frames = panned(view(contrast=0.5), [(40 + 0.6 * i, 40) for i in range(30)])
    motion, _ = track(captioned(frames, display), backend)
    assert all(row["status"] == "ok" for row in motion[1:])
    total = np.linalg.multi_dot([matrix_of(row) for row in motion[:0:-1]])
    assert shift_error(total, (-0.6 * 29, 0)) < 1


def test_six_markers_on_a_plain_screen(backend):
    count, rng = 45, np.random.default_rng(1)
    markers = np.array([(x, y) for x in (90, 240, 390) for y in (70, 200)]) + rng.uniform(-22, 22, (6, 2))
    places = np.array([(40 * np.sin(i / 11), 15 * np.sin(i / 9)) for i in range(count)])
    motion, points = track([discs(markers - place, 5) for place in places], backend)
    assert not cuts(motion)
    assert np.sum(np.bincount(points["track"]) == count) >= 6
    assert np.sum(motion_errors(motion, places) < 1) >= count - 2


def test_a_swinging_beam_is_neither_the_camera_nor_background(backend):
    speckle = 128 + 50 * smooth_noise(np.random.default_rng(0), (HEIGHT, WIDTH), 2)
    count, still, frames = 35, window(view(contrast=0.5), 0, 0), []
    for i in range(count):
        bent = Y - 8 * (X / 450) ** 2 * np.sin(2 * np.pi * i / 17)
        frames.append(np.where(abs(bent - 135) < 30, sample(speckle, X, bent), still))
    motion, points = track(frames, backend, noise=1.5)
    tip = points[(points["frame"] > 17) & (points["x"] > 360) & (abs(points["y"] - 135) < 18)]
    assert motion_errors(motion, np.zeros((count, 2))).max() < 0.2
    assert tip["background"].mean() < 0.2


def test_a_fixed_camera_does_not_follow_a_creeping_shadow(backend):
    """The picture is faint, so that the shadow's edge is most of what there is to see near it."""
    still, edges = view(contrast=0.5)[:96, :128], 0.4 * np.arange(200)
    motion, _ = track([still * (0.7 - 0.3 * np.tanh((np.arange(128) - at) / 8)) for at in edges], backend, noise=2)
    total = np.linalg.multi_dot([matrix_of(row) for row in motion[:0:-1]])
    middle = np.array([(32, 48), (64, 48), (96, 48)])
    assert np.abs(transform(total, middle) - middle).max() < 2  # the shadow has moved by 80


def test_one_ball_is_not_the_camera(backend):
    motion, points = track([discs([(100 + 5 * i, 135)], 10) for i in range(10)], backend)
    assert [row["status"] for row in motion[1:]] == ["lost"] * 9
    assert np.bincount(points["track"]).max() == 10
