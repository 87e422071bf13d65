"""The real window under Xvfb, with real keys."""

import signal
import time
from pathlib import Path

import numpy as np
import pytest
from desktop import eventually
from scenes import (
    FRESH,
    MATCHED,
    MOTION,
    NO_FEATURES,
    STEP,
    bars,
    inked,
    moving_spot,
    read_png,
    ring_around,
    shows_bars,
    spot_position,
    write_y4m,
)

SPOT_FRAMES = 7


@pytest.fixture
def bars_player(play):
    return play("play", write_y4m([bars()]), "--loop", *NO_FEATURES)


@pytest.fixture
def spot_player(play):
    return play("play", write_y4m(moving_spot(SPOT_FRAMES), fps=10), "--loop", "--max-features", 1)


def frame_shown(pixels):
    """By the picture alone: marks keep clear of the samples, above and left of each centre."""
    return int(np.argmax([pixels[y - 4, x - 4, 0] for x, y in map(spot_position, range(SPOT_FRAMES))]))


def test_the_window_shows_true_colours(bars_player):
    pixels = bars_player.pause()
    assert pixels.shape == bars().shape
    assert shows_bars(pixels)


def test_marks_belong_to_the_frame_beneath_them(spot_player):
    frames_seen = set()
    while len(frames_seen) < 3:
        pixels = spot_player.pause()
        frame = frame_shown(pixels)
        x, y = spot_position(frame)
        assert ring_around(pixels, MATCHED if frame else FRESH, x, y)
        assert inked(pixels, MOTION)[y, x - STEP + 2] == (frame > 0)
        frames_seen.add(frame)
        spot_player.press("space")
        eventually(lambda frame=frame: frame_shown(spot_player.pixels()) != frame)


def test_pause_holds_the_picture_and_rests(spot_player):
    pixels, ticks = spot_player.pause(), spot_player.cpu_ticks()
    time.sleep(1)
    assert np.array_equal(spot_player.pixels(), pixels)
    assert spot_player.cpu_ticks() - ticks <= 2


def test_a_paused_window_redraws_when_exposed(bars_player, desktop):
    pixels = bars_player.pause()
    desktop.xdotool("windowunmap", "--sync", bars_player.window)
    assert not desktop.pixels().any()
    desktop.xdotool("windowmap", "--sync", bars_player.window)
    eventually(lambda: np.array_equal(bars_player.pixels(), pixels))


def test_a_paused_window_letterboxes_when_resized(bars_player, desktop):
    bars_player.pause()
    desktop.xdotool("windowsize", "--sync", bars_player.window, 960, 600)
    eventually(lambda: shows_bars(bars_player.pixels()[30:570]))
    pixels = bars_player.still_pixels()
    assert pixels[[30, 569], 500].all()
    assert not pixels[[29, 570], 500].any()


@pytest.mark.parametrize("key", ["q", "Escape"])
def test_keys_quit(bars_player, key):
    bars_player.press(key)
    assert "by upload" in bars_player.finish()


def test_closing_quits(bars_player, desktop):
    desktop.ask_to_close(bars_player.window)
    assert "shown" in bars_player.finish()


@pytest.mark.parametrize("paused", [False, True])
def test_ctrl_c_quits(bars_player, paused):
    if paused:
        bars_player.pause()
    bars_player.process.send_signal(signal.SIGINT)
    assert "shown" in bars_player.finish(128 + signal.SIGINT)


def test_s_saves_what_is_shown_under_a_free_name(spot_player):
    Path("siftcu-0001.png").write_text("mine")
    pixels = spot_player.pause()
    spot_player.press("s")
    spot_player.press("q")
    assert "siftcu-0002.png" in spot_player.finish()
    assert Path("siftcu-0001.png").read_text() == "mine"
    assert np.abs(read_png("siftcu-0002.png") - pixels).max() <= 1


def test_playback_lasts_as_long_as_its_input(play):
    clip = write_y4m([bars()] * 3, fps=1)
    start = time.monotonic()
    assert "3 frames" in play("play", clip).finish()
    assert time.monotonic() - start >= 3


def test_plain_siftcu_loops_the_demo(play):
    player = play("--frames", 302, "--upscale", "off", *NO_FEATURES)
    pixels = player.pixels()
    assert pixels.shape == (720, 1280, 3)
    assert "302 frames" in player.finish()
