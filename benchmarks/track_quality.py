"""Scores trackers on clips from motion_clip.py, at 2000 points a frame, and prints a Markdown table.

    Links       right links a frame. A link joins two consecutive points of a track, and is right if the second lies
                within 3 px of where the first truly went
    On card     those of them on the moving card
    Wrong       the share of links that are not right
    Length      points in the track that holds the average point, where a wrong link ends a track
    Drift       median and 95th percentile distance from where a track's first point truly is, 30 or more frames later
    Recovered   right links across the black frames

Of the points on one pixel of a frame, only the oldest track's counts.
"""

# The linter runs without NumPy and OpenCV.
# mypy: disable-error-code="import-not-found"

import argparse
from pathlib import Path
from typing import Any

import numpy as np
from motion_clip import BLACK_FRAMES, CARD_SIZE, FRAMES, SIZE
from trackers import TRACKER_HELP, positions, run_tracker

POINTS = 2000
RIGHT_PIXELS = 3
DRIFT_FRAMES = 30


def transform(homographies: Any, points: Any) -> Any:
    """Each point by its own homography."""
    mapped = np.einsum("nij,nj->ni", homographies, np.column_stack([points, np.ones(len(points))]))
    return mapped[:, :2] / mapped[:, 2:]


def counted_points(table: Any) -> Any:
    """By track, then frame."""
    if len(table) == 0 or np.bincount(table["frame"]).max() > POINTS:
        raise SystemExit(f"there must be some points, and at most {POINTS} in a frame")
    if np.isin(table["frame"], BLACK_FRAMES).any() or np.any((positions(table) < -0.5) | (positions(table) > SIZE)):
        raise SystemExit("a point lies in a black frame or outside the picture, where it cannot have been measured")
    table = table[np.lexsort((table["frame"], table["track"]))]
    pixels = np.column_stack([table["frame"], positions(table).round()])
    return table[np.sort(np.unique(pixels, axis=0, return_index=True)[1])]


def score(table: Any, poses: Any) -> list[str]:
    frames, tracks, points = table["frame"], table["track"], positions(table)
    inverses = np.linalg.inv(poses)
    on_card = transform(inverses[frames, 1], points)
    layers = np.all((on_card >= 0) & (on_card < CARD_SIZE), axis=1).astype(int)
    on_layer = transform(inverses[frames, layers], points)

    def errors(earlier: Any, later: Any) -> Any:
        return np.hypot(*(transform(poses[frames[later], layers[earlier]], on_layer[earlier]) - points[later]).T)

    links = np.flatnonzero(np.diff(tracks) == 0) + 1  # a link goes by the row of its second point
    right = links[(errors(links - 1, links) < RIGHT_PIXELS) & (frames[links] > frames[links - 1])]
    lengths = np.bincount(np.cumsum(~np.isin(np.arange(len(table)), right)))
    firsts = np.searchsorted(tracks, tracks)
    old = np.flatnonzero(frames - frames[firsts] >= DRIFT_FRAMES)
    drift = np.percentile(errors(firsts[old], old), [50, 95]) if len(old) else [np.nan, np.nan]
    return [
        f"{len(right) / FRAMES:.0f}",
        f"{layers[right].sum() / FRAMES:.0f}",
        f"{1 - len(right) / max(len(links), 1):.2%}",
        f"{np.sum(lengths**2) / len(table):.1f}",
        f"{drift[0]:.2f} / {drift[1]:.2f}",
        f"{np.sum((frames[right - 1] < BLACK_FRAMES[0]) & (frames[right] > BLACK_FRAMES[-1]))}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="Any other options go to `siftcu track`; write them as --name=value.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("tracker", help=TRACKER_HELP)
    parser.add_argument("clips", nargs="+", type=Path, help="folders from motion_clip.py")
    arguments, options = parser.parse_known_args()

    print("| Clip | Links | On card | Wrong | Length | Drift, px | Recovered |\n|---|--:|--:|--:|--:|--:|--:|")
    for clip in arguments.clips:
        table = counted_points(run_tracker(arguments.tracker, clip / "clip.mp4", POINTS, options))
        print("|", " | ".join([clip.name, *score(table, np.load(clip / "truth.npz")["poses"])]), "|", flush=True)


if __name__ == "__main__":
    main()
