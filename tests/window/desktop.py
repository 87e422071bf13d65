"""Drives the program's real window on a virtual X screen."""

import os
import struct
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from harness import PROGRAM

PATIENCE = 30  # seconds


def eventually(probe):
    """The first true result of the probe."""
    deadline = time.monotonic() + PATIENCE
    while not (result := probe()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


@dataclass
class Desktop:
    name: str
    framebuffer: Path  # in the format of xwd
    server: subprocess.Popen

    def xdotool(self, *arguments, check=True):
        command, environment = ["xdotool", *map(str, arguments)], os.environ | {"DISPLAY": self.name}
        return subprocess.run(command, env=environment, check=check, capture_output=True, text=True).stdout

    def pixels(self):
        """A view of the whole screen, which changes with it."""
        data = np.memmap(self.framebuffer, mode="r")
        width, height = struct.unpack_from(">II", data, 16)
        return np.asarray(data[-4 * width * height :]).reshape(height, width, 4)[..., 2::-1]


@contextmanager
def virtual_screen(tmp_path_factory):
    folder = tmp_path_factory.mktemp("screen")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1600x900x24", "-nolisten", "tcp", "-noreset", "-nocursor"]
    with subprocess.Popen([*command, "-fbdir", folder], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield Desktop(f":{int(server.stdout.readline())}", folder / "Xvfb_screen0", server)
        finally:
            server.terminate()


class Player:
    @staticmethod
    def launch(arguments, environment):
        return subprocess.Popen([PROGRAM, *map(str, arguments)], env=environment, stderr=subprocess.PIPE, text=True)

    def __init__(self, desktop, process):
        self.desktop, self.process = desktop, process
        self.window = int(eventually(self.find_drawn_window))
        desktop.xdotool("windowfocus", "--sync", self.window)

    def find_drawn_window(self):
        assert self.process.poll() is None, self.process.stderr.read()
        search = ["search", "--all", "--onlyvisible", "--pid", self.process.pid, "--name", "siftcu"]
        return self.desktop.pixels().any() and self.desktop.xdotool(*search, check=False)

    def press(self, *keys):
        self.desktop.xdotool("key", *keys)

    def point(self, x, y, *then):
        """Moves the pointer, and goes on with more commands of xdotool."""
        self.desktop.xdotool("mousemove", "--window", self.window, round(x), round(y), *then)

    def drag(self, start, end, button=1):
        self.point(*start, "mousedown", button)
        self.point(*end, "mouseup", button)

    def shows(self, judge):
        """Waits for the window's pixels to satisfy the judge, and gives its verdict."""
        return eventually(lambda: judge(self.pixels()))

    def pixels(self):
        lines = self.desktop.xdotool("getwindowgeometry", "--shell", self.window).split()
        box = {name: int(value) for name, value in (line.split("=") for line in lines)}
        return self.desktop.pixels()[box["Y"] :, box["X"] :][: box["HEIGHT"], : box["WIDTH"]].astype(int)

    def still_pixels(self):
        """What the window shows once it has stopped changing."""

        def twice_the_same():
            before = self.pixels()
            time.sleep(0.2)
            return np.array_equal(before, self.pixels())

        eventually(twice_the_same)
        return self.pixels()

    def pause(self):
        self.press("space")
        self.shows(lambda pixels: (pixels[-30:-22, 24:34] > 200).all(axis=2).any() and (pixels[-16, 20:60] < 70).all())
        return self.still_pixels()

    def cpu_ticks(self):
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return int(fields[11]) + int(fields[12])

    def finish(self, status=0):
        """Waits for the end, and gives the messages."""
        messages = self.process.communicate(timeout=PATIENCE)[1]
        assert self.process.returncode == status, messages
        return messages
