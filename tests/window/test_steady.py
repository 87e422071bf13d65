"""The view with the original and the stabilised video side by side."""

import numpy as np
import pytest
import shaky
from harness import piped, run
from shaky import HEIGHT, LIGHT, WIDTH, pictures, psnr

FRAMES = 16


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return shaky.write_shaky(tmp_path_factory.mktemp("steady") / "shaky.y4m", frames=FRAMES)


def halves(source, *options, **others):
    run("track", source, *LIGHT, "--view", "steady", "--video", "both.mp4", *options, **others)
    return np.split(pictures("both.mp4", 2 * WIDTH, HEIGHT), 2, axis=2)


def test_a_file_is_shown_as_stabilise_writes_it(clip, backend):
    options = ["--backend", backend, "--start", 0.08, "--look-ahead", 0.2]
    left, right = halves(clip, *options)
    run("stabilise", clip, "-o", "steady.y4m", *LIGHT, *options)
    assert psnr(right, pictures("steady.y4m")) > 35
    inside = np.s_[:, 30:-30, 30:-30]  # the outline of what is kept
    assert psnr(left[inside], pictures(clip)[2:][inside]) > 35


def test_a_pipe_is_steadied_from_the_frames_so_far(clip, backend):
    left, right = halves("-", "--lock", "--backend", backend, stdin=piped(clip))
    assert len(right) == FRAMES and shaky.shake(right) < 0.1 * shaky.shake(left)


def test_a_screenshot_after_a_loop_has_the_warp_of_its_frame(clip):
    options = [*LIGHT, "--view", "steady", "--loop", "--lock"]
    shots = []
    for frames in (3, FRAMES + 9):
        run("play", clip, *options, "--frames", frames, "--screenshot", "shot.png")
        (size,) = shaky.streams("shot.png")
        width, height = size["width"], size["height"]
        shots.append(np.split(pictures("shot.png", width, height)[0, height * 3 // 4 :], 2, axis=1))
    (first_left, first_right), (later_left, later_right) = shots
    assert psnr(first_right, later_right) > 35 > psnr(first_left, later_left)
