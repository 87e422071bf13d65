"""The library's objects. Each has a lock, since the library's calls run without the GIL."""

from __future__ import annotations

import os
from collections.abc import Callable, Generator
from functools import cache
from threading import Lock
from typing import Any, Generic, Literal, TypedDict, TypeVar, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _binding
from ._arrays import (
    Array,
    DeviceArray,
    HostArray,
    ImageOptions,
    Input,
    lend,
    lend_image,
    lend_matches,
    wrapper_for,
)
from ._chosen import NO_POINTS, ChosenPoints, as_ids, as_positions, pack_choices
from ._reading import Reading, Source, TrackedVideoFrame, VideoOptions
from ._results import Features, Fit, Matches, TrackedFrame, make_fit, make_surface

NO_PIXELS = np.zeros((1, 1), np.uint8)  # a mask crosses to the binding with an image

Tracked = TypeVar("Tracked", bound=TrackedFrame[Any])


class DetectionOptions(TypedDict, total=False):
    max_features: int
    upscale: Literal["auto", "on", "off", "photo"]
    descriptor: Literal["root", "classic"]
    contrast: float
    edge: float


class ExtractorOptions(DetectionOptions, total=False):
    max_orientations: int


class TrackerOptions(DetectionOptions, total=False):
    ratio: float
    frames_in_flight: int
    describe_points: bool


class MatcherOptions(TypedDict, total=False):
    ratio: float
    mutual: bool


class FitOptions(TypedDict, total=False):
    model: Literal["homography", "fundamental"]
    threshold: float
    simplest: bool


class Context:
    """Where the work runs. "auto" takes CUDA if it is usable, and otherwise gives `reason_for_cpu`."""

    def __init__(self, backend: Literal["auto", "cuda", "cpu"] = "auto", *, device: int = 0, threads: int = 0) -> None:
        opened = _binding.context(backend, device, threads)
        self._handle, self.backend, self.device, self.threads, self.name, self.reason_for_cpu = opened
        self._idle_fitters: list[Fitter] = []  # for fit(): one for each thread that has called it at the same time

    def __repr__(self) -> str:
        return f"<siftcu.Context on {self.backend}: {self.name}>"


def checked(context: Context) -> Context:
    if not isinstance(context, Context):
        raise TypeError(f"context must be a siftcu.Context, not {type(context).__name__}")
    return context


def handle_of(context: Context | None) -> _binding.Handle:
    return checked(Context() if context is None else context)._handle


class Extractor(Generic[Array]):
    """Finds and describes SIFT features. Keep one for many images, since a first call allocates."""

    @overload
    def __init__(
        self: Extractor[HostArray],
        context: Context | None = None,
        *,
        results: Literal["host"] = "host",
        **options: Unpack[ExtractorOptions],
    ) -> None: ...
    @overload
    def __init__(
        self: Extractor[DeviceArray],
        context: Context | None = None,
        *,
        results: Literal["device"],
        **options: Unpack[ExtractorOptions],
    ) -> None: ...
    def __init__(self, context: Context | None = None, *, results: str = "host", **options: Any) -> None:
        self._handle = _binding.extractor(handle_of(context), results, **options)
        self._wrap = wrapper_for(results)
        self._lock = Lock()

    def extract(
        self, image: Input, mask: Input | None = None, *, stream: int | None = None, **options: Unpack[ImageOptions]
    ) -> Features[Array]:
        """Ignores where `mask` is 0."""
        lent = lend_image(self._handle, image, mask, stream, options)
        with self._lock:
            keypoints, descriptors = _binding.extract(self._handle, lent)
        return Features(self._wrap(keypoints), self._wrap(descriptors))


class Matcher(Generic[Array]):
    """Exact nearest-neighbour search, with Lowe's ratio test."""

    @overload
    def __init__(
        self: Matcher[HostArray],
        context: Context | None = None,
        *,
        results: Literal["host"] = "host",
        **options: Unpack[MatcherOptions],
    ) -> None: ...
    @overload
    def __init__(
        self: Matcher[DeviceArray],
        context: Context | None = None,
        *,
        results: Literal["device"],
        **options: Unpack[MatcherOptions],
    ) -> None: ...
    def __init__(self, context: Context | None = None, *, results: str = "host", **options: Any) -> None:
        self._handle = _binding.matcher(handle_of(context), results, **options)
        self._wrap = wrapper_for(results)
        self._lock = Lock()

    def match(self, queries: Input, candidates: Input, *, stream: int | None = None) -> Matches[Array]:
        """Takes two sets of N x 128 uint8 descriptors."""
        sets = lend(queries, stream), lend(candidates, stream)
        with self._lock:
            index, distance = _binding.match(self._handle, *sets, stream)
        return Matches(self._wrap(index), self._wrap(distance))


class Tracker(Generic[Array]):
    """Follows points through a video, and measures the camera's motion."""

    @overload
    def __init__(
        self: Tracker[HostArray],
        context: Context | None = None,
        *,
        results: Literal["host"] = "host",
        **options: Unpack[TrackerOptions],
    ) -> None: ...
    @overload
    def __init__(
        self: Tracker[DeviceArray],
        context: Context | None = None,
        *,
        results: Literal["device"],
        **options: Unpack[TrackerOptions],
    ) -> None: ...
    def __init__(self, context: Context | None = None, *, results: str = "host", **options: Any) -> None:
        self._handle = _binding.tracker(handle_of(context), results, **options)
        self._images: list[_binding.Image] = []  # kept alive until they are received
        self._results = results
        self._frames_in_flight: int = options.get("frames_in_flight", 0)  # 0 leaves a video to choose
        self._tracks_video = False
        self._next_point = 0
        self._next_surface = 1  # 0 is set_target's
        self._wrap = wrapper_for(results)
        self._lock = Lock()

    @property
    def in_flight(self) -> int:
        """How many frames have been submitted and not yet received."""
        return len(self._images)

    def track(
        self, image: Input, mask: Input | None = None, *, stream: int | None = None, **options: Unpack[ImageOptions]
    ) -> TrackedFrame[Array]:
        """Submits the next frame and receives it."""
        lent = lend_image(self._handle, image, mask, stream, options)
        with self._lock:
            self._check_no_video()
            if self._images:
                raise ValueError("receive the frames in flight before calling track")
            return self._make_frame(TrackedFrame, _binding.track(self._handle, lent))

    def submit(
        self, image: Input, mask: Input | None = None, *, stream: int | None = None, **options: Unpack[ImageOptions]
    ) -> None:
        """Starts on the next frame, whose pixels must stay as they are until it is received."""
        lent = lend_image(self._handle, image, mask, stream, options)
        with self._lock:
            self._check_no_video()
            _binding.submit(self._handle, self._images, lent)

    def receive(self) -> TrackedFrame[Array]:
        """Waits for the oldest frame in flight."""
        with self._lock:
            self._check_no_video()
            return self._make_frame(TrackedFrame, _binding.receive(self._handle, self._images))

    def track_video(
        self, path: Source, mask: Input | None = None, *, images: bool = False, **options: Unpack[VideoOptions]
    ) -> Generator[TrackedVideoFrame[Array], None, None]:
        """Tracks an input from a restart, with frames in flight. It has the tracker until it ends or is closed."""
        masked = None if mask is None else lend_image(self._handle, NO_PIXELS, mask, None, {})
        reading = Reading(self._handle, path, self._results, self._frames_in_flight, **options)
        return self._track_all(reading, masked, images or options.get("colour", False))

    def _track_all(
        self, reading: Reading, masked: _binding.Image | None, images: bool
    ) -> Generator[TrackedVideoFrame[Array], None, None]:
        with self._lock:
            self._check_no_video()
            if self._images:
                raise ValueError("receive the frames in flight before calling track_video")
            self._tracks_video = True
        try:
            if masked:
                reading.call(reading.binding.set_mask, masked)
            while True:
                with self._lock:
                    frame, raw = reading.call(reading.binding.track, self._handle)
                if not frame:
                    return reading.end(raw)
                *times, layout = frame
                image = reading.take_image(layout)[0] if images else None
                yield self._make_frame(TrackedVideoFrame, raw, *times, (layout[1], layout[0]), image)
        finally:  # with no lock, since the garbage collector may come here while this thread holds it
            reading.binding.drop_frames_in_flight(self._handle)
            reading.close()
            self._tracks_video = False

    def _check_no_video(self) -> None:
        if self._tracks_video:
            raise ValueError("the tracker is in the middle of a track_video: finish or close that first")

    def _check_next_frame_is_known(self) -> None:
        """The same on both back ends, though only a GPU runs ahead."""
        if self._tracks_video and self._frames_in_flight != 1:
            raise ValueError("track_video runs ahead: to change anything between its frames, use frames_in_flight=1")

    def _make_frame(self, kind: type[Tracked], raw: _binding.RawFrame, *more: object) -> Tracked:
        arrays, status, frames_back, motion, target, corners, chosen, surfaces = raw
        track, keypoints, age, previous_index, previous, background, error = map(self._wrap, arrays[:-1])
        return kind(
            *(track, keypoints, age, previous_index, previous, background),
            self._wrap(arrays[-1]) if arrays[-1] else None,
            status,
            frames_back,
            make_fit(motion),
            make_fit(target),
            np.ndarray((4, 2), np.float32, corners) if target else None,
            error,
            ChosenPoints(chosen) if chosen else NO_POINTS,
            list(map(make_surface, surfaces)),
            *more,
        )

    def restart(self) -> None:
        """Ends every track before the next frame, as after a seek."""
        with self._lock:
            self._check_next_frame_is_known()
            _binding.restart(self._handle)

    def add_points(self, points: ArrayLike, ids: ArrayLike | None = None) -> NDArray[np.int64]:
        """Follows N x 2 spots of the next frame, and gives their ids. An id that is in use starts afresh."""
        positions = as_positions(points)
        with self._lock:
            self._check_next_frame_is_known()
            ids = as_ids(np.arange(self._next_point, self._next_point + len(positions)) if ids is None else ids)
            _binding.add_points(self._handle, pack_choices(ids, positions))
            self._next_point = max(self._next_point, int(ids.max(initial=-1)) + 1)
        return ids

    def remove_points(self, ids: ArrayLike) -> None:
        """Ids that are not in use are passed over."""
        with self._lock:
            self._check_next_frame_is_known()
            _binding.remove_points(self._handle, as_ids(ids).tobytes())

    def add_region(self, corners: ArrayLike, id: int | None = None) -> int:
        """Follows a flat part of the next frame, given its 4 x 2 corners in turn, and gives its id."""
        positions = as_positions(corners)
        if len(positions) != 4:
            raise ValueError(f"a region has 4 corners, not {len(positions)}")
        return self._add_surface(id, lambda id: _binding.add_region(self._handle, id, positions.ravel().tolist()))

    def add_target(
        self, picture: Input, id: int | None = None, *, stream: int | None = None, **options: Unpack[ImageOptions]
    ) -> int:
        """From the next frame, finds and follows a flat object, given a picture of it. Gives its id."""
        lent = lend_image(self._handle, picture, None, stream, options)
        return self._add_surface(id, lambda id: _binding.add_target(self._handle, id, lent))

    def _add_surface(self, id: int | None, add: Callable[[int], None]) -> int:
        with self._lock:
            self._check_next_frame_is_known()
            id = self._next_surface if id is None else id
            add(id)
            self._next_surface = max(self._next_surface, int(id) + 1)
        return id

    def remove_surface(self, id: int) -> None:
        """An id that is not in use is passed over."""
        with self._lock:
            self._check_next_frame_is_known()
            _binding.remove_surface(self._handle, id)

    def set_target(self, picture: Input | None, *, stream: int | None = None, **options: Unpack[ImageOptions]) -> None:
        """Adds a target with id 0 or, for None, removes that surface."""
        lent = None if picture is None else lend_image(self._handle, picture, None, stream, options)
        with self._lock:
            self._check_next_frame_is_known()
            _binding.set_target(self._handle, lent)


class Fitter:
    """Fits a model by seeded RANSAC. Each call gives the model, or None, and which entries are inliers."""

    def __init__(self, context: Context | None = None) -> None:
        self._handle = _binding.fitter(handle_of(context))
        self._lock = Lock()

    def fit(
        self, first: ArrayLike, second: ArrayLike, **options: Unpack[FitOptions]
    ) -> tuple[Fit | None, NDArray[np.bool_]]:
        """Takes two sets of N x 2 positions."""
        first, second = np.asarray(first), np.asarray(second)
        if first.shape != second.shape or (first.size and first.shape[1:] not in [(2,), (1, 2)]):
            raise ValueError(f"both sets of positions must have one shape (N, 2), not {first.shape} and {second.shape}")
        pairs = np.ascontiguousarray(np.hstack([first.reshape(-1, 2), second.reshape(-1, 2)]), np.float32)
        with self._lock:
            model, inliers = _binding.fit_pairs(self._handle, pairs, **options)
        return make_fit(model), np.frombuffer(inliers, np.bool_)

    def fit_matches(
        self,
        queries: Input,
        candidates: Input,
        index: Input,
        *,
        stream: int | None = None,
        **options: Unpack[FitOptions],
    ) -> tuple[Fit | None, NDArray[np.bool_]]:
        """Takes two sets of N x 5 keypoints and the `index` of their matches, on the host or the GPU."""
        arrays = lend(queries, stream), lend(candidates, stream), lend_matches(index, stream)
        with self._lock:
            model, inliers = _binding.fit_matches(self._handle, *arrays, stream, **options)
        return make_fit(model), np.frombuffer(inliers, np.bool_)


@cache
def shared_context(_process: int) -> Context:
    """One for each process, since a context does not survive a fork."""
    return Context()


def fit(
    first: ArrayLike, second: ArrayLike, context: Context | None = None, **options: Unpack[FitOptions]
) -> tuple[Fit | None, NDArray[np.bool_]]:
    """As `Fitter.fit`, with a fitter that the context keeps. Calls that give no context share one."""
    context = checked(shared_context(os.getpid()) if context is None else context)
    try:
        fitter = context._idle_fitters.pop()
    except IndexError:
        fitter = Fitter(context)
    try:
        return fitter.fit(first, second, **options)
    finally:
        context._idle_fitters.append(fitter)
