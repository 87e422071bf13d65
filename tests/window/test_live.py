"""A camera in the window, with the command-line tests' stand-in for its driver."""

import re
from pathlib import Path

import pytest
from harness import read_csv
from looks import YELLOW, ring_around
from test_camera import DEVICE, driver, plug_in  # noqa: F401


def test_a_stalled_camera_leaves_the_window_answering(play, plug_in):  # noqa: F811
    plug_in(fault="stall 20")
    player = play("camera", DEVICE, "--timeout", 600, "--max-features", 50)
    player.press("Right")
    player.shows(lambda pixels: (pixels[-75:-55, 260:380].max(axis=2) < 60).mean() > 0.5)  # it says that it cannot seek
    player.press("q")
    latency = re.search(r"([\d.]+) ms from capture to overlay", player.finish())
    assert float(latency[1]) > 0


def test_a_click_on_a_camera_is_followed(play, plug_in):  # noqa: F811
    plug_in()
    player = play("camera", DEVICE, "--max-features", 50)
    height, width, _ = player.pixels().shape
    x, y = width * 3 // 4, height // 2
    player.point(x, y, "click", 1)
    player.shows(lambda pixels: ring_around(pixels, YELLOW, x, y))
    player.pause()
    player.press("period", "period", "q")
    player.finish()
    rows = read_csv(Path("siftcu-0001-tracks.csv").read_text())
    assert len(rows) > 1
    assert rows["x"] == pytest.approx((x + 0.5) * 160 / width - 0.5, abs=0.1)
