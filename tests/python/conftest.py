"""Tests the package beside the program that SIFTCU names, unless another is installed or on PYTHONPATH."""

import os
import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parents[1] / "cli"))

from harness import PROGRAM, texture

sys.path.append(str(Path(PROGRAM).parent / "python"))

import siftcu


@pytest.fixture(scope="session")
def gpu():
    try:
        return siftcu.Context("cuda")
    except RuntimeError as error:
        (pytest.fail if os.environ.get("SIFTCU_REQUIRE_GPU") == "1" else pytest.skip)(str(error))


@pytest.fixture(scope="session", params=["cpu", "cuda"])
def context(request):
    return request.getfixturevalue("gpu") if request.param == "cuda" else siftcu.Context("cpu")


@pytest.fixture(scope="session")
def scene():
    pixels = texture(260, 200)
    pixels.flags.writeable = False
    return pixels


@pytest.fixture(scope="session")
def clip(scene):
    """The content moves 3 pixels left and 2 up in each frame."""
    return [scene[2 * i :, 3 * i :][:160, :200] for i in range(5)]
