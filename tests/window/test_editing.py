"""Choosing points and regions in the real window, going back over them, and saving them."""

import os
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import read_csv, run, tracks
from looks import (
    BELOW_READOUT,
    FEW_FEATURES,
    PAN,
    RED,
    YELLOW,
    inked,
    outline_of,
    pan_shown,
    panning,
    ring_around,
    screenshot,
    write_y4m,
)
from x11 import drop_file

PICTURES = panning(14)
for picture in PICTURES:
    picture[60:200, 480:] = 128  # nothing to follow
ABOVE_MESSAGES = np.s_[200:280]


def go(player, frame, *keys):
    player.press(*keys)
    player.shows(lambda pixels: pan_shown(pixels, PICTURES) == frame)


def shows_point(player, x, y, ink=YELLOW):
    player.shows(lambda pixels: ring_around(pixels, ink, x, y))


def click(player, x, y):
    player.point(x, y, "click", 1)


def saved(kind, number=1):
    return read_csv(Path(f"siftcu-{number:04}-{kind}.csv").read_text())


def choices_in(rows):
    return np.column_stack([rows[name] for name in ("frame", "track", "x", "y")]).tolist()


@pytest.fixture
def editor(play, backend):
    """Paused at frame 5, having shown frames 0 to 8."""
    player = play("play", write_y4m(PICTURES, fps=1), "--backend", backend, *FEW_FEATURES)
    player.pause()
    go(player, 0, "Home")
    go(player, 8, *["period"] * 8)
    go(player, 5, *["comma"] * 3)
    return player


def test_clicks_are_followed_both_ways_and_saved_as_what_track_gives(editor, backend):
    Path("siftcu-0001-corners.csv").write_text("mine")
    click(editor, 300, 220)
    go(editor, 2, *["comma"] * 3)
    shows_point(editor, 300 + 3 * PAN, 220)
    click(editor, 400, 120)
    go(editor, 11, *["period"] * 9)
    shows_point(editor, 300 - 6 * PAN, 220)
    editor.shows(lambda pixels: inked(pixels, YELLOW)[220, 300 - 4 * PAN : 300].all())  # its trail
    editor.press("w", "q")
    editor.finish()

    assert sorted(Path().glob("siftcu-*")) == [
        Path(f"siftcu-{name}.csv") for name in ("0001-corners", "0002-points", "0002-tracks")
    ]
    assert choices_in(saved("points", 2)) == [[2, 1, 400, 120], [5, 0, 300, 220]]
    again = tracks(
        "clip.y4m", "--points", "siftcu-0002-points.csv", "--frames", 12, "--backend", backend, *FEW_FEATURES
    )
    assert len(again) == 24
    assert np.allclose(choices_in(saved("tracks", 2)), choices_in(again), atol=0.1, rtol=0)


def test_points_are_corrected_and_deleted_and_quitting_saves_them(editor):
    click(editor, 300, 220)
    click(editor, 400, 120)
    go(editor, 7, "period", "period")
    shows_point(editor, 300 - 2 * PAN, 220)
    editor.drag((300 - 2 * PAN + 3, 220), (353, 240))
    editor.point(400 - 2 * PAN, 120)
    editor.press("Delete")
    editor.point(250, 150, "click", "--repeat", 2, "--delay", 30, 1)  # full screen, and no point
    editor.press("Escape", "q")
    assert "saved siftcu-0001-points.csv" in editor.finish()

    assert choices_in(saved("points")) == [[5, 0, 300, 220], [7, 0, 350, 240]]
    before = [[n, 0, 300 - PAN * (n - 5), 220] for n in range(7)]
    assert np.allclose(choices_in(saved("tracks")), [*before, [7, 0, 350, 240], [8, 0, 350 - PAN, 240]], atol=0.1)


def test_a_correction_is_followed_back_through_the_frames_that_lack_the_point(play, backend):
    pictures = np.array(PICTURES)
    pictures[:, :, 400:] = 128
    player = play("play", write_y4m(pictures, fps=1), "--backend", backend, *FEW_FEATURES)
    player.pause()
    go(player, 3, "Home", *["period"] * 3)
    click(player, 560, 130)
    go(player, 7, *["period"] * 4)
    shows_point(player, 560, 130, RED)
    player.drag((560, 130), (200, 220))
    go(player, 5, "comma", "comma")
    shows_point(player, 200 + 2 * PAN, 220)
    player.press("q")
    player.finish()
    expected = [[n, 0, 200 - PAN * (n - 7), 220] for n in range(4, 8)]
    assert np.allclose(choices_in(saved("tracks")), expected, atol=0.1)


def test_an_id_given_again_after_a_cut_is_followed_back_to_it(backend):
    Path("points.csv").write_text("frame,id,x,y\n2,7,300,220\n12,7,200,150\n")
    clip = write_y4m([*PICTURES[:6], *[picture[::-1] for picture in PICTURES[6:]]], fps=500)
    pixels = screenshot(clip, "--points", "points.csv", "--frames", 9, "--backend", backend, *FEW_FEATURES)[0]
    assert ring_around(pixels, YELLOW, 200 + 4 * PAN, 150)


def test_a_region_is_adjusted_and_saved_as_arguments(editor, backend):
    editor.drag((230, 60), (280, 110))
    editor.drag((440, 250), (300, 120))
    editor.point(250, 80)
    editor.press("x")
    go(editor, 3, "comma", "comma")
    editor.shows(lambda pixels: outline_of(pixels) == pytest.approx((308, 120, 448, 250), abs=3))
    editor.drag((448, 250), (330, 140))  # no longer convex, and so refused
    editor.shows(lambda pixels: outline_of(pixels) == pytest.approx((308, 120, 448, 250), abs=3))
    editor.drag((448, 250), (458, 270))
    editor.press("q")
    editor.finish()

    arguments = Path("siftcu-0001-regions.txt").read_text().split()
    frame, corners = arguments[1].split(":")
    assert frame == "3"
    assert [float(n) for n in corners.split(",")] == pytest.approx([308, 120, 448, 120, 458, 270, 308, 250], abs=0.2)
    options = "--frames", 9, "--backend", backend, *FEW_FEATURES
    again = read_csv(run("track", "clip.y4m", *arguments, "--corners", "-", *options).stdout)
    for column in ("frame", "surface", "found", "x1", "y3"):
        assert saved("corners")[column] == pytest.approx(again[column], abs=0.1)
    assert again["found"].all()


def test_what_cannot_be_followed_says_so_and_a_signal_loses_nothing(editor):
    click(editor, 560, 130)
    shows_point(editor, 560, 130, RED)
    editor.drag((520, 90), (610, 170))
    editor.shows(lambda pixels: inked(pixels, RED)[170, 530:600].all())
    editor.process.send_signal(signal.SIGTERM)
    editor.finish(128 + signal.SIGTERM)
    assert choices_in(saved("points")) == [[5, 0, 560, 130]]
    assert Path("siftcu-0001-regions.txt").read_text() == "--region 5:520,90,610,90,610,170,520,170\n"


def test_choices_that_cannot_be_saved_are_printed(play, tmp_path):
    clip = Path(write_y4m(PICTURES[:1])).resolve()
    os.mkdir("gone")
    os.chdir("gone")
    player = play("play", clip, "--loop", *FEW_FEATURES)
    os.chdir(tmp_path)
    os.rmdir(clip.with_name("gone"))
    click(player, 300, 220)
    player.press("q")
    assert "\n0,0,300,220\n" in player.finish(1)


def test_going_back_keeps_the_tracks_and_going_on_continues_them(editor, backend):
    def is_as_if_played_to(frame):
        played = screenshot(write_y4m(PICTURES[: frame + 1], "fast.y4m", 500), "--backend", backend, *FEW_FEATURES)[0]
        assert np.ptp(played[ABOVE_MESSAGES], axis=2).any()
        return np.abs(editor.still_pixels() - played)[ABOVE_MESSAGES].max() <= 1

    assert is_as_if_played_to(5)
    go(editor, 0, "Home")
    go(editor, 13, "shift+Right", *["period"] * 12)
    assert is_as_if_played_to(13)


def test_a_pipe_is_followed_from_the_frame_on_the_screen(play):
    os.mkfifo("pipe")
    with subprocess.Popen(["cp", write_y4m(PICTURES, fps=1), "pipe"]) as writer:
        player = play("play", "pipe", *FEW_FEATURES)
        frame = pan_shown(player.pause(), PICTURES)
        click(player, 300, 220)
        player.press(*["braceright"] * 6, "space")
        shows_point(player, 300 - PAN * (13 - frame), 220)
        player.still_pixels()  # the window stays at the end
        player.press("q")
        player.finish()
        writer.wait()
    expected = [[n, 0, 300 - PAN * (n - frame), 220] for n in range(frame, 14)]
    assert np.allclose(choices_in(saved("tracks")), expected, atol=0.1)


def test_a_file_of_points_is_followed_both_ways_and_replaces_the_other_tracks(backend):
    Path("points.csv").write_text("frame,x,y\n9,300,220\n")
    arguments = write_y4m(PICTURES, fps=500), "--points", "points.csv", "--backend", backend, *FEW_FEATURES
    for frames in (5, 14):
        pixels = screenshot(*arguments, "--frames", frames)[0]
        x = 300 - PAN * (frames - 1 - 9)
        assert ring_around(pixels, YELLOW, x, 220)
        assert inked(pixels, YELLOW)[220, x : x + 3 * PAN].all()
        assert not np.ptp(pixels[BELOW_READOUT][40:], axis=2).any()
    assert not list(Path().glob("siftcu-*"))


@pytest.mark.parametrize(("row", "fault"), [("99,5,5", "past the end"), ("3,700,5", "outside the picture")])
def test_a_bad_point_is_named(row, fault):
    Path("points.csv").write_text(f"frame,x,y\n{row}\n")
    arguments = write_y4m(PICTURES[:4]), "--points", "points.csv", "--screenshot", "shot.png", "--backend", "cpu"
    (line,) = run("play", *arguments, status=1).stderr.splitlines()
    assert "line 2" in line and fault in line
    assert not Path("shot.png").exists()


@pytest.mark.parametrize("ending", ["dropped file", "destroyed window"])
def test_edits_outlive_their_input_and_their_window(play, desktop, ending):
    player = play("play", write_y4m(PICTURES[:1]), "--loop", *FEW_FEATURES)
    click(player, 300, 220)
    shows_point(player, 300, 220)
    if ending == "dropped file":
        drop_file(desktop, player.window, Path(write_y4m(PICTURES[9:10], "other.y4m")))
        go(player, 9, "space")
        assert not ring_around(player.still_pixels(), YELLOW, 300, 220)
    else:
        desktop.xdotool("windowclose", player.window)
        player.finish(1)
    assert choices_in(saved("points")) == [[0, 0, 300, 220]]
