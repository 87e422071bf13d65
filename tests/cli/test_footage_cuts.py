"""A change of scene is one cut, however it is made, and nothing else is a cut."""

import numpy as np
import pytest
from footage import PAN, STAMP, X, captioned, cuts, motion_errors, panned, share_kept, track, view, window
from pictures import blurred


def two_shots(count):
    steps = np.arange(count)
    return panned(view(), [(40 + 4 * i, 40) for i in steps]), panned(view(1), [(200 - 3 * i, 60) for i in steps])


def mixed(shots, shares):
    """The shares are the second shot's."""
    return [first * (1 - share) + second * share for first, second, share in zip(*shots, shares, strict=True)]


def crossing_tracks(points, frame):
    return np.intersect1d(points["track"][points["frame"] < frame], points["track"][points["frame"] >= frame])


def test_two_blurred_frames_are_no_cut(backend):
    """The picture is all fine detail, as water or foliage is, so that the blur leaves little."""
    picture, frames, place = 128 + 2 * (view() - blurred(view(), 8)), [], 0
    for i in range(12):
        step = {3: 25, 8: -25}.get(i, 1)
        exposure = place + step * np.linspace(0, 1, abs(step))
        frames.append(np.mean([window(picture, 40 + 0.9 * at, 40 + 0.4 * at) for at in exposure], axis=0))
        place += step
    motion, points = track(frames, backend)
    assert not cuts(motion)
    assert share_kept(points, 0, 11) > 0.5


def test_a_caption_hides_no_cut(backend):
    shots = enumerate([6, 12, 6])
    frames = [frame for seed, count in shots for frame in panned(blurred(view(seed), 1.5), PAN[:count])]
    for frame in frames:
        frame[:33] = frame[-33:] = 0  # the caption is on the bars of a wide film
    motion, _ = track(captioned(frames, STAMP), backend)
    assert cuts(motion) == [6, 18]


def test_a_dissolve_is_one_cut(backend):
    motion, _ = track(mixed(two_shots(30), np.clip((np.arange(30) - 8) / 14, 0, 1)), backend)
    assert len(cuts(motion)) == 1
    assert 8 <= cuts(motion)[0] <= 24


def test_a_wipe_is_one_cut(backend):
    edges = (np.arange(30) - 8) / 14 * X.shape[1]
    motion, _ = track(mixed(two_shots(30), [edge > X for edge in edges]), backend)
    assert len(cuts(motion)) == 1
    assert 8 <= cuts(motion)[0] <= 24


@pytest.mark.parametrize("noise", [1, 4])
def test_a_new_scene_after_a_second_of_darkness_is_one_cut(backend, noise):
    first, second = two_shots(6)
    motion, points = track(first + [np.full(X.shape, 12.0)] * 25 + second, backend, noise=noise)
    assert len(cuts(motion)) == 1
    assert 6 <= cuts(motion)[0] <= 31
    assert not len(crossing_tracks(points, cuts(motion)[0]))
    assert not len(crossing_tracks(points, 31))
    assert all(row["status"] == "ok" for row in motion[32:])


def test_an_object_that_passes_close_is_no_cut(backend):
    """It is half as wide as the picture, and crosses it in ten frames."""
    places = np.array([(40 + i, 40) for i in range(22)])
    frames = panned(view(), places)
    for i, frame in enumerate(frames):
        across = X - 48 * (i - 3) + 240
        covered = (across >= 0) & (across < 240)
        frame[covered] = window(view(1, contrast=2), 240 - 48 * (i - 3), 0)[covered]
    motion, _ = track(frames, backend)
    assert not cuts(motion)
    assert motion_errors(motion, places).max() < 1


def test_a_display_hides_no_cut_between_still_shots(backend):
    display = STAMP + [(left, 50 + 45 * row, 12) for row in range(4) for left in (6, 354)]
    motion, _ = track(captioned([window(view(i // 6), 0, 0) for i in range(18)], display), backend)
    assert cuts(motion) == [6, 12]


def test_a_still_scene_that_is_mostly_covered_by_degrees_is_no_cut(backend):
    still = window(view(), 0, 0)
    motion, _ = track([np.where(24 * min(i, 16) > X, 30, still) for i in range(22)], backend)
    assert not cuts(motion)
    assert motion_errors(motion, np.zeros((22, 2))).max() < 0.2


def test_a_flash_is_lost_and_no_cut(backend):
    frames = panned(view(), PAN[:10])
    frames[5] = np.minimum(4 * frames[5], 255)
    motion, points = track(frames, backend)
    assert not cuts(motion)
    assert share_kept(points, 4, 6) > 0.8
