"""Scores siftcu's features on sequences with known homographies, laid out as the Oxford affine set is.

The data folder has a folder for each sequence, with img1.png to img6.png and H1to2p to H1to6p. The first image is
matched to each of the others at ratio 0.8, and where several features choose one, the nearest has it. A match is
correct within 3 px. Precision is a mean over pairs. A pair is solved if the homography that RANSAC fits to its matches
puts the corners within 5 px of the truth on average. Prints a Markdown table.
"""

# The linter runs without NumPy and OpenCV.
# mypy: disable-error-code="import-not-found"

import argparse
import subprocess
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

RATIO = 0.8
CORRECT_PIXELS = 3
SOLVED_PIXELS = 5
SETTINGS = {
    "2000 features, upscaled": ["--max-features", "2000", "--upscale", "on"],
    "1000 features, not upscaled": ["--max-features", "1000", "--upscale", "off"],
}


class Features(NamedTuple):
    positions: Any
    descriptors: Any


class PairScore(NamedTuple):
    correct: int
    precision: float
    solved: bool


def extract(command: list[str], image: Path) -> Features:
    with tempfile.TemporaryDirectory() as folder:
        key_file = Path(folder) / "features.key"
        subprocess.run([*command, "-o", key_file, "--", image], check=True, stdout=subprocess.DEVNULL)
        table = np.array(key_file.read_text().split()[2:], np.float32).reshape(-1, 4 + 128)
    return Features(table[:, 1::-1], table[:, 4:])  # Lowe's format has the row first


def matched_positions(first: Features, other: Features) -> tuple[Any, Any]:
    pairs = cv2.BFMatcher(cv2.NORM_L2).knnMatch(first.descriptors, other.descriptors, 2)
    distinct = [pair[0] for pair in pairs if len(pair) == 2 and pair[0].distance < RATIO * pair[1].distance]
    owners: dict[int, int] = {}
    for match in sorted(distinct, key=lambda match: match.distance):
        owners.setdefault(match.trainIdx, match.queryIdx)
    targets = sorted(owners)
    return first.positions[[owners[target] for target in targets]], other.positions[targets]


def transform(homography: Any, points: Any) -> Any:
    x, y, w = homography @ np.vstack([points.T, np.ones(len(points))])
    return np.stack([x / w, y / w], axis=1)


def score_pair(first: Features, other: Features, truth: Any, corners: Any) -> PairScore:
    starts, ends = matched_positions(first, other)
    correct = int(np.sum(np.hypot(*(transform(truth, starts) - ends).T) < CORRECT_PIXELS))
    fit = None
    if len(starts) >= 4:
        fit = cv2.findHomography(starts, ends, cv2.RANSAC, CORRECT_PIXELS, maxIters=20000, confidence=0.9999)[0]
    error = np.inf if fit is None else np.hypot(*(transform(fit, corners) - transform(truth, corners)).T).mean()
    return PairScore(correct, correct / max(len(starts), 1), bool(error < SOLVED_PIXELS))


def score_sequence(command: list[str], folder: Path) -> list[PairScore]:
    first = extract(command, folder / "img1.png")
    height, width = cv2.imread(str(folder / "img1.png")).shape[:2]
    corners = np.array([(x, y) for x in (0, width) for y in (0, height)])
    return [
        score_pair(first, extract(command, folder / f"img{i}.png"), np.loadtxt(folder / f"H1to{i}p"), corners)
        for i in range(2, 7)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Any other options go to `siftcu extract`.")
    parser.add_argument("program", help="the siftcu program")
    parser.add_argument("data", type=Path, help="the folder of sequences")
    arguments, options = parser.parse_known_args()
    sequences = sorted(image.parent for image in arguments.data.glob("*/img1.png"))
    if not sequences:
        parser.error(f"{arguments.data} has no sequences")

    print("| Setting | Correct matches | Precision | Pairs solved |\n|---|--:|--:|--:|")
    for name, setting in SETTINGS.items():
        command = [arguments.program, "extract", "--quiet", *setting, *options]
        scores = [score for folder in sequences for score in score_sequence(command, folder)]
        correct, precision, solved = np.sum(scores, axis=0)
        print(f"| {name} | {correct:.0f} | {precision / len(scores):.3f} | {solved:.0f} of {len(scores)} |", flush=True)


if __name__ == "__main__":
    main()
