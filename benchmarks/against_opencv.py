"""Times siftcu's CPU back end beside OpenCV's SIFT and brute-force matcher, and prints a Markdown table.

Both sides get the same frames and threads, double the image (OpenCV always does), and keep the same number of features.
OpenCV's threshold is raised until it has few to spare, since it orients every keypoint before it keeps the best.
It matches one way, while siftcu also makes the mutual check.
"""

# The linter runs without NumPy and OpenCV.
# mypy: disable-error-code="import-not-found"

import argparse
import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable
from typing import Any

import cv2

FRAMES = 2
RUNS = 7


def read_frames(path: str) -> list[Any]:
    still = cv2.imread(path, cv2.IMREAD_GRAYSCALE) if cv2.haveImageReader(path) else None
    if still is not None:
        return [still] * FRAMES
    video = cv2.VideoCapture(path)
    frames = [video.read()[1] for _ in range(FRAMES)]
    if any(frame is None for frame in frames):
        raise SystemExit(f"OpenCV cannot read {FRAMES} frames from {path}")
    return [cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY) for frame in frames]


def median_ms(work: Callable[[int], object]) -> float:
    times = []
    for run in range(RUNS):
        start = time.perf_counter()
        work(run % FRAMES)
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def fastest_sift(frame: Any, count: int) -> Any:
    threshold = 0.16
    while threshold > 0.001 and len(cv2.SIFT_create(contrastThreshold=threshold).detect(frame)) < count:
        threshold *= 0.8
    return cv2.SIFT_create(count, contrastThreshold=threshold)


def time_opencv(frames: list[Any], count: int, threads: int) -> dict[str, float]:
    cv2.setNumThreads(threads)
    sift, matcher = fastest_sift(frames[0], count), cv2.BFMatcher(cv2.NORM_L2)
    descriptors = [sift.detectAndCompute(frame, None)[1] for frame in frames]
    if any(found is None for found in descriptors):
        raise SystemExit("OpenCV finds no features")
    return {
        "features": statistics.mean(len(found) for found in descriptors),
        "extract_ms": median_ms(lambda i: sift.detectAndCompute(frames[i], None)),
        "match_ms": median_ms(lambda i: matcher.knnMatch(descriptors[i], descriptors[i - 1], 2)),
    }


def time_siftcu(program: str, path: str, count: int, threads: int) -> Any:
    options = f"--json --backend cpu --upscale on --frames {FRAMES} --max-features {count} --threads {threads}"
    command = [program, "bench", *options.split(), "--", path]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the siftcu program")
    parser.add_argument("inputs", nargs="+", help="images or videos")
    parser.add_argument("--max-features", type=int, default=4000)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    arguments = parser.parse_args()

    print(f"OpenCV {cv2.__version__} / siftcu, with {arguments.threads} threads\n")
    print("| Size | Features | Extraction, ms | Speed-up | Matching, ms | Speed-up |\n|---|--:|--:|--:|--:|--:|")
    for path in arguments.inputs:
        frames = read_frames(path)
        ours = time_siftcu(arguments.program, path, arguments.max_features, arguments.threads)
        theirs = time_opencv(frames, round(ours["features"]), arguments.threads)
        cells = [f"{ours['width']}x{ours['height']}", f"{theirs['features']:.0f} / {ours['features']:.0f}"]
        for key in ("extract_ms", "match_ms"):
            cells += [f"{theirs[key]:.1f} / {ours[key]:.1f}", f"{theirs[key] / ours[key]:.1f}"]
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
