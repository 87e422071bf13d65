"""What solvers and odometers return. A pose is a 4 x 4 matrix from the camera to the world."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from . import _binding
from ._lens import Lens, make_lens

ShotKind: TypeAlias = Literal["moving", "turning", "still"]
LensSource: TypeAlias = Literal["given", "measured", "assumed"]
SHOT_KINDS, LENS_SOURCES = get_args(ShotKind), get_args(LensSource)

# siftcu_posed_frame, siftcu_scene_point, siftcu_observation and siftcu_scene_spot
POSE = np.dtype([("rotation", "f8", (3, 3)), ("centre", "f8", 3), ("zoom", "f8")])
POSED_FRAME = np.dtype(
    [("frame", "i8"), ("pose", POSE), ("inliers", "i4"), ("error", "f4"), ("is_keyframe", "?")], align=True
)
SCENE_POINT = np.dtype([("track", "i8"), ("position", "f8", 3), ("error", "f4")], align=True)
OBSERVATION = np.dtype([("view", "i4"), ("point", "i4"), ("xy", "f4", 2)])
SCENE_SPOT = np.dtype([("position", "f8", 3), ("normal", "f8", 3), ("support", SCENE_POINT)])


@dataclass(slots=True, eq=False)
class Reconstruction:
    """T posed frames, N points of the scene, and a lens."""

    frames: NDArray[np.int64] = field(repr=False)
    """T: each one's number among those that were added, in order. Any without a pose are left out."""
    poses: NDArray[np.float64] = field(repr=False)
    """T x 4 x 4."""
    zooms: NDArray[np.float64] = field(repr=False)
    """T: the factor on the lens's focal length, which is 1 unless the shot zooms."""
    inliers: NDArray[np.int32] = field(repr=False)
    """T: the points that bear a pose out."""
    errors: NDArray[np.float32] = field(repr=False)
    """T: their mean reprojection error, in pixels."""
    is_keyframe: NDArray[np.bool_] = field(repr=False)
    points: NDArray[np.float64] = field(repr=False)
    """N x 3."""
    tracks: NDArray[np.int64] = field(repr=False)
    """N: the first that showed each point."""
    point_errors: NDArray[np.float32] = field(repr=False)
    """N: the mean distance of its projections from its track, in pixels."""
    lens: Lens


def split_records(raw: bytearray, kind: np.dtype[Any]) -> list[NDArray[Any]]:
    records = np.frombuffer(raw, kind)
    return [records[name].copy() for name in kind.names or ()]


def unpack_reconstruction(posed: bytearray, points: bytearray, lens: _binding.RawLens) -> list[Any]:
    """A Reconstruction's fields."""
    frames, cameras, *quality = split_records(posed, POSED_FRAME)
    poses = np.tile(np.eye(4), (len(frames), 1, 1))
    poses[:, :3, :3], poses[:, :3, 3] = cameras["rotation"], cameras["centre"]
    tracks, positions, errors = split_records(points, SCENE_POINT)
    return [frames, poses, cameras["zoom"].copy(), *quality, positions, tracks, errors, make_lens(lens)]


@dataclass(slots=True, eq=False)
class Shot(Reconstruction):
    """Frames that share a world and a lens."""

    kind: ShotKind
    """Unless it is "moving" there was no parallax, so every centre is 0 and there are no points."""
    lens_source: LensSource
    """It is "assumed" if the motion leaves the focal length open."""
    focal_deviation: float
    """The focal length's standard deviation, as a share of it."""
    error: float
    """The mean reprojection error, in pixels."""
    revisits: int
    """How often a place that was seen again closed a loop or bridged a break."""
    readout: tuple[float, float]
    """A rolling shutter's time to cross the picture from the left and from the top, in frames."""
    outlier_share: float
    """Of the still scene's tracks. Doubt the path past 0.12."""
    weak_frame: int | None
    """Where so few points join what is before and after that the scale may step."""


def make_shot(raw: _binding.RawShot) -> Shot:
    fields = [*unpack_reconstruction(*raw[:3]), SHOT_KINDS[raw[3]], LENS_SOURCES[raw[4]], *raw[5:-1]]
    fields.append(raw[-1] if raw[-1] >= 0 else None)
    return Shot(*fields)


@dataclass(slots=True, eq=False)
class SparseModel(Reconstruction):
    """Some frames of a shot, with M observations of the points that two of them see: by point, and then by view."""

    view_index: NDArray[np.int32] = field(repr=False)
    """M: a row of `frames` and `poses`."""
    point_index: NDArray[np.int32] = field(repr=False)
    """M: a row of `points`."""
    xy: NDArray[np.float32] = field(repr=False)
    """M x 2, without a rolling shutter's skew."""


def make_sparse_model(raw: _binding.RawModel) -> SparseModel:
    fields = [*unpack_reconstruction(*raw[:3]), *split_records(raw[3], OBSERVATION)]
    return SparseModel(*fields)


@dataclass(slots=True, eq=False)
class Odometry:
    """Where the camera is in one frame."""

    pose: NDArray[np.float64] | None
    lens: Lens
    lens_source: LensSource
    points: NDArray[np.float64] = field(repr=False)
    """N x 3: those that this frame has added or moved."""
    tracks: NDArray[np.int64] = field(repr=False)
    """N: a point that comes again with the same track replaces itself."""
    frame: int
    inliers: int
    error: float
    """The mean reprojection error, in pixels."""
    is_keyframe: bool
    shot: int
    """Poses with the same number share a world."""
    has_depth: bool
    """The shot has had parallax. Until then there are no points, and all is taken to be equally far."""


recent_lens = lru_cache(maxsize=8)(make_lens)  # few frames change it


def make_odometry(raw: _binding.RawOdometry) -> Odometry:
    matrix, lens, source, records, rest = raw
    pose: NDArray[np.float64] | None = np.ndarray((4, 4), np.float64, matrix) if matrix else None
    tracks, positions, _ = split_records(records, SCENE_POINT)
    return Odometry(pose, recent_lens(lens), LENS_SOURCES[source], positions, tracks, *rest)


@dataclass(slots=True, eq=False)
class Spot:
    """A place on a surface of the scene."""

    position: NDArray[np.float64]
    normal: NDArray[np.float64]
    """Towards the camera."""
    support_track: int
    support: NDArray[np.float64]
    """The point nearest to it. To stay in place as the scene is refined, move the spot as that one moves."""


def make_spot(raw: bytearray) -> Spot:
    position, normal, support = np.frombuffer(raw, SCENE_SPOT)[0]
    return Spot(position, normal, int(support["track"]), support["position"])
