"""A camera's lens, and its OpenCV form."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _binding

Projection: TypeAlias = Literal["pinhole", "fisheye"]
PROJECTIONS = get_args(Projection)
TERMS = {"pinhole": 8, "fisheye": 4}  # of distortion


@dataclass(frozen=True, slots=True)
class Lens:
    """OpenCV's pinhole or fisheye model, in pixels."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()
    """k1, k2, p1, p2, k3, k4, k5 and k6, or a fisheye's k1 to k4. Those that are not given are made 0."""
    projection: Projection = "pinhole"

    def __post_init__(self) -> None:
        if self.projection not in PROJECTIONS:
            raise ValueError(f"projection must be one of {PROJECTIONS}, not {self.projection!r}")
        terms, count = tuple(map(float, self.distortion)), TERMS[self.projection]
        if any(terms[count:]):
            raise ValueError(f"a {self.projection} lens has {count} terms of distortion, so any further must be 0")
        object.__setattr__(self, "distortion", (terms + (0.0,) * count)[:count])

    @classmethod
    def from_cv2(
        cls, matrix: ArrayLike, distortion: ArrayLike | None, size: tuple[int, int], projection: Projection = "pinhole"
    ) -> Lens:
        """From what `cv2.calibrateCamera` or `cv2.fisheye.calibrate` gives, and the picture's width and height."""
        rows = np.asarray(matrix, np.float64)
        if rows.shape != (3, 3) or rows[0, 1] or rows[1, 0] or rows[2].tolist() != [0, 0, 1]:
            raise ValueError(f"a camera matrix must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]], not {rows.tolist()}")
        (fx, _, cx), (_, fy, cy), _ = rows.tolist()
        width, height = size
        return cls(width, height, fx, fy, cx, cy, () if distortion is None else tuple(np.ravel(distortion)), projection)

    def to_cv2(self, zoom: float = 1.0) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The camera matrix and the distortion, for `cv2` or, if it is a fisheye, for `cv2.fisheye`."""
        matrix = [[zoom * self.fx, 0, self.cx], [0, zoom * self.fy, self.cy], [0, 0, 1]]
        return np.array(matrix, np.float64), np.array(self.distortion)

    def project(self, points: ArrayLike, pose: ArrayLike | None = None, zoom: float = 1.0) -> NDArray[np.float64]:
        """The pixels of points in the world, or with no pose in the camera. NaN where the lens cannot see."""
        rows = as_rows(points, 3, "points")
        _binding.project(pack_lens(self), pack_pose(pose, zoom), rows)
        return rows[..., :2].copy()

    def cast_rays(self, pixels: ArrayLike, pose: ArrayLike | None = None, zoom: float = 1.0) -> NDArray[np.float64]:
        """The unit directions that pixels see."""
        rows = as_rows(pixels, 2, "pixels")
        _binding.cast_rays(pack_lens(self), pack_pose(pose, zoom), rows)
        return rows


def as_rows(values: ArrayLike, columns: int, what: str) -> NDArray[np.float64]:
    """A copy with three columns, for the binding to work on in place."""
    given = np.asarray(values, np.float64)
    if given.shape[-1:] != (columns,):
        raise ValueError(f"{what} must have the shape (..., {columns}), not {given.shape}")
    rows = np.zeros((*given.shape[:-1], 3))
    rows[..., :columns] = given
    return rows


def pack_pose(pose: ArrayLike | None, zoom: float) -> bytes:
    """A siftcu_camera_pose."""
    matrix = np.eye(4) if pose is None else np.asarray(pose, np.float64)
    if matrix.shape != (4, 4):
        raise ValueError(f"a pose must have the shape (4, 4), not {matrix.shape}")
    return np.concatenate([matrix[:3, :3].ravel(), matrix[:3, 3], [float(zoom)]]).tobytes()


def pack_lens(lens: Lens) -> _binding.RawLens:
    if not isinstance(lens, Lens):
        raise TypeError(f"lens must be a siftcu.Lens, not {type(lens).__name__}")
    terms = lens.distortion + (0.0,) * (TERMS["pinhole"] - len(lens.distortion))
    return lens.width, lens.height, lens.fx, lens.fy, lens.cx, lens.cy, terms, PROJECTIONS.index(lens.projection)


def make_lens(raw: _binding.RawLens) -> Lens:
    return Lens(*raw[:-1], PROJECTIONS[raw[-1]])
