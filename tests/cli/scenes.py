"""Clips with known content for the tests of tracking, and readers of what `track` writes."""

import csv
import io
from pathlib import Path

import numpy as np
from harness import PAN, read_csv, run, texture

WIDTH, HEIGHT = 240, 160
CORNERS = np.array([(0, 0), (WIDTH - 1, 0), (WIDTH - 1, HEIGHT - 1), (0, HEIGHT - 1)], float)
MATRIX = [f"h{row}{column}" for row in "123" for column in "123"]


def pan(count, seed=0):
    """Frames whose content moves by PAN."""
    scene = texture(WIDTH + PAN[0] * count, HEIGHT + PAN[1] * count, seed)
    return [scene[PAN[1] * i :, PAN[0] * i :][:HEIGHT, :WIDTH].copy() for i in range(count)]


def blank(level):
    return np.full((HEIGHT, WIDTH), level, np.uint8)


def write_frames(frames, name="frames.y4m"):
    """Uncompressed full-range grey at 25 fps."""
    height, width = frames[0].shape
    header = f"YUV4MPEG2 W{width} H{height} F25:1 Ip A1:1 Cmono XCOLORRANGE=FULL\n".encode()
    Path(name).write_bytes(header + b"".join(b"FRAME\n" + frame.tobytes() for frame in frames))
    return name


def transform(matrix, points):
    mapped = np.column_stack([points, np.ones(len(points))]) @ np.transpose(matrix)
    return mapped[:, :2] / mapped[:, 2:]


def warp(scene, view):
    """A frame whose pixels `view` maps into the scene."""
    x, y = transform(view, np.indices((WIDTH, HEIGHT)).T.reshape(-1, 2)).T
    left, top = x.astype(int), y.astype(int)
    weights = [(i, j, (1 - abs(x - left - i)) * (1 - abs(y - top - j))) for i in (0, 1) for j in (0, 1)]
    pixels = sum(weight * scene[top + j, left + i] for i, j, weight in weights)
    return np.round(pixels).astype(np.uint8).reshape(HEIGHT, WIDTH)


def read_rows(text):
    """For tables with words or empty cells."""
    rows = list(csv.DictReader(io.StringIO(text)))
    assert not any(None in row or None in row.values() for row in rows), "a row has too many cells, or too few"
    return rows


def tracks_and_motion(source, *arguments):
    result = run("track", source, "--tracks", "tracks.csv", "--motion", "-", *arguments)
    return read_csv(Path("tracks.csv").read_text()), read_rows(result.stdout), result.stderr


def matrix_of(row):
    return np.array([float(row[name]) for name in MATRIX]).reshape(3, 3)


def column(rows, name):
    return [row[name] for row in rows]


def ids_in(points, frame):
    return set(points["track"][points["frame"] == frame])
