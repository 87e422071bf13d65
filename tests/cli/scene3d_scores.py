"""Holds the rows of a tracks file against the truth of a Scene. A track belongs on the point under its first row."""

from itertools import pairwise

import numpy as np
from scene3d import Points

RIGHT_PIXELS, WRONG_PIXELS = 1, 3
EDGE_PIXELS = 6  # about half of a small patch
EDGE_STEP = 0.1  # of the depth
SETTLED_FRAMES = 5  # in which a point moves far enough to show whether it is still
BANDS = 4


def near_occluding_edge(scene, frames, positions):
    """Inverse depth is linear across a plane's image, so a second difference finds the steps in it."""
    steps = EDGE_PIXELS * np.array([(1, 0), (0.7, 0.7), (0, 1), (-0.7, 0.7)])
    here, ahead, behind = (1 / scene.depth(frames[:, None], positions[:, None] + k * steps) for k in (0, 1, -1))
    return np.any(abs(ahead + behind - 2 * here) > EDGE_STEP * here, axis=1)


class Scores:
    """Of every row but each track's first."""

    def __init__(self, scene, rows):
        positions = np.column_stack([rows["x"], rows["y"]]).astype(float)
        _, firsts, tracks = np.unique(rows["track"], return_index=True, return_inverse=True)
        ages = rows["frame"] - rows["frame"][firsts][tracks]
        starts = scene.locate(rows["frame"][firsts], positions[firsts])
        near_edge = near_occluding_edge(scene, rows["frame"], positions)

        later = ages > 0
        self.rows, self.ages, tracks = rows[later], ages[later], tracks[later]
        self.on_mover = starts.on_mover[tracks]
        self.at_edge = near_edge[later] | near_edge[firsts][tracks]
        truth, self.visible = scene.project(self.rows["frame"], Points(starts.xyz[tracks], self.on_mover))
        self.errors = np.linalg.norm(positions[later] - truth, axis=1)

    def right(self):
        """The share of rows within RIGHT_PIXELS of a point that is visible."""
        return np.mean((self.errors < RIGHT_PIXELS) & self.visible)

    def wrong(self):
        """The share, of the rows clear of occluding edges, that are over WRONG_PIXELS from their point."""
        return np.mean(self.errors[~self.at_edge] > WRONG_PIXELS)

    def slid(self):
        """The same share of the rows that are at an occluding edge, or whose track began at one."""
        return np.mean(self.errors[self.at_edge] > WRONG_PIXELS)

    def lasting(self, frames):
        """How many tracks are right when they are so many frames old."""
        return np.sum((self.ages == frames) & (self.errors < RIGHT_PIXELS))

    def background(self, on_mover):
        """That column for settled tracks clear of edges, on the mover or on the still scene."""
        return self.rows["background"][(self.on_mover == on_mover) & ~self.at_edge & (self.ages >= SETTLED_FRAMES)]

    def calibration(self):
        """For bands of equally many rows in order of `error`, its root mean square and that of the true error. Rows at
        edges and wrong ones are left out: they have lost their point, and the shares above count them."""
        kept = ~self.at_edge & (self.errors <= WRONG_PIXELS)
        pairs = np.column_stack([self.rows["error"], self.errors])[kept]
        pairs = pairs[np.argsort(pairs[:, 0], kind="stable")]
        ends = np.linspace(0, len(pairs), BANDS + 1).astype(int)
        return np.array([np.sqrt(np.mean(pairs[start:end] ** 2, axis=0)) for start, end in pairwise(ends)])
