"""Clips of the three-dimensional scene, and readers of what `solve` writes that share nothing with the program."""

import functools
import json
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

import numpy as np
from harness import run
from pictures import sample
from scene3d import Lens, Scene, orbit, tripod
from scenes import write_frames

LENS = Lens(320, 180, 270)
FRAMES = 20
SCENE_FILES = {"path.txt", "camera.yaml", "points.ply", "scene.usda", "blender.py"}
ORBIT = Scene(lambda time: orbit(3 * time), seed=1, lens=LENS, shutter=0.1)
TRIPOD = Scene(lambda time: tripod(2 * time), seed=2, lens=LENS, shutter=0.1)

# The scene's lens in other models. Small tangential terms put theirs to the test, and cost a fraction of a pixel.
MODELS = {
    "plumb_bob": [LENS.k1, LENS.k2, 0.002, -0.001, 0.001],
    "rational_polynomial": [0.08, 0.006, 0, 0, 0.006, 0.2, 0, 0],
    "equidistant": [0.2133, 0.0433, 0.01, 0.001],
}


@functools.cache
def film(scene, count=FRAMES):
    return scene.film(count)


def zoomed(frames, rate=0.02):
    y, x = np.indices(frames[0].shape, np.float32) - LENS.centre[::-1, None, None]
    scales = (np.exp(-rate * number) for number in range(len(frames)))
    return [
        np.round(sample(frame.astype(np.float32), scale * x + LENS.centre[0], scale * y + LENS.centre[1])).astype("u1")
        for frame, scale in zip(frames, scales, strict=True)
    ]


def calibration(terms=(LENS.k1, LENS.k2, 0, 0, 0), model="plumb_bob", size=None, focal=None, centre=None):
    """As ROS writes it."""
    width, height = size or (LENS.width, LENS.height)
    (fx, fy), (cx, cy) = focal or (LENS.focal, LENS.focal), centre or LENS.centre
    return (
        f"image_width: {width}\nimage_height: {height}\ncamera_name: hall\n"
        f"camera_matrix:\n  rows: 3\n  cols: 3\n  data: [{fx}, 0, {cx}, 0, {fy}, {cy}, 0, 0, 1]\n"
        f"distortion_model: {model}\n"
        f"distortion_coefficients:\n  rows: 1\n  cols: {len(terms)}\n  data: {list(terms)}\n"
    )


def write_calibration(*arguments, **keywords):
    Path("lens.yaml").write_text(calibration(*arguments, **keywords))
    return "lens.yaml"


def solve_with(kind, *arguments):
    """Into solved/. A model's picture is cropped, so that its principal point is off the middle."""
    frames = zoomed(film(TRIPOD)) if kind == "zoom" else film(ORBIT)
    if kind in MODELS:
        frames = [frame[10:, :300] for frame in frames]
        centre = LENS.centre[0], LENS.centre[1] - 10
        arguments += "--camera", write_calibration(MODELS[kind], kind, (300, 170), (270, 270.5), centre)
    run("solve", write_frames(frames), "-o", "solved", *arguments)
    return Solution.read("solved")


def rotation_of(x, y, z, w):
    cross = np.cross(np.eye(3), [x, y, z])
    return np.eye(3) + 2 * w * cross + 2 * cross @ cross


class Poses(NamedTuple):
    times: np.ndarray
    centres: np.ndarray
    rotations: np.ndarray

    @classmethod
    def parse(cls, text):
        rows = np.array([line.split(" ") for line in text.splitlines() if not line.startswith("#")], float)
        assert rows.shape[1] == 8 and np.allclose(np.linalg.norm(rows[:, 4:], axis=1), 1)
        return cls(rows[:, 0], rows[:, 1:4], np.array([rotation_of(*row) for row in rows[:, 4:]]))

    def errors(self, scene, first=0):
        """The largest: as a share of the path's extent, and in degrees. The first pose ties the worlds together."""
        rotations, centres = scene.pose(np.round(25 * self.times) - first)
        to_truth = rotations[0] @ self.rotations[0].T
        found, true = (self.centres - self.centres[0]) @ to_truth.T, centres - centres[0]
        scale = np.sum(found * true) / max(np.sum(found * found), 1e-12)
        cosines = (np.einsum("nij,nij->n", to_truth @ self.rotations, rotations) - 1) / 2
        extent = max(np.linalg.norm(true, axis=1).max(), 1e-12)
        return np.linalg.norm(scale * found - true, axis=1).max() / extent, np.degrees(np.arccos(min(cosines.min(), 1)))


def read_camera(name):
    text = Path(name).read_text()
    fields = dict(re.findall(r"^(\w+): (\S+)$", text, re.M))
    matrices = re.findall(r"^(\w+): !!opencv-matrix.*?(\[.*?\])", text, re.M | re.S)
    return fields | {name: np.array(json.loads(data)) for name, data in matrices}


def read_ply(name):
    header, _, body = Path(name).read_bytes().partition(b"end_header\n")
    points = np.frombuffer(body, [("xyz", "<f4", 3), ("rgb", "u1", 3)])
    assert f"element vertex {len(points)}\n".encode() in header
    return points


def distort(rays, terms, is_fisheye):
    """By OpenCV's formulas."""
    x, y = (rays[:, :2] / rays[:, 2:]).T
    squares = x * x + y * y
    if is_fisheye:
        angles = np.arctan(np.sqrt(squares))
        return np.stack([x, y], 1) * (angles * np.polyval([*terms[::-1], 1], angles**2) / np.sqrt(squares))[:, None]
    k1, k2, p1, p2, k3, k4, k5, k6 = [*terms, 0, 0, 0, 0][:8]
    gain = np.polyval([k3, k2, k1, 1], squares) / np.polyval([k6, k5, k4, 1], squares)
    across, down = 2 * p1 * x * y + p2 * (squares + 2 * x * x), 2 * p2 * x * y + p1 * (squares + 2 * y * y)
    return np.stack([gain * x + across, gain * y + down], 1)


class Solution(NamedTuple):
    poses: Poses
    camera: dict
    points: np.ndarray

    @classmethod
    def read(cls, folder):
        poses = Poses.parse(Path(folder, "path.txt").read_text())
        return cls(poses, read_camera(Path(folder, "camera.yaml")), read_ply(Path(folder, "points.ply")))

    @property
    def size(self):
        return int(self.camera["image_width"]), int(self.camera["image_height"])

    def project(self, row, xyz, distorted=True):
        rays = (xyz - self.poses.centres[row]) @ self.poses.rotations[row]
        fx, _, cx, _, fy, cy, *_ = self.camera["camera_matrix"]
        zoom = self.camera["zoom"][row] if "zoom" in self.camera else 1
        terms, is_fisheye = self.camera["distortion_coefficients"], self.camera["distortion_model"] == "equidistant"
        plane = distort(rays, terms, is_fisheye) if distorted else rays[:, :2] / rays[:, 2:]
        return plane * (fx, fy) * zoom + (cx, cy)

    def probes(self, row):
        """Points all over a frame's view, which a tripod shot has too."""
        x, y = np.meshgrid([-0.4, 0.03, 0.35], [-0.2, 0.02, 0.22])
        return (
            5 * np.stack([x.ravel(), y.ravel(), np.ones(9)], 1) @ self.poses.rotations[row].T + self.poses.centres[row]
        )


def colmap(command, **options):
    words = [word for name, value in options.items() for word in (f"--{name}", str(value))]
    return subprocess.run(["colmap", command, *words], check=True, capture_output=True, text=True).stdout
