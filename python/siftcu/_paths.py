"""The objects that find a camera's path."""

from __future__ import annotations

from collections.abc import Callable
from threading import Lock
from typing import Generic, TypeVar, Unpack, get_args

import numpy as np

from . import _binding
from ._arrays import DeviceArray, HostArray, ImageOptions, Input, lend_image
from ._lens import Lens, pack_lens
from ._objects import Context, DetectionOptions, handle_of
from ._results import MotionStatus, TrackedFrame
from ._scenes import Odometry, Shot, SparseModel, Spot, make_odometry, make_shot, make_sparse_model, make_spot

STATUSES = get_args(MotionStatus)

# siftcu_track_point, whose fields are named as a TrackedFrame's are
TRACK_POINT = np.dtype(
    [
        ("track", "i8"),
        ("keypoints", "f4", 5),
        ("age", "i4"),
        ("previous_index", "i4"),
        ("previous", "f4", 2),
        ("background", "i4"),
    ],
    align=True,
)

Result = TypeVar("Result")


def pack_frame(frame: TrackedFrame[HostArray]) -> _binding.PackedFrame:
    if not isinstance(frame, TrackedFrame):
        raise TypeError(f"frame must be a siftcu.TrackedFrame, not {type(frame).__name__}")
    if isinstance(frame.track, DeviceArray):
        raise ValueError("the frame must come from a Tracker with results='host'")
    points = np.empty(len(frame), TRACK_POINT)
    for name in TRACK_POINT.names or ():
        points[name] = getattr(frame, name)
    return (
        points.tobytes(),
        np.ascontiguousarray(frame.error, np.float32).tobytes(),
        None if frame.descriptors is None else frame.descriptors.tobytes(),
        STATUSES.index(frame.status),
        frame.frames_back,
        np.asarray(frame.motion.matrix, np.float64).tobytes() if frame.motion else None,
    )


class FrameTaker(Generic[Result]):
    """Takes every frame of a video in order: either images, or what a Tracker of the caller's made of them."""

    def __init__(self, owner: _binding.Handle, tracking: dict[str, object]) -> None:
        self._tracker = _binding.tracker(owner, "host", frames_in_flight=1, **tracking)
        self._takes_images: bool | None = None
        self._lock = Lock()

    def _lend(self, image: Input, mask: Input | None, stream: int | None, options: ImageOptions) -> _binding.Image:
        if isinstance(image, TrackedFrame):
            raise TypeError("add takes an image; for a TrackedFrame, call add_tracked")
        return lend_image(self._tracker, image, mask, stream, options)

    def _add(self, is_image: bool, *frame: object) -> Result:
        with self._lock:
            if self._takes_images not in (None, is_image):
                raise ValueError("add and add_tracked cannot be mixed, since each tracker numbers its own tracks")
            result = self._take(*frame)
            self._takes_images = is_image
        return result

    def _take(self, *frame: object) -> Result:
        raise NotImplementedError


class PathFinder(FrameTaker[Result]):
    _create: Callable[[_binding.Handle, _binding.RawLens | None, float, float], _binding.Handle]

    def __init__(
        self,
        context: Context | None = None,
        *,
        lens: Lens | None = None,
        focal: float = 0.0,
        pixel_aspect: float = 1.0,
        **options: Unpack[DetectionOptions],
    ) -> None:
        """With no `lens`, it estimates one, from a start of `focal` pixels. The options are for tracking images."""
        owner = handle_of(context)
        self._handle = self._create(owner, None if lens is None else pack_lens(lens), pixel_aspect, focal)
        super().__init__(owner, {"max_features": _binding.path_points, "describe_points": True, **options})

    def add(
        self, image: Input, mask: Input | None = None, *, stream: int | None = None, **options: Unpack[ImageOptions]
    ) -> Result:
        """Tracks the next image, but for where `mask` is 0."""
        return self._add(True, self._tracker, self._lend(image, mask, stream, options))

    def add_tracked(self, frame: TrackedFrame[HostArray], size: tuple[int, int]) -> Result:
        """`size` is the image's width and height. Only with `describe_points` can a place be recognised."""
        return self._add(False, pack_frame(frame), size)


class Solver(PathFinder[None]):
    """Finds the camera's path, its lens and the scene from a whole video."""

    _create = staticmethod(_binding.solver)

    def _take(self, *frame: object) -> None:
        _binding.add_to_solver(self._handle, *frame)

    def solve(self, progress: Callable[[float], object] | None = None) -> list[Shot]:
        """Solves the frames so far, and gives their shots, the longest first.

        `progress` is told the share that is done. It may raise an exception to stop, but must not call this solver.
        """
        with self._lock:
            return list(map(make_shot, _binding.solve(self._handle, progress)))

    def choose_views(self, count: int, shot: int = 0) -> SparseModel:
        """So many frames of a shot of the last solve, spread evenly over the camera's motion."""
        with self._lock:
            return make_sparse_model(_binding.choose_views(self._handle, shot, count))


class Odometer(PathFinder[Odometry]):
    """Gives each frame a pose from the frames so far, in bounded memory."""

    _create = staticmethod(_binding.odometer)

    def _take(self, *frame: object) -> Odometry:
        return make_odometry(_binding.add_to_odometer(self._handle, *frame))

    def locate(self, x: float, y: float) -> Spot | None:
        """What a pixel of the last frame shows. None if that frame has no pose, or no points are near."""
        with self._lock:
            raw = _binding.locate(self._handle, x, y)
        return make_spot(raw) if raw else None
