"""The trackers that the benchmarks compare. Each gives a table with the fields frame, track, x and y."""

# The linter runs without NumPy and OpenCV.
# mypy: disable-error-code="import-not-found"

import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np

ROW: Any = np.dtype([("frame", np.int64), ("track", np.int64), ("x", np.float64), ("y", np.float64)])
RATIO = 0.8
KLT_SPACING = 8
KLT_QUALITY = 0.01  # the weakest corner, as a share of the strongest
KLT_ROUND_TRIP_PIXELS = 1
BLANK_DEVIATION = 4  # grey levels: KLT would follow the noise of a blank frame


def read_tracks(path: Path) -> Any:
    """From a CSV or .npy file that has at least the four fields."""
    if path.suffix == ".npy":
        return np.load(path)[list(ROW.names)].astype(ROW)
    with path.open() as file:
        header = file.readline().strip().split(",")
        return np.loadtxt(file, ROW, delimiter=",", usecols=[header.index(name) for name in ROW.names], ndmin=1)


def positions(table: Any) -> Any:
    return np.stack([table["x"], table["y"]], axis=1)


def run_siftcu(program: str, video: Path, count: int, options: list[str]) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "tracks.npy"
        command = [program, "track", "--quiet", "--max-features", str(count), "--tracks", str(path), *options]
        subprocess.run([*command, "--", video], check=True)
        return read_tracks(path)


def grey_frames(video: Path) -> Iterator[Any]:
    capture = cv2.VideoCapture(str(video))
    if not capture.isOpened():
        raise SystemExit(f"OpenCV cannot read {video}")
    while (picture := capture.read()[1]) is not None:
        yield cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)


def tabulate(frames: Iterable[tuple[Any, Any]]) -> Any:
    """From each frame's track ids and positions."""
    parts = [np.rec.fromarrays([np.full(len(ids), i), ids, *points.T], ROW) for i, (ids, points) in enumerate(frames)]
    return np.concatenate(parts)


def chained_sift(video: Path, count: int) -> Iterator[tuple[Any, Any]]:
    """Each feature continues the track of its match in the last frame. Where several choose one, the nearest has it."""
    sift, matcher = cv2.SIFT_create(count), cv2.BFMatcher(cv2.NORM_L2)
    last_descriptors, last_ids, next_id = None, np.zeros(0, int), 0
    for picture in grey_frames(video):
        keypoints, descriptors = sift.detectAndCompute(picture, None)
        ids = next_id + np.arange(len(keypoints))
        next_id += len(ids)
        if len(ids) > 0 and len(last_ids) > 1:
            pairs = matcher.knnMatch(descriptors, last_descriptors, 2)
            distinct = [best for best, second in pairs if best.distance < RATIO * second.distance]
            owners = {match.trainIdx: match.queryIdx for match in sorted(distinct, key=lambda match: -match.distance)}
            ids[list(owners.values())] = last_ids[list(owners)]
        yield ids[:count], np.reshape([keypoint.pt for keypoint in keypoints[:count]], (-1, 2))
        last_descriptors, last_ids = descriptors, ids


def follow(before: Any, after: Any, points: Any) -> tuple[Any, Any]:
    """Where Lucas-Kanade takes the points, and which of them stay in the picture and come back when it is reversed."""
    there, found, _ = cv2.calcOpticalFlowPyrLK(before, after, points, None)
    back, found_back, _ = cv2.calcOpticalFlowPyrLK(after, before, there, None)
    returned = (found & found_back).ravel().astype(bool) & (np.hypot(*(back - points).T) < KLT_ROUND_TRIP_PIXELS)
    return there, returned & np.all((there >= 0) & (there < after.shape[::-1]), axis=1)


def new_corners(picture: Any, points: Any, count: int, quality: float) -> Any:
    free = np.full_like(picture, 255)
    for x, y in points.astype(int).tolist():
        cv2.circle(free, (x, y), KLT_SPACING, 0, cv2.FILLED)
    corners = cv2.goodFeaturesToTrack(picture, count, quality, KLT_SPACING, mask=free) if count > 0 else None
    return points[:0] if corners is None else corners[:, 0]


def klt(video: Path, count: int, quality: float = KLT_QUALITY) -> Iterator[tuple[Any, Any]]:
    """Pyramidal Lucas-Kanade, refilled with corners in every frame."""
    last_picture, points, ids, next_id = None, np.zeros((0, 2), np.float32), np.zeros(0, int), 0
    for picture in grey_frames(video):
        if picture.std() < BLANK_DEVIATION:
            points, ids = points[:0], ids[:0]
        else:
            if len(ids) > 0:
                points, kept = follow(last_picture, picture, points)
                points, ids = points[kept], ids[kept]
            corners = new_corners(picture, points, count - len(ids), quality)
            points, ids = np.concatenate([points, corners]), np.concatenate([ids, next_id + np.arange(len(corners))])
            next_id += len(corners)
        yield ids, points
        last_picture = picture


def run_tracker(name: str, video: Path, count: int, options: list[str]) -> Any:
    """`name` is sift or klt for OpenCV's, a .csv or .npy file of finished tracks, or else the siftcu program."""
    baselines: dict[str, Any] = {"sift": chained_sift, "klt": klt}
    if name in baselines:
        return tabulate(baselines[name](video, count))
    if name.endswith((".csv", ".npy")):
        return read_tracks(Path(name))
    return run_siftcu(name, video, count, options)


TRACKER_HELP = "the siftcu program, a .csv or .npy file of tracks, or one of OpenCV's: sift (chained matches) or klt"
