import os
import sys
from pathlib import Path

import pytest

sys.path.extend([str(Path(__file__).parents[1]), str(Path(__file__).parents[1] / "cli")])

from cli.conftest import backend, cuda, has_gpu, in_empty_folder  # noqa: F401
from desktop import Player, virtual_screen
from looks import NO_FEATURES, bars, write_y4m


@pytest.fixture(autouse=True)
def without_display(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def desktop(tmp_path_factory):
    with virtual_screen(tmp_path_factory) as screen:
        yield screen


@pytest.fixture
def play(desktop):
    """Starts the program with these arguments, and waits for its window."""
    processes = []

    def start(*arguments, environment=os.environ):
        desktop.xdotool("mousemove", 0, 0)
        processes.append(Player.launch(arguments, environment | {"DISPLAY": desktop.name}))
        return Player(desktop, processes[-1])

    yield start
    for process in processes:
        process.kill()
        process.communicate()


@pytest.fixture
def bars_player(play):
    return play("play", write_y4m([bars()]), "--loop", *NO_FEATURES)
