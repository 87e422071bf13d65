"""Flat stand-ins for kinds of real footage, and measures of what `track` makes of them."""

from itertools import pairwise
from pathlib import Path

import numpy as np
from harness import run
from pictures import blurred, photograph, recorded, sample
from scenes import matrix_of, read_rows, transform, write_frames

WIDTH, HEIGHT = 480, 270
X, Y = np.meshgrid(np.arange(WIDTH, dtype=np.float32), np.arange(HEIGHT, dtype=np.float32))
GRID = np.array([(x * WIDTH, y * HEIGHT) for x in (0.2, 0.5, 0.8) for y in (0.2, 0.5, 0.8)])
PAN = np.array([(40 + 4 * i, 40 + 3 * np.sin(i / 3)) for i in range(20)])  # the window's place in each frame


def view(seed=0, contrast=1):
    return 128 + contrast * (photograph(768, 384, seed) - 128)


def window(picture, x, y):
    return sample(picture, X + x, Y + y)


def panned(picture, places=PAN):
    return [window(picture, *place) for place in places]


def discs(centres, radius):
    """Dark, on a plain wall."""
    distances = np.min([np.hypot(X - x, Y - y) for x, y in centres], axis=0)
    return 115 + 85 * np.tanh(distances - radius)


def lettering(rng, rows, columns, size):
    """Words in a made-up alphabet, where ink is 1. A letter is `size` wide, and twice as high with its line's gap."""
    x, y = np.meshgrid(np.arange(size), np.arange(2 * size))
    alphabet = np.zeros((27, 2 * size, size), np.float32)  # the first is the space
    for letter in alphabet[1:]:
        joints = rng.permutation([(0.15 + 0.3 * i, 0.4 + 0.55 * j) for i in range(3) for j in range(3)])[:5] * size
        for dot_x, dot_y in np.concatenate([np.linspace(*stroke, 12) for stroke in pairwise(joints)]):
            np.maximum(letter, np.clip(1.2 - np.hypot(x - dot_x, y - dot_y), 0, 1), out=letter)
    words = [[*rng.integers(1, len(alphabet), rng.integers(2, 8)), 0] for _ in range(60)]
    text = np.concatenate([words[i] for i in rng.integers(len(words), size=rows * columns)])[: rows * columns]
    return np.block([list(line) for line in alphabet[text.reshape(rows, columns)]])


def captioned(frames, lines):
    """With white letters in black outlines that stay put. A line is its left, its top and its count of letters."""
    rng, ink = np.random.default_rng(0), np.zeros((HEIGHT, WIDTH), np.float32)
    for left, top, count in lines:
        ink[top : top + 20, left : left + 10 * count] = lettering(rng, 1, count, 10)
    outline = np.clip(5 * blurred(ink, 1), 0, 1)
    return [frame * (1 - outline) * (1 - ink) + 255 * ink for frame in frames]


STAMP = [(8, 4, 27), (8, 246, 41)]  # a dashboard camera's


def track(frames, backend, *options, noise=1):
    """The rows of --motion and of --tracks."""
    clip = write_frames(recorded(frames, noise))
    motion = run("track", clip, "--backend", backend, "--motion", "-", "--tracks", "tracks.npy", *options).stdout
    Path(clip).unlink()  # pytest would keep megabytes for each test
    return read_rows(motion), np.load("tracks.npy")


def shift_error(homography, shift):
    """The mean distance at nine points."""
    return np.linalg.norm(transform(homography, GRID) - GRID - shift, axis=1).mean()


def motion_errors(motion, places=PAN):
    """For each `ok` row, how far it is from the shift of a window at these places."""
    measured = [row for row in motion if row["status"] == "ok"]
    return np.array([shift_error(matrix_of(r), places[int(r["from"])] - places[int(r["frame"])]) for r in measured])


def cuts(motion):
    return [int(row["frame"]) for row in motion if row["status"] == "cut"]


def positions(points):
    return np.column_stack([points["x"], points["y"]])


def excursions(points, places=None):
    """How far each row is from its track's first, in the picture that a window at these places looks at."""
    in_picture = positions(points) + (0 if places is None else places[points["frame"]])
    _, firsts, tracks = np.unique(points["track"], return_index=True, return_inverse=True)
    return np.linalg.norm(in_picture - in_picture[firsts][tracks], axis=1)


def share_kept(points, first, last):
    """Of the tracks of one frame, in another."""
    return np.isin(points["track"][points["frame"] == first], points["track"][points["frame"] == last]).mean()
