"""Times siftcu's CPU back end beside OpenCV, with the same inputs and threads, and prints Markdown tables.

features: both sides double the image (OpenCV always does), and keep the same number of features. OpenCV's threshold is
raised until it has few to spare, since it orients every keypoint before it keeps the best. It matches one way, while
siftcu also makes the mutual check.

tracking: OpenCV follows its points both ways by KLT, refills them with corners, and fits a homography by USAC.

fitting: made-up pairs, with the same threshold on both sides and USAC's other settings at their defaults. Each side's
share of the right pairs is given, since it is quick to give up.

The last two need siftcu's Python package.
"""

# The linter runs without NumPy and OpenCV.
# mypy: disable-error-code="import-not-found"

import argparse
import itertools
import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from trackers import KLT_QUALITY, follow, grey_frames, new_corners

FRAMES = 2
RUNS = 7
TRACKED_FRAMES = 60
PAIRS = 1000
RIGHT_SHARES = (0.9, 0.7, 0.5, 0.25)
PAIR_SETS = 9
NOISE_PIXELS = 0.5
THRESHOLD_PIXELS = 3.0
PICTURE = (1280, 720)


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


def time_opencv(frames: list[Any], count: int) -> dict[str, float]:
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


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def compare(theirs: float, ours: float, digits: int = 1) -> list[str]:
    return [f"{theirs:.{digits}f} / {ours:.{digits}f}", f"{theirs / ours:.{digits}f}"]


def compare_features(arguments: argparse.Namespace) -> None:
    print("| Size | Features | Extraction, ms | Speed-up | Matching, ms | Speed-up |\n|---|--:|--:|--:|--:|--:|")
    for path in arguments.inputs:
        frames = read_frames(path)
        ours = time_siftcu(arguments.program, path, arguments.max_features, arguments.threads)
        theirs = time_opencv(frames, round(ours["features"]))
        cells = [f"{ours['width']}x{ours['height']}", f"{theirs['features']:.0f} / {ours['features']:.0f}"]
        for key in ("extract_ms", "match_ms"):
            cells += compare(theirs[key], ours[key])
        print_row(*cells)


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return 1000 * (time.perf_counter() - start), result


def klt_step(before: Any, after: Any, points: Any, count: int) -> Any:
    if len(points) > 0:
        there, kept = follow(before, after, points)
        if kept.sum() >= 4:
            cv2.findHomography(points[kept], there[kept], cv2.USAC_DEFAULT, THRESHOLD_PIXELS)
        points = there[kept]
    return np.concatenate([points, new_corners(after, points, count - len(points), KLT_QUALITY)])


def compare_tracking(arguments: argparse.Namespace) -> None:
    """The two take turns at each frame, so that other work on the machine slows both alike."""
    import siftcu

    print("| Size | Points | Tracking, ms | Speed-up |\n|---|--:|--:|--:|")
    context, count = siftcu.Context("cpu", threads=arguments.threads), arguments.max_features
    for path in arguments.inputs:
        frames = list(itertools.islice(grey_frames(Path(path)), TRACKED_FRAMES))
        if len(frames) < 2:
            continue
        tracker = siftcu.Tracker(context, max_features=count, upscale=arguments.upscale)
        tracker.track(frames[0])
        points = klt_step(None, frames[0], np.zeros((0, 2), np.float32), count)
        rows = []
        for before, after in itertools.pairwise(frames):
            their_ms, points = timed(partial(klt_step, before, after, points, count))
            our_ms, tracked = timed(partial(tracker.track, after))
            rows.append((their_ms, our_ms, len(points), len(tracked.track)))
        their_ms, our_ms, their_points, our_points = np.median(rows, axis=0)
        height, width = frames[0].shape
        print_row(f"{width}x{height}", f"{their_points:.0f} / {our_points:.0f}", *compare(their_ms, our_ms))


def make_pairs(model: str, right: int, seed: int) -> tuple[Any, Any]:
    """Two views of a plane, or of points at many depths. The first `right` pairs are right."""
    rng = np.random.default_rng(seed)
    first, centre, focal_length = rng.uniform(0, PICTURE, (PAIRS, 2)), np.divide(PICTURE, 2), PICTURE[0]
    depths = rng.uniform(4, 12, (PAIRS, 1)) if model == "fundamental" else 8
    points = np.hstack([(first - centre) / focal_length, np.ones((PAIRS, 1))]) * depths
    moved = points @ cv2.Rodrigues(rng.normal(0, 0.05, 3))[0].T + (0.8, 0.1, 0.3)
    second = moved[:, :2] / moved[:, 2:] * focal_length + centre + rng.normal(0, NOISE_PIXELS, (PAIRS, 2))
    second[right:] = rng.uniform(0, PICTURE, (PAIRS - right, 2))
    return first.astype(np.float32), second.astype(np.float32)


def compare_fitting(arguments: argparse.Namespace) -> None:
    import siftcu

    print("| Model | Right pairs | Found | Fitting, ms | Speed-up |\n|---|--:|--:|--:|--:|")
    fitter = siftcu.Fitter(siftcu.Context("cpu", threads=arguments.threads))
    usac = {"homography": cv2.findHomography, "fundamental": cv2.findFundamentalMat}
    for model, share in itertools.product(usac, RIGHT_SHARES):
        right, rows = round(share * PAIRS), []
        for seed in range(PAIR_SETS):
            first, second = make_pairs(model, right, seed)
            order = np.random.default_rng(seed).permutation(PAIRS)
            first, second, is_right = first[order], second[order], order < right
            their_ms, (_, theirs) = timed(partial(usac[model], first, second, cv2.USAC_DEFAULT, THRESHOLD_PIXELS))
            our_ms, (_, ours) = timed(partial(fitter.fit, first, second, model=model, threshold=THRESHOLD_PIXELS))
            rows.append((their_ms, our_ms, 0 if theirs is None else theirs[is_right].mean(), ours[is_right].mean()))
        their_ms, our_ms, their_share, our_share = np.median(rows, axis=0)
        found = f"{their_share:.0%} / {our_share:.0%}"
        print_row(model.capitalize(), f"{share:.0%}", found, *compare(their_ms, our_ms, 2))


def main() -> None:
    tables = {"features": compare_features, "tracking": compare_tracking, "fitting": compare_fitting}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", help="the siftcu program")
    parser.add_argument("inputs", nargs="+", help="images or videos")
    parser.add_argument("--max-features", type=int, default=4000)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--upscale", choices=["auto", "on", "off"], default="auto", help="for tracking")
    parser.add_argument("--only", choices=tables, action="append", help="a table to print; all by default")
    arguments = parser.parse_args()

    cv2.setNumThreads(arguments.threads)
    print(f"OpenCV {cv2.__version__} / siftcu, with {arguments.threads} threads")
    for name in arguments.only or tables:
        print()
        tables[name](arguments)


if __name__ == "__main__":
    main()
