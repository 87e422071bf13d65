"""A camera in the window, with the command-line tests' stand-in for its driver."""

import re

from test_camera import DEVICE, driver, plug_in  # noqa: F401


def test_a_stalled_camera_leaves_the_window_answering(play, plug_in):  # noqa: F811
    plug_in(fault="stall 20")
    player = play("camera", DEVICE, "--timeout", 600, "--max-features", 50)
    player.press("Right")
    player.shows(lambda pixels: (pixels[-75:-55, 260:380].max(axis=2) < 60).mean() > 0.5)  # it says that it cannot seek
    player.press("q")
    latency = re.search(r"([\d.]+) ms from capture to overlay", player.finish())
    assert float(latency[1]) > 0
