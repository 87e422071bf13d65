"""Matching and verifying many pairs of views."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from threading import Lock
from typing import Any, TypedDict, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _binding
from ._arrays import lend
from ._objects import Context, handle_of
from ._results import Features, Fit, make_fit

BATCH = 128  # pairs to a call, between which Ctrl-C is heard


class GalleryOptions(TypedDict, total=False):
    ratio: float
    threshold: float


@dataclass(slots=True, eq=False)
class MatchedPair:
    """The mutual matches of two views, without those on a watermark."""

    queries: NDArray[np.int32]
    """Each one's feature in the first view."""
    candidates: NDArray[np.int32]
    """And in the second."""
    inliers: NDArray[np.bool_]
    fit: Fit | None
    """None unless it explains a quarter of the matches."""


def make_pair(raw: "_binding.RawPair") -> MatchedPair:
    fit, queries, candidates, inliers = raw
    indices = np.frombuffer(queries, np.int32), np.frombuffer(candidates, np.int32)
    return MatchedPair(*indices, np.frombuffer(inliers, np.bool_), make_fit(fit))


class Gallery:
    """Keeps the features of many views on the device, and matches and verifies lists of their pairs."""

    def __init__(self, context: Context | None = None, **options: Unpack[GalleryOptions]) -> None:
        self._handle = _binding.gallery(handle_of(context), **options)
        self._count = 0
        self._lock = Lock()

    def __len__(self) -> int:
        return self._count

    def add(
        self, features: Features[Any], size: tuple[int, int], *, replacing: int | None = None, stream: int | None = None
    ) -> int:
        """Copies the features of a picture of that width and height, and gives the view's number."""
        arrays = lend(features.keypoints, stream), lend(features.descriptors, stream)
        with self._lock:
            view = self._count if replacing is None else replacing
            _binding.set_view(self._handle, view, *arrays, size, stream)
            self._count = max(self._count, view + 1)
        return view

    def match(self, pairs: Iterable[tuple[int, int]], *, max_features: int = 0) -> list[MatchedPair]:
        """Takes the numbers of two views for each pair. With `max_features`, only so many of their best are matched."""
        rows = [array("i", (first, second, max_features)) for first, second in pairs]
        with self._lock:
            batches = (b"".join(rows[start : start + BATCH]) for start in range(0, len(rows), BATCH))
            return [make_pair(raw) for batch in batches for raw in _binding.match_pairs(self._handle, batch)]
