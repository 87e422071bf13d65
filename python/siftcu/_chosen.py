"""The points that the caller chose, on their way to and from the binding."""

from functools import cached_property
from typing import Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

Sighting: TypeAlias = Literal["seen", "hidden", "plain", "ended"]
SIGHTINGS = get_args(Sighting)

# siftcu_choice and siftcu_chosen_point
CHOICE = np.dtype([("id", "i8"), ("xy", "f4", 2)])
CHOSEN_POINT = np.dtype(
    [("id", "i8"), ("sighting", "i4"), ("background", "i4"), ("keypoint", "f4", 5), ("error", "f4")]
)


class ChosenPoints:
    """An entry for every chosen point, seen or not, by id. Each array is made when it is first read."""

    def __init__(self, records: bytes | bytearray) -> None:
        self._records = np.frombuffer(records, CHOSEN_POINT)

    def __len__(self) -> int:
        return len(self._records)

    def __repr__(self) -> str:
        return f"<siftcu.ChosenPoints: {np.count_nonzero(self.seen)} of {len(self)} seen>"

    @cached_property
    def id(self) -> NDArray[np.int64]:
        return self._records["id"].copy()

    @cached_property
    def seen(self) -> NDArray[np.bool_]:
        return np.equal(self._records["sighting"], SIGHTINGS.index("seen"))

    @cached_property
    def sighting(self) -> NDArray[np.str_]:
        """Each is "seen", "hidden", "plain" or "ended"."""
        return np.take(SIGHTINGS, self._records["sighting"])

    @cached_property
    def xy(self) -> NDArray[np.float32]:
        """N x 2, NaN unless seen."""
        return self._where_seen(self._records["keypoint"][:, :2])

    @cached_property
    def keypoints(self) -> NDArray[np.float32]:
        """N x 5, NaN unless seen: x, y, the patch's blur, its turn since it was chosen, and its contrast then."""
        return self._where_seen(self._records["keypoint"])

    @cached_property
    def error(self) -> NDArray[np.float32]:
        """Estimated, in pixels; NaN unless seen."""
        return self._where_seen(self._records["error"])

    @cached_property
    def background(self) -> NDArray[np.int32]:
        """1 if the point is seen, and belongs to the still scene."""
        return self._records["background"].copy()

    def _where_seen(self, values: NDArray[np.float32]) -> NDArray[np.float32]:
        values = values.copy()
        values[~self.seen] = np.nan
        return values


NO_POINTS = ChosenPoints(b"")


def as_ids(ids: ArrayLike) -> NDArray[np.int64]:
    given = np.ravel(ids)
    if given.size and given.dtype.kind not in "iu":
        raise TypeError(f"ids must be integers, not {given.dtype}")
    if given.size and int(given.max()) > np.iinfo(np.int64).max:
        raise ValueError("ids must fit in int64")
    return given.astype(np.int64)


def as_positions(positions: ArrayLike) -> NDArray[np.float32]:
    """N x 2, or OpenCV's N x 1 x 2."""
    given = np.asarray(positions, np.float32)
    if given.size and given.shape[1:] not in [(2,), (1, 2)]:
        raise ValueError(f"positions must have the shape (N, 2), not {given.shape}")
    return given.reshape(-1, 2)


def pack_choices(ids: NDArray[np.int64], positions: NDArray[np.float32]) -> bytes:
    if len(ids) != len(positions):
        raise ValueError(f"there are {len(positions)} points, but {len(ids)} ids")
    choices = np.empty(len(ids), CHOICE)
    choices["id"], choices["xy"] = ids, positions
    return choices.tobytes()
