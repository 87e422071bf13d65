"""For the tests of siftcu colmap: a scene with real depth whose cameras are known, and reading the results."""

import functools
import os
import sqlite3
import subprocess
from pathlib import Path

import numpy as np
from harness import run, texture, write_png
from scenes import write_frames

WIDTH, HEIGHT, FOCAL = 320, 240, 300.0
# Upright boards, from far to near: depth, half width, half height, x of the centre, and texture pixels in a unit.
BOARDS = [(9, 14, 7, 0, 36), (6, 1.2, 1.5, -1.6, 50), (5, 0.9, 1.1, 1.3, 60), (4, 0.5, 0.5, 0, 75)]
PAINTS = [texture(1024, 512, seed).astype(float) for seed in range(len(BOARDS))]
QUICK = ("--quiet", "--max-features", 600)


def centre_at(x):
    return np.array([x, 0.3 * np.sin(2 * x), 0.2 * x * x])


@functools.cache
def render(x, focal=FOCAL, principal_x=WIDTH / 2, pan=0, bend=0, boards=4):
    """From centre_at(x), turned towards the boards."""
    centre, yaw = centre_at(x), pan - x / 6
    u, v = np.meshgrid((np.arange(WIDTH) + 0.5 - principal_x) / focal, (np.arange(HEIGHT) + 0.5 - HEIGHT / 2) / focal)
    u, v = (side * (1 + bend * (u * u + v * v) ** 2) for side in (u, v))
    across, ahead = u * np.cos(yaw) + np.sin(yaw), np.cos(yaw) - u * np.sin(yaw)
    picture = np.zeros((HEIGHT, WIDTH))
    for (depth, half_width, half_height, middle, density), paint in zip(BOARDS[:boards], PAINTS, strict=False):
        reach = (depth - centre[2]) / ahead
        right, down = centre[0] + reach * across - middle, centre[1] + reach * v
        hit = (abs(right) < half_width) & (abs(down) < half_height)
        column, row = (right[hit] + half_width) * density, (down[hit] + half_height) * density
        left, top = column.astype(int), row.astype(int)
        picture[hit] = sum(
            (1 - abs(column - left - i)) * (1 - abs(row - top - j)) * paint[top + j, left + i]
            for i in (0, 1)
            for j in (0, 1)
        )
    picture = np.round(picture).astype(np.uint8)
    picture.flags.writeable = False
    return picture


def walk(count=40):
    return np.linspace(-1.2, 1.2, count)


def write_video(frames=None):
    return write_frames(frames or [render(x) for x in walk(12)])


def write_pictures(pictures, folder="photos"):
    Path(folder).mkdir(parents=True)
    for number, picture in enumerate(pictures):
        write_png(f"{folder}/{number}.png", picture)
    return folder


def write_photographs(places=(-0.4, 0, 0.4), folder="photos"):
    return write_pictures(map(render, places), folder)


def query(sql, folder="out"):
    database = sqlite3.connect(f"{folder}/database.db")
    database.text_factory = os.fsdecode
    rows = database.execute(sql).fetchall()
    database.close()
    return rows


def names(folder="out"):
    return [name for (name,) in query("SELECT name FROM images ORDER BY image_id", folder)]


def keyframes(folder="out"):
    assert sorted(path.name for path in Path(folder, "images").iterdir()) == names(folder)
    return [int(name[6:12]) for name in names(folder)]


def keypoints(folder="out"):
    return [np.frombuffer(data, "f4").reshape(-1, 4) for (data,) in query("SELECT data FROM keypoints", folder)]


def verified_pairs():
    rows = query("SELECT pair_id, data, iif(config = 6, H, F) FROM two_view_geometries WHERE rows > 0")
    return {
        (pair // 2147483647 - 1, pair % 2147483647 - 1): (np.frombuffer(data, "u4").reshape(-1, 2), np.frombuffer(f))
        for pair, data, f in rows
    }


def cameras():
    rows = query("SELECT model, width, height, params, prior_focal_length FROM cameras")
    return [(model, width, height, list(np.frombuffer(params)), known) for model, width, height, params, known in rows]


def read_centres(model):
    subprocess.run(
        ["colmap", "model_converter", "--input_path", model, "--output_path", model, "--output_type", "TXT"], check=True
    )
    centres = {}
    for line in [line for line in Path(model, "images.txt").read_text().splitlines() if line[:1] != "#"][::2]:
        w, *rest = map(float, line.split()[1:8])
        axis, shift = -np.array(rest[:3]), -np.array(rest[3:])
        centres[line.split()[9]] = shift + 2 * np.cross(axis, np.cross(axis, shift) + w * shift)
    return centres


def run_printed_command(*arguments):
    command = run("colmap", *arguments, *QUICK, errors="surrogateescape").stdout
    subprocess.run(["bash", "-c", command], check=True, stdout=subprocess.DEVNULL, timeout=110)
