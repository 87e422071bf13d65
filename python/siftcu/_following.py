"""Chosen points through a whole clip, forwards and backwards."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple, Protocol, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import ImageOptions, Input
from ._chosen import ChosenPoints
from ._objects import Context, Tracker

FRAMES_IN_FLIGHT = 3


class Frames(Protocol):
    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> Input: ...


class FollowedPoints(NamedTuple):
    xy: NDArray[np.float32]
    """T x N x 2, NaN where a point is not visible."""
    visible: NDArray[np.bool_]
    """T x N."""
    followed: NDArray[np.bool_]
    """N: False for a point that was seen in no frame but its own, such as one on a blank wall."""


def check_queries(queries: ArrayLike, frame_count: int) -> NDArray[np.float64]:
    rows = np.asarray(queries, np.float64)
    if rows.size and rows.shape[1:] != (3,):
        raise ValueError(f"queries must have the shape (N, 3), as frame, x and y, not {rows.shape}")
    rows = rows.reshape(-1, 3)
    sound = np.isin(rows[:, 0], np.arange(frame_count)) & np.isfinite(rows).all(axis=1)
    if not sound.all():
        row = np.argmin(sound)
        raise ValueError(f"query {row}, {rows[row].tolist()}, is not a position in one of the {frame_count} frames")
    return rows


def follow_one_way(
    context: Context, frames: Frames, order: range, queries: NDArray[np.float64], options: ImageOptions
) -> Iterator[tuple[int, ChosenPoints]]:
    """Each frame's index and points, whose ids are their rows in `queries`."""
    tracker = Tracker(context, results="device", frames_in_flight=FRAMES_IN_FLIGHT)  # its own points are not read
    in_flight: deque[int] = deque()
    for index in order:
        starting = np.flatnonzero(queries[:, 0] == index)
        if len(starting):
            tracker.add_points(queries[starting, 1:], starting)
        tracker.submit(frames[index], **options)
        in_flight.append(index)
        if len(in_flight) == FRAMES_IN_FLIGHT:
            yield in_flight.popleft(), tracker.receive().chosen
    for index in in_flight:
        yield index, tracker.receive().chosen


def follow_points(
    frames: Frames, queries: ArrayLike, context: Context | None = None, **options: Unpack[ImageOptions]
) -> FollowedPoints:
    """Follows each query, a row of frame, x and y, from that frame to both ends of its shot.

    `frames` is any sequence of images that can be indexed, such as a list or a T x H x W array.
    """
    rows = check_queries(queries, len(frames))
    xy = np.full((len(frames), len(rows), 2), np.nan, np.float32)
    if len(rows):
        context = Context() if context is None else context
        first, last = int(rows[:, 0].min()), int(rows[:, 0].max())
        for order in range(last, -1, -1), range(first, len(frames)):
            for index, chosen in follow_one_way(context, frames, order, rows, options):
                xy[index, chosen.id] = chosen.xy
    visible = ~np.isnan(xy[..., 0])
    return FollowedPoints(xy, visible, visible.sum(axis=0) >= min(2, len(frames)))
