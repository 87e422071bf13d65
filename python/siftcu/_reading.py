"""Reading an input, for both Video and Tracker.track_video."""

from __future__ import annotations

import errno
import os
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypedDict

import numpy as np

from . import _binding
from ._arrays import Array, DeviceArray, RangedImage
from ._results import TrackedFrame

if TYPE_CHECKING:
    from ._video_binding import Layout, RawDamage

Source: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]

ERROR_NUMBERS = {os.strerror(number): number for number in errno.errorcode}


class VideoOptions(TypedDict, total=False):
    start: float
    duration: float
    timeout: float
    fps: float
    black: float
    white: float
    decoder: Literal["auto", "nvdec", "software"]
    decoders: int
    colour: bool
    allow_damage: bool


class DamagedVideoError(OSError):
    """Every frame that could be decoded has been given, but some of the input was corrupt or missing."""

    lost: int
    """An estimate of the frames that were not given."""
    flawed: int
    """The frames that were given with errors."""


@dataclass(slots=True, eq=False)
class VideoFrame(RangedImage[Array]):
    """Every call that takes an image takes this, with its range. So do NumPy and DLPack."""

    frame: int
    """Its number in the input, from 0."""
    time: float
    duration: float
    after_damage: bool
    """Something has been lost or decoded with errors, up to this frame."""


@dataclass(slots=True, eq=False)
class TrackedVideoFrame(TrackedFrame[Array]):
    """`frame`, `time`, `duration` and `after_damage` are as for a VideoFrame."""

    frame: int
    time: float
    duration: float
    after_damage: bool
    size: tuple[int, int]
    """The picture's width and height."""
    image: Any
    """With `images` or `colour`, that of a VideoFrame, and otherwise None."""


def load_binding() -> Any:
    name = f"{__package__}._video_binding"
    if not find_spec(name):
        raise ImportError("siftcu was built without video: install FFmpeg's development files, and siftcu again")
    try:
        return import_module(name)
    except ImportError as error:
        raise ImportError(f"siftcu's video needs the libraries that it was built with: {error}") from None


def name_input(source: Source) -> bytes:
    """pathlib drops the ./ that tells a file from "demo", "camera" or "-"."""
    name = os.fsencode(source)
    return os.path.join(b".", name) if isinstance(source, os.PathLike) else name


class Reading:
    """An open input. It has no lock of its own."""

    def __init__(
        self,
        parent: _binding.Handle,
        source: Source,
        results: str,
        frames_in_flight: int = 0,
        *,
        colour: bool = False,
        allow_damage: bool = False,
        **options: Any,
    ) -> None:
        self.binding = load_binding()
        self.damage: DamagedVideoError | None = None
        self.reason_for_software: str | None = None
        self._keeps_frames = results == "device" and not colour
        self._colour, self._allows_damage = colour, allow_damage
        self._name = None if b"://" in name_input(source) else os.fsdecode(source)  # a URL may hold a secret
        try:
            self.handle, self.info = self.binding.open(parent, name_input(source), colour, frames_in_flight, **options)
        except OSError as error:
            raise self._explain(error) from None
        self._warn_of_software()

    def call(self, function: Callable[..., Any], *arguments: object) -> Any:
        """Calls a function of the binding's on the input."""
        if not self.handle:
            raise ValueError("the video is closed")
        self._warn_of_software()  # beforehand, so that a warning that is raised loses no frame
        try:
            return function(self.handle, *arguments)
        except OSError as error:
            raise self._explain(error) from None

    def close(self) -> None:
        self.handle = None

    def _warn_of_software(self) -> None:
        if not self.reason_for_software and (reason := self.binding.reason_for_software(self.handle)):
            self.reason_for_software = reason
            warnings.warn(self._word(f"decoding in software: {reason}"), RuntimeWarning, stacklevel=4)

    def _explain(self, error: OSError) -> OSError:
        """Names the input, and picks the subclass, such as FileNotFoundError. A signal's handler may raise its own."""
        if type(error) is not OSError or error.errno:
            return error
        number = ERROR_NUMBERS.get(str(error))
        return OSError(number, str(error), self._name) if number else OSError(self._word(str(error)))

    def _word(self, cause: str) -> str:
        return f"{self._name}: {cause}" if self._name else cause

    def end(self, damage: RawDamage | None) -> None:
        if not damage:
            return
        self.damage = self._describe(damage)
        if not self._allows_damage:
            raise self._describe(damage)  # a copy, since its traceback would keep the input open

    def _describe(self, damage: RawDamage) -> DamagedVideoError:
        error = DamagedVideoError(self._word(damage[0]))
        error.lost, error.flawed = damage[1:]
        return error

    def take_image(self, layout: Layout) -> tuple[Any, float, float, bool]:
        """The pixels of the frame last given, with their black, white and bgr."""
        height, width, channels, element, black, white, bgr = layout
        if self._keeps_frames:
            return DeviceArray(self.binding.keep(self.handle)), black, white, bgr
        if self._colour:
            channels, element, black, white, bgr = 3, "B", 0, 255, False
        image = np.empty((height, width) if channels == 1 else (height, width, channels), element)
        self.binding.copy(self.handle, self._colour, image)
        return image, black, white, bgr
