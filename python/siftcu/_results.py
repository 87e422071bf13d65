"""What the calls return, and its OpenCV form."""

from dataclasses import dataclass
from importlib import import_module
from typing import Any, Generic, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _binding
from ._arrays import Array, HostArray
from ._chosen import SIGHTINGS, ChosenPoints, Sighting

MotionStatus: TypeAlias = Literal["first", "ok", "lost", "cut"]


def keypoints_to_cv2(keypoints: HostArray) -> list[Any]:
    """A `cv2.KeyPoint` for each row of x, y, scale, angle and response."""
    cv2 = import_module("cv2")
    x, y, scale, angle, response = np.asarray(keypoints).T
    degrees = (np.degrees(angle) + 360) % 360
    return [cv2.KeyPoint(*row) for row in np.column_stack([x, y, 2 * scale, degrees, response]).tolist()]


@dataclass(slots=True, eq=False)
class Features(Generic[Array]):
    """An image's features, the best first."""

    keypoints: Array
    """N x 5 float32: x, y, scale, angle and response."""
    descriptors: Array
    """N x 128 uint8."""

    def __len__(self) -> int:
        return len(self.keypoints)

    def to_cv2(self: "Features[HostArray]") -> tuple[list[Any], NDArray[np.float32]]:
        """Keypoints and descriptors as OpenCV's `detectAndCompute` returns them."""
        return keypoints_to_cv2(self.keypoints), self.descriptors.astype(np.float32)


@dataclass(slots=True, eq=False)
class Matches(Generic[Array]):
    """An entry for each query."""

    index: Array
    """int32: the candidate, or -1 for no match."""
    distance: Array
    """float32: Euclidean, or 0 for no match."""

    def to_cv2(self: "Matches[HostArray]") -> list[Any]:
        """A `cv2.DMatch` for each query that has a match."""
        cv2 = import_module("cv2")
        rows = enumerate(zip(np.asarray(self.index).tolist(), self.distance.tolist(), strict=True))
        return [cv2.DMatch(query, index, distance) for query, (index, distance) in rows if index >= 0]


@dataclass(slots=True, eq=False)
class Fit:
    """A homography or a fundamental matrix."""

    matrix: NDArray[np.float64]
    pairs: int
    inliers: int
    error: float
    """Root mean square over the inliers, in pixels."""
    model: Literal["homography", "fundamental"]


def make_fit(raw: "_binding.RawFit | None") -> Fit | None:
    return None if raw is None else Fit(np.ndarray((3, 3), np.float64, raw[0]), *raw[1:])


@dataclass(slots=True, eq=False)
class Surface:
    """A region or a target."""

    id: int
    sighting: Sighting
    fit: Fit | None
    """If it is seen, the homography from a target's picture, or from the frame in which a region was chosen."""
    corners: NDArray[np.float32] | None
    """4 x 2 if it is seen, in the region's order or clockwise from a target's top left."""


def make_surface(raw: "_binding.RawSurface") -> Surface:
    id, sighting, fit, corners = raw
    return Surface(id, SIGHTINGS[sighting], make_fit(fit), np.ndarray((4, 2), np.float32, corners) if fit else None)


@dataclass(slots=True, eq=False)
class TrackedFrame(Generic[Array]):
    """A frame's points, by track, and how the camera moved."""

    track: Array
    """int64, never reused."""
    keypoints: Array
    """N x 5 float32: x, y, scale, angle and response."""
    age: Array
    """int32: frames since the track began."""
    previous_index: Array
    """int32: the track's row in the frame that the motion is from, or -1."""
    previous: Array
    """N x 2 float32: its position there, or else its present one."""
    background: Array
    """int32: 1 if the point belongs to the still scene, parallax included."""
    descriptors: Array | None
    """N x 128 uint8, with `describe_points`."""
    status: MotionStatus
    frames_back: int
    motion: Fit | None
    """The homography to this frame from the one `frames_back` before it."""
    target: Fit | None
    """The first surface's fit."""
    target_corners: NDArray[np.float32] | None
    """4 x 2, clockwise from the target's top left."""
    error: Array
    """float32: each point's estimated error, in pixels."""
    chosen: ChosenPoints
    """Always on the host, as are the surfaces."""
    surfaces: list[Surface]
    """Seen or not, by id."""

    def __len__(self) -> int:
        return len(self.track)
