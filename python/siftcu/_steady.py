"""Stabilising: the steady path, and the warp that puts a frame on it."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from threading import Lock
from typing import Any, TypeVar, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _binding
from ._arrays import HostArray, ImageOptions, Input, lend
from ._objects import Context, DetectionOptions, handle_of
from ._paths import FrameTaker, pack_frame
from ._results import TrackedFrame

MESH_SHAPE = (_binding.mesh_side, _binding.mesh_side, 2)

Out = TypeVar("Out")


class StabiliserOptions(DetectionOptions, total=False):
    smoothing: float
    keep: float
    look_ahead: float
    pixel_aspect: float
    lock: bool


PATH_OPTIONS = StabiliserOptions.__optional_keys__ - DetectionOptions.__optional_keys__


@dataclass(slots=True, eq=False)
class SteadyFrame:
    """The warp that steadies one frame."""

    mesh: NDArray[np.float32]
    """21 x 21 x 2: the x and y in the original that are shown at points spread evenly over the result."""
    frame: int
    """Counts those that were added, from 0."""
    time: float
    size: tuple[int, int]
    """The picture's width and height."""
    kept: float
    """The share of the original's area that it shows."""
    starts_shot: bool
    is_limited: bool
    """The edge of the picture has held the path back, or made a lock let go."""


def make_steady_frames(raws: list[_binding.RawSteadyFrame]) -> list[SteadyFrame]:
    return [SteadyFrame(np.ndarray(MESH_SHAPE, np.float32, raw[0]), *raw[1:]) for raw in raws]


class Stabiliser(FrameTaker[list[SteadyFrame]]):
    """Takes every frame of a video in order. Each call gives the warps that are ready, for earlier frames."""

    def __init__(self, context: Context | None = None, **options: Unpack[StabiliserOptions]) -> None:
        self._handle = _binding.stabiliser(**{name: value for name, value in options.items() if name in PATH_OPTIONS})
        tracking = {name: value for name, value in options.items() if name not in PATH_OPTIONS}
        suited = {"max_features": _binding.steady_points, "contrast": _binding.steady_contrast}
        super().__init__(handle_of(context), {**suited, **tracking})

    def add(
        self,
        image: Input,
        time: float,
        mask: Input | None = None,
        *,
        stream: int | None = None,
        **options: Unpack[ImageOptions],
    ) -> list[SteadyFrame]:
        """Tracks the next image, but for where `mask` is 0. `time` is in seconds."""
        return self._add(True, self._tracker, self._lend(image, mask, stream, options), time)

    def add_tracked(self, frame: TrackedFrame[HostArray], size: tuple[int, int], time: float) -> list[SteadyFrame]:
        """`size` is the image's width and height."""
        return self._add(False, pack_frame(frame), size, time)

    def _take(self, *frame: object) -> list[SteadyFrame]:
        return make_steady_frames(_binding.add_to_stabiliser((self._handle, *frame[:-1]), frame[-1]))

    def flush(self) -> list[SteadyFrame]:
        """Gives all the frames that still wait, as at the end of a video."""
        with self._lock:
            return make_steady_frames(_binding.flush(self._handle))


class Warper:
    """Resamples images through meshes, with a bicubic filter."""

    def __init__(self, context: Context | None = None) -> None:
        self._handle = _binding.warper(handle_of(context))
        self._lock = Lock()

    @overload
    def warp(self, image: ArrayLike, steady: SteadyFrame) -> HostArray: ...
    @overload
    def warp(self, image: Input, steady: SteadyFrame, out: Out, *, stream: int | None = None) -> Out: ...
    def warp(self, image: Input, steady: SteadyFrame, out: Any = None, *, stream: int | None = None) -> Any:
        """Takes uint8 or uint16 with 1 to 4 channels, and the picture at any size. A CUDA tensor needs `out`."""
        source = lend(image, stream)
        if isinstance(source, np.ndarray):
            source = np.ascontiguousarray(source)
            out = np.empty_like(source) if out is None else out
        elif out is None:
            raise TypeError("to warp a CUDA tensor, give an `out` of its shape and type")
        result = lend(out, stream)
        if isinstance(result, np.ndarray) and not (result is out and result.flags.carray):
            raise ValueError("on the host, out must be a contiguous NumPy array that can be written")
        mesh = np.asarray(steady.mesh, np.float32).tobytes()
        with self._lock:
            _binding.warp(self._handle, mesh, steady.size, source, result, stream)
        return out


def stabilise(
    images: Iterable[ArrayLike], fps: float, context: Context | None = None, **options: Unpack[StabiliserOptions]
) -> Iterator[HostArray]:
    """Gives each image steadied, in order. It holds copies of those within the look-ahead, and no others."""
    if not fps > 0:
        raise ValueError(f"fps must be above 0, not {fps}")
    context = Context() if context is None else context
    stabiliser, warper = Stabiliser(context, **options), Warper(context)
    waiting: deque[HostArray] = deque()

    def find_warps() -> Iterator[SteadyFrame]:
        for number, image in enumerate(images):
            waiting.append(np.array(image))  # a reader may use its buffer again
            yield from stabiliser.add(waiting[-1], number / fps)
        yield from stabiliser.flush()

    return (warper.warp(waiting.popleft(), steady) for steady in find_warps())
