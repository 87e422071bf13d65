"""The real window under Xvfb, with real keys."""

import signal
import time
from pathlib import Path

import numpy as np
import pytest
from desktop import eventually
from harness import secret_url, tracks, write_png
from looks import (
    CYAN,
    FEW_FEATURES,
    NO_FEATURES,
    bars,
    inked,
    is_dark,
    pan_shown,
    panning,
    read_png,
    share_marked,
    shows_bars,
    write_y4m,
)
from x11 import ask_to_close, drop_file


def test_the_window_shows_true_colours(bars_player):
    pixels = bars_player.pause()
    assert pixels.shape == bars().shape
    assert shows_bars(pixels)


def test_marks_belong_to_the_frame_beneath_them(play):
    pictures = panning(8)
    clip = write_y4m(pictures, fps=10)
    rows = tracks(clip, *FEW_FEATURES)
    player = play("play", clip, "--loop", "--view", "matches", *FEW_FEATURES)
    player.press("a")
    frames_seen = set()
    while len(frames_seen - {0}) < 3:
        pixels = player.pause()
        frame = pan_shown(pixels, pictures)
        if frame > 0:
            points = rows[(rows["frame"] == frame) & (rows["background"] == 1)]
            assert share_marked(pixels, CYAN, points["x"], points["y"]) > 0.9
            assert share_marked(pixels, CYAN, points["x"] - 4, points["y"]) < 0.3
        frames_seen.add(frame)
        player.press("space")
        player.shows(lambda pixels, frame=frame: pan_shown(pixels, pictures) != frame)


def test_pause_holds_the_picture_and_rests(play):
    player = play("play", write_y4m(panning(3)), "--loop", *FEW_FEATURES)
    pixels, ticks = player.pause(), player.cpu_ticks()
    time.sleep(1)
    assert np.array_equal(player.pixels(), pixels)
    assert player.cpu_ticks() - ticks <= 2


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
    assert pixels[[30, 569], 5].all()
    assert not pixels[[29, 570], 5].any()


@pytest.mark.parametrize("key", ["q", "Escape"])
def test_keys_quit(bars_player, key):
    bars_player.press(key)
    assert "shown" in bars_player.finish()


def test_closing_quits(bars_player, desktop):
    ask_to_close(desktop, bars_player.window)
    assert "shown" in bars_player.finish()


@pytest.mark.parametrize("paused", [False, True])
def test_ctrl_c_quits(bars_player, paused):
    if paused:
        bars_player.pause()
    bars_player.process.send_signal(signal.SIGINT)
    assert "shown" in bars_player.finish(128 + signal.SIGINT)


def test_s_saves_what_is_shown_under_a_free_name(play):
    Path("siftcu-0001.png").write_text("mine")
    player = play("play", write_y4m(panning(3)), "--loop", *FEW_FEATURES)
    pixels = player.pause()
    player.press("s", "q")
    assert "siftcu-0002.png" in player.finish()
    assert Path("siftcu-0001.png").read_text() == "mine"
    above_seek_bar = np.s_[:315]
    assert np.abs(read_png("siftcu-0002.png") - pixels)[above_seek_bar].max() <= 1


def test_a_dropped_file_plays_unless_it_cannot(bars_player, desktop):
    Path("notes.mp4").write_text("not a video")
    drop_file(desktop, bars_player.window, Path("notes.mp4"))
    assert any("notes.mp4" in line for line in bars_player.process.stderr)
    drop_file(desktop, bars_player.window, Path(write_y4m([np.full((36, 64, 3), 99)] * 2, "grey é.y4m", full=True)))
    bars_player.shows(lambda pixels: (pixels[220] == 99).all())
    bars_player.press("q")
    bars_player.finish()


def test_the_title_shows_no_secret(play, desktop):
    with secret_url(write_y4m([bars()] * 30, fps=1)) as (url, origin):
        player = play("play", url, *NO_FEATURES)
        eventually(lambda: desktop.xdotool("getwindowname", player.window) == f"{origin} - siftcu\n")


def test_playback_lasts_as_long_as_its_input(play):
    clip = write_y4m([bars()] * 4, fps=2)
    start = time.monotonic()
    assert "4 frames" in play("play", clip).finish()
    assert time.monotonic() - start >= 2


def test_an_image_stays_until_the_user_quits(play):
    player = play("play", write_png("bars.png", bars().astype(np.uint8)), *NO_FEATURES)
    assert shows_bars(player.still_pixels())
    player.press("q")
    player.finish()


def test_plain_siftcu_loops_the_demo(play):
    player = play(*NO_FEATURES)
    assert player.pause().shape == (720, 1280, 3)
    player.press("Up")
    player.shows(lambda pixels: inked(pixels, CYAN)[694, 1150])
    player.press("space")
    player.shows(
        lambda pixels: player.point(640, 360) or (is_dark(pixels[700, 200:1100]) and not inked(pixels, CYAN)[694, 1150])
    )
