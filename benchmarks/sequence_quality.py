"""Scores a tracker on real footage with known poses, at 1000 points a frame, and prints a Markdown table.

Each folder holds clip.mp4, OpenCV's calibration in camera.yaml, and a pose for each frame in poses.txt, in TUM's
format. For every third pair of frames half a second apart, an essential matrix is fitted robustly to their common
tracks.

    Solved   the share of pairs whose matrix gives the true rotation to 2 degrees
    Right    tracks of a pair within 1 px of its epipolar geometry, on average; an unsolved pair has none
    Wrong    the share of the solved pairs' tracks that lie more than 3 px from it

Of the points on one pixel of a frame, only the oldest track's counts.
"""

# The linter runs without NumPy and OpenCV.
# mypy: disable-error-code="import-not-found"

import argparse
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from trackers import TRACKER_HELP, klt, positions, run_tracker, tabulate

POINTS = 1000
SECONDS_APART = 0.499  # so that rounded timestamps do not add a frame to half a second
PAIR_STEP = 3
LEAST_TRACKS = 15
SOLVED_DEGREES = 2
RIGHT_PIXELS, WRONG_PIXELS = 1, 3
KLT_QUALITY = 0.003  # low enough for KLT to fill its budget indoors
UNDISTORTION_ROUNDS = 30  # OpenCV's five are too few for a wide lens
CSV_DECIMALS = 3  # the robust fit feels the last digit, and a CSV file should score as its .npy does


def rotation(quaternion: Any) -> Any:
    """From x, y, z and w."""
    x, y, z, w = quaternion / np.linalg.norm(quaternion)
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + 2 * w * cross + 2 * cross @ cross


def degrees_between(a: Any, b: Any) -> float:
    return float(np.degrees(np.linalg.norm(cv2.Rodrigues(a @ b.T)[0])))


def sampson_errors(starts: Any, ends: Any, true_turn: Any, focal: float) -> Any:
    """In pixels, for undistorted points at a focal length of 1. None if the pair is not solved."""
    if len(starts) < LEAST_TRACKS:
        return None
    essential, _ = cv2.findEssentialMat(starts, ends, np.eye(3), cv2.USAC_ACCURATE, 0.9999, RIGHT_PIXELS / focal)
    if essential is None:
        return None
    essential = essential[:3]
    if min(degrees_between(turn, true_turn) for turn in cv2.decomposeEssentialMat(essential)[:2]) > SOLVED_DEGREES:
        return None
    starts, ends = (np.column_stack([points, np.ones(len(points))]) for points in (starts, ends))
    lines, lines_back = starts @ essential.T, ends @ essential
    gradients = np.sqrt(np.sum(lines[:, :2] ** 2 + lines_back[:, :2] ** 2, axis=1))
    return focal * np.abs(np.sum(ends * lines, axis=1)) / gradients


def score(folder: Path, table: Any) -> tuple[float, float, float]:
    """Right, wrong and solved."""
    if np.bincount(table["frame"]).max() > POINTS:
        raise SystemExit(f"a frame has more than {POINTS} points")
    table["x"], table["y"] = positions(table).round(CSV_DECIMALS).T
    pixels = np.column_stack([table["frame"], positions(table).round()])
    table = table[np.sort(np.unique(pixels, axis=0, return_index=True)[1])]

    camera = cv2.FileStorage(str(folder / "camera.yaml"), cv2.FILE_STORAGE_READ)
    matrix, distortion = (camera.getNode(name).mat() for name in ("camera_matrix", "distortion_coefficients"))
    rounds = cv2.TERM_CRITERIA_COUNT, UNDISTORTION_ROUNDS, 0
    points = cv2.undistortPointsIter(positions(table)[:, None], matrix, distortion, None, None, rounds)[:, 0]

    poses = np.loadtxt(folder / "poses.txt")
    gap = int(np.ceil(SECONDS_APART / (poses[1, 0] - poses[0, 0])))
    pairs = []
    for start in range(0, len(poses) - gap, PAIR_STEP):
        first, second = table["frame"] == start, table["frame"] == start + gap
        _, i, j = np.intersect1d(table["track"][first], table["track"][second], return_indices=True)
        true_turn = rotation(poses[start + gap, 4:]).T @ rotation(poses[start, 4:])
        pairs.append(sampson_errors(points[first][i], points[second][j], true_turn, matrix[0, 0]))
    solved = [errors for errors in pairs if errors is not None]
    errors = np.concatenate(solved or [[np.inf]])
    return round(np.sum(errors < RIGHT_PIXELS) / len(pairs)), np.mean(errors > WRONG_PIXELS), len(solved) / len(pairs)


def print_row(name: str, right: float, wrong: float, solved: float) -> None:
    print(f"| {name} | {right:.0f} | {wrong:.2%} | {solved:.3f} |", flush=True)


def main() -> None:
    epilog = "Any other options go to `siftcu track`; write them as --name=value."
    parser = argparse.ArgumentParser(
        description=__doc__, epilog=epilog, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("tracker", help=TRACKER_HELP)
    parser.add_argument("folders", nargs="+", type=Path)
    arguments, options = parser.parse_known_args()
    for path in (folder / name for folder in arguments.folders for name in ("clip.mp4", "camera.yaml", "poses.txt")):
        if not path.is_file():
            parser.error(f"{path} is missing")

    print("| Sequence | Right | Wrong | Solved |\n|---|--:|--:|--:|")
    scores = []
    for folder in arguments.folders:
        if arguments.tracker == "klt":
            table = tabulate(klt(folder / "clip.mp4", POINTS, KLT_QUALITY))
        else:
            table = run_tracker(arguments.tracker, folder / "clip.mp4", POINTS, options)
        scores.append(score(folder, table))
        print_row(folder.name, *scores[-1])
    right, wrong, solved = np.transpose(scores)
    print_row("Sum, mean, mean", right.sum(), wrong.mean(), solved.mean())


if __name__ == "__main__":
    main()
