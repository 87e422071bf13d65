"""Scores the camera paths of `siftcu solve` and `siftcu track --path` against known poses, as a Markdown table.

The folders are as for sequence_quality.py. The solve gets no calibration, and the live poses get the folder's. Each
path is first laid on the truth by the best similarity.

    Posed      the share of the frames
    Position   the root-mean-square error, in percent of the diagonal of the box around the true path
    Rotation   the median error of the turn over half a second, in degrees
    Focal      the error of the focal length, in percent
"""

# The linter runs without NumPy and OpenCV.
# mypy: disable-error-code="import-not-found"

import argparse
import resource
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from sequence_quality import SECONDS_APART, degrees_between, rotation


def position_error(centres: Any, true_centres: Any) -> float:
    """By Umeyama's method."""
    ours, theirs = centres - centres.mean(axis=0), true_centres - true_centres.mean(axis=0)
    left, singular, right = np.linalg.svd(theirs.T @ ours)
    signs = np.array([1, 1, np.linalg.det(left @ right)])
    scale = singular @ signs / max(np.sum(ours**2), np.finfo(float).tiny)
    return float(np.sqrt(np.mean(np.sum((scale * ours @ (left * signs @ right).T - theirs) ** 2, axis=1))))


def score(path: Path, truth: Any) -> str:
    rows = np.loadtxt(path, ndmin=2)
    period = truth[-1, 0] / (len(truth) - 1)
    frames = np.rint(rows[:, 0] / period).astype(int)
    extent = np.linalg.norm(np.ptp(truth[:, 1:4], axis=0))
    position = position_error(rows[:, 1:4], truth[frames, 1:4]) / extent
    turns = {frame: rotation(row[4:]) for frame, row in zip(frames, rows, strict=True)}
    gap = int(np.ceil(SECONDS_APART / period))
    errors = [
        degrees_between(turns[f].T @ turns[f + gap], rotation(truth[f, 4:]).T @ rotation(truth[f + gap, 4:]))
        for f in turns
        if f + gap in turns
    ]
    return f"{len(rows) / len(truth):.2f} / {100 * position:.3f} / {np.median(errors):.3f}"


def focal_length(path: Path) -> float:
    storage = cv2.FileStorage(str(path), cv2.FILE_STORAGE_READ)
    return float(storage.getNode("camera_matrix").mat()[1, 1])


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(program: str, folder: Path, options: list[str], scratch: Path) -> str:
    clip, camera, truth = folder / "clip.mp4", folder / "camera.yaml", np.loadtxt(folder / "poses.txt")
    start, cpu_start = time.perf_counter(), cpu_seconds()
    subprocess.run([program, "solve", clip, "-o", scratch / "solved", "--quiet", *options], check=True)
    seconds, cpu = time.perf_counter() - start, cpu_seconds() - cpu_start
    live = scratch / "live.txt"
    subprocess.run([program, "track", clip, "--path", live, "--camera", camera, "--quiet", *options], check=True)
    focal = focal_length(scratch / "solved/camera.yaml") / focal_length(camera) - 1
    solved = score(scratch / "solved/path.txt", truth)
    return f"| {folder.name} | {solved} | {100 * focal:+.1f} | {seconds:.2f} | {cpu:.1f} | {score(live, truth)} |"


def main() -> None:
    epilog = "Any other options go to siftcu; write them as --name=value."
    parser = argparse.ArgumentParser(
        description=__doc__, epilog=epilog, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("siftcu")
    parser.add_argument("folders", nargs="+", type=Path)
    arguments, options = parser.parse_known_args()
    print("| Sequence | Solve: posed / position / rotation | Focal | Seconds | CPU seconds | Live |")
    print("|---|---|--:|--:|--:|---|")
    for folder in arguments.folders:
        with tempfile.TemporaryDirectory() as scratch:
            print(measure(arguments.siftcu, folder, options, Path(scratch)), flush=True)


if __name__ == "__main__":
    main()
