"""Runs faulty-siftcu: the one that SIFTCU_FAULTY names, or else that of the build that SIFTCU is in."""

import os
import subprocess
from pathlib import Path

from harness import PROGRAM

FAULTY = os.path.abspath(os.environ.get("SIFTCU_FAULTY", Path(PROGRAM).parent / "tests/faults/faulty-siftcu"))


def run_faulty(*arguments, folder=None, **settings):
    environment = os.environ | {"SDL_VIDEODRIVER": "offscreen"} | settings
    command = [FAULTY, *map(str, arguments)]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=120)
