"""A window that is closed, destroyed or loses its server while it draws. SIFTCU_TEST_ROUNDS tries more moments."""

import os
import random
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest
from desktop import Player, virtual_screen
from every_command import PATIENCE, ROUNDS, check_whole, started, write_inputs
from looks import FEW_FEATURES, read_png
from test_text import NAMES, with_commas  # noqa: F401
from x11 import ask_to_close

PLAYING = "play", "in/clip.y4m", "--loop", "--screenshot", "shot.png", *FEW_FEATURES


@pytest.fixture(autouse=True)
def inputs(in_empty_folder):
    write_inputs()
    Path("shot.png").write_text("old")


@pytest.fixture(params=range(ROUNDS))
def moment(request):
    return random.Random(request.param).uniform(0, 0.1)


def check_nothing_changed():
    assert sorted(os.listdir()) == ["in", "shot.png"]
    assert Path("shot.png").read_text() == "old"


def test_closing_keeps_the_screenshot(play, desktop, moment):
    player = play(*PLAYING)
    time.sleep(moment)
    ask_to_close(desktop, player.window)
    assert "shown" in player.finish()
    assert read_png("shot.png").any()


def test_a_destroyed_window_ends_the_run(play, desktop, moment):
    player = play(*PLAYING)
    time.sleep(moment)
    desktop.xdotool("windowclose", player.window)
    assert "has gone" in player.finish(1)
    check_nothing_changed()


def test_a_lost_server_ends_the_run(tmp_path_factory, moment):
    with virtual_screen(tmp_path_factory) as doomed:
        environment = os.environ | {"DISPLAY": doomed.name}
        with started(*PLAYING, env=environment, text=True) as process:
            player = Player(doomed, process)
            time.sleep(moment)
            doomed.server.terminate()
            assert "has gone" in player.finish(1)
    check_nothing_changed()


def test_a_recording_outlives_the_display(tmp_path_factory):
    with virtual_screen(tmp_path_factory) as doomed:
        arguments = "track", "in/clip.y4m", "--loop", "--video", "v.mp4", "--motion", "-", *FEW_FEATURES
        with started(*arguments, env=os.environ | {"DISPLAY": doomed.name}, stdout=subprocess.PIPE) as process:
            assert all(process.stdout.readline() for _ in range(3))
            doomed.server.terminate()
            doomed.server.wait()
            process.terminate()
            process.communicate(timeout=PATIENCE)
    assert process.returncode == 128 + signal.SIGTERM
    check_whole(Path("v.partial.mp4"))


def test_the_title_and_the_numbers_are_plain_text(play, desktop, with_commas):  # noqa: F811
    name = NAMES["controls"] + NAMES["bytes"] + "%s é.y4m"
    os.rename("in/clip.y4m", name)
    player = play("play", name, "--loop", *FEW_FEATURES, environment=with_commas)
    assert desktop.xdotool("getwindowname", player.window) == "two?lines??[2J??0m????caf???%s é.y4m - siftcu\n"
    player.press("q")
    assert re.search(r"in \d+\.\d\d s", player.finish())
