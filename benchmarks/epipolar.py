"""Scores trackers on real footage of a rigid scene, which needs no truth, and prints a Markdown table.

For every pair of frames 30 apart, a fundamental matrix is fitted robustly to the tracks that have a point in both. A
track's error is the mean distance of its two points from their epipolar lines. The table gives the mean number of such
tracks, and percentiles of the errors of them all, outliers included.
"""

# The linter runs without NumPy and OpenCV.
# mypy: disable-error-code="import-not-found"

import argparse
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from trackers import TRACKER_HELP, positions, run_tracker

FRAMES_APART = 30
LEAST_TRACKS = 16
INLIER_PIXELS = 1


def spanning_tracks(earlier: Any, later: Any) -> tuple[Any, Any]:
    _, starts, ends = np.intersect1d(earlier["track"], later["track"], return_indices=True)
    return positions(earlier[starts]), positions(later[ends])


def epipolar_errors(starts: Any, ends: Any) -> Any:
    """All infinite if no matrix fits."""
    matrix = None
    if len(starts) >= LEAST_TRACKS:
        matrix = cv2.findFundamentalMat(starts, ends, cv2.USAC_ACCURATE, INLIER_PIXELS, 0.9999, 10000)[0]
    if matrix is None:
        return np.full(len(starts), np.inf)
    starts, ends = (np.column_stack([points, np.ones(len(points))]) for points in (starts, ends))
    lines, lines_back = starts @ matrix.T, ends @ matrix
    residuals = np.abs(np.sum(ends * lines, axis=1))
    return residuals * (1 / np.hypot(*lines[:, :2].T) + 1 / np.hypot(*lines_back[:, :2].T)) / 2


def score(table: Any) -> list[str]:
    table = table[np.argsort(table["frame"], kind="stable")]
    frames = np.split(table, np.cumsum(np.bincount(table["frame"]))[:-1])
    pairs = [epipolar_errors(*spanning_tracks(*pair)) for pair in zip(frames, frames[FRAMES_APART:], strict=False)]
    if not any(len(pair) for pair in pairs):
        raise SystemExit(f"no track spans {FRAMES_APART} frames")
    errors = np.concatenate(pairs)
    return [
        f"{len(table) / len(frames):.0f}",
        f"{len(errors) / len(pairs):.0f}",
        *(f"{error:.3f}" for error in np.percentile(errors, [50, 95], method="nearest")),
    ]


def main() -> None:
    epilog = "Any other options go to `siftcu track`; write them as --name=value."
    parser = argparse.ArgumentParser(description=__doc__, epilog=epilog)
    parser.add_argument("tracker", help=TRACKER_HELP)
    parser.add_argument("videos", nargs="+", type=Path)
    parser.add_argument("--max-features", type=int, default=4000)
    arguments, options = parser.parse_known_args()

    print("| Video | Points a frame | Spanning tracks | Median error, px | 95th percentile |\n|---|--:|--:|--:|--:|")
    for video in arguments.videos:
        table = run_tracker(arguments.tracker, video, arguments.max_features, options)
        print("|", " | ".join([video.name, *score(table)]), "|", flush=True)


if __name__ == "__main__":
    main()
