"""A seeded hall with pillars and boxes, filmed by a moving camera, with the exact truth of every position in it.

    scene = Scene(forward, seed=3, mover=True)
    frames = scene.film(40)
    points = scene.locate(0, [(100.5, 80.25)])
    positions, visible = scene.project(39, points)

Lengths are metres and times are seconds. The axes of the camera and of the world are x right, y down and z forward, a
pose takes the camera's to the world's, and the top-left pixel's centre is (0, 0). Coordinates lie along an array's last
axis. A frame's truth is that of the middle of each row's exposure, and its time is that of the middle row.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from pictures import interpolate, photograph, recorded, sample

FPS = 25
FLOOR = 1.6
HALL = np.array([(-8, -4, -10), (8, FLOOR, 18)])  # a box is its least corner and its greatest
MOVER = np.array([(0.7, -0.2, 5.5), (2.1, 1.2, 6.5)])
PILLARS, CRATES = 6, 6
CLEARANCE = 0.9  # between the camera and a box
TEXELS, TEXEL = 1024, 0.014  # the texture repeats after 14 m, so no view holds a part twice at one size
FILTER_PIXELS = 1.5  # wider than a pixel, as no lens is perfectly sharp
BLUR_STEP_PIXELS = 1.5  # the filter's width, so that the samples of a streak leave no gaps
EDGE_SAMPLES = np.array([(-3, -1), (-1, 3), (1, -3), (3, 1)]) / 8 * FILTER_PIXELS  # a rotated grid


def vectors(x, y, z):
    return np.stack(np.broadcast_arrays(x, y, z), axis=-1)


def rotation(yaw, pitch, roll):
    """About y (to the right), x (upwards) and z, in radians."""

    def about(axis, angle):
        cross = np.cross(np.eye(3), np.eye(3)[axis])
        angle = np.asarray(angle)[..., None, None]
        return np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * (cross @ cross)

    return about(1, yaw) @ about(0, pitch) @ about(2, roll)


# A path gives the rotations and the centres for an array of times. Each stays in the hall for ever.


def forward(time):
    """A brisk walk, with the camera in the hand."""
    tremor = [0.008 * np.sin(rate * time + rate) + 0.002 * np.sin(3.7 * rate * time) for rate in (5.3, 7.1, 4.3)]
    return rotation(*tremor), vectors(0.03 * np.sin(5.5 * time), 0.02 * np.sin(11 * time), 8 * np.sin(time / 4))


def sideways(time):
    return rotation(0 * time, 0, 0), vectors(5 * np.sin(time / 4), 0, 0)


def orbit(time):
    """Round the place 6 m ahead, and facing it."""
    angle = time / 4
    return rotation(-angle, -0.08, 0), vectors(6 * np.sin(angle), 0, 6 - 6 * np.cos(angle))


def tripod(time):
    return rotation(time / 4, 0.03 * np.sin(time), 0), vectors(0 * time, 0, 0)


PATHS = {path.__name__: path for path in (forward, sideways, orbit, tripod)}


def mover_offset(time):
    """Up and down, which is across the epipolar lines of every path."""
    return vectors(0, -2 * np.sin(time / 2), 0)


@dataclass(frozen=True)
class Lens:
    """OpenCV's model, with the principal point in the middle. The distortion must grow steadily with the radius."""

    width: int = 480
    height: int = 270
    focal: float = 400
    k1: float = -0.12
    k2: float = 0.03

    @property
    def centre(self):
        return np.array([self.width - 1, self.height - 1]) / 2

    def distortion(self, x, y):
        radius_squared = x * x + y * y
        return 1 + radius_squared * (self.k1 + radius_squared * self.k2)

    def project(self, rays):
        x, y = rays[..., 0] / rays[..., 2], rays[..., 1] / rays[..., 2]
        scale = self.focal * self.distortion(x, y)
        return np.stack([x * scale + self.centre[0], y * scale + self.centre[1]], axis=-1)

    def rays(self, positions):
        """With a z of 1."""
        x, y = np.moveaxis((positions - self.centre) / self.focal, -1, 0)
        scale = 1
        for _ in range(12):  # each round gains about a digit
            scale = self.distortion(x / scale, y / scale)
        return vectors(x / scale, y / scale, 1)

    def contains(self, positions):
        return np.all(abs(positions - self.centre) <= self.centre + 0.5, axis=-1)


class Points(NamedTuple):
    """Points of surfaces. Those of the mover are given where they are at time 0."""

    xyz: np.ndarray
    on_mover: np.ndarray

    def at(self, time):
        return self.xyz + self.on_mover[..., None] * mover_offset(time)


class Texture:
    """A summed-area table (Crow 1984), which averages over a pixel's footprint however long and thin that is."""

    def __init__(self, seed):
        # With rows and columns that sum to zero the table tiles, and is small enough for single precision.
        picture = photograph(TEXELS, TEXELS, seed).astype(float)
        picture -= picture.mean(axis=0)
        picture -= picture.mean(axis=1, keepdims=True)
        self.sums = np.pad(picture.cumsum(axis=0).cumsum(axis=1), (0, 1), "wrap").astype(np.float32)

    def mean(self, u, v, width, height):
        """Over rectangles with these centres and sizes, in texels."""

        def ends(centre, size):
            for end in centre - size / 2, centre + size / 2:
                whole = np.floor(end)
                yield whole.astype(np.intp) & (TEXELS - 1), end - whole

        width, height = np.maximum(width, 1), np.maximum(height, 1)
        columns, rows = list(ends(u, width)), list(ends(v, height))
        a, b, c, d = (interpolate(self.sums, y * (TEXELS + 1) + x, dx, dy) for y, dy in rows for x, dx in columns)
        return (a - b - c + d) / (width * height)


class Scene:
    """`shutter` is the exposure, and `readout` the delay from the top row to the bottom one, as shares of a frame's
    period. `noise` is a deviation in grey levels. A frame may be an array, with one number for each position."""

    def __init__(self, path=forward, seed=0, lens=None, shutter=0.4, readout=0, noise=1.5, mover=False):
        self.path, self.seed, self.lens = path, seed, lens or Lens()
        self.shutter, self.readout, self.noise = shutter, readout, noise
        rng = np.random.default_rng(seed)
        self.boxes = [HALL, *self._furniture(rng)]
        self._mover_index = len(self.boxes)
        if mover:
            self.boxes.append(MOVER)
        faces = 3 * (self._mover_index + 1)  # opposite ones are alike
        self._greys = rng.uniform(95, 160, faces).astype(np.float32)
        self._texture_origins = rng.uniform(0, TEXELS, (2, faces)).astype(np.float32)

    def pose(self, frame):
        """The rotation matrix and the camera's centre."""
        return self.path(np.asarray(frame) / FPS)

    def locate(self, frame, positions):
        """The points that these positions show."""
        positions = np.asarray(positions, float)
        time = self._time(frame, positions[..., 1])
        origins, directions = self._rays(time, self.lens.rays(positions))
        depths, boxes = self._cast(time, origins, directions)
        return self._points(time, origins + depths[..., None] * directions, boxes)

    def project(self, frame, points):
        """Where the points are in a frame, and whether they are visible: ahead, in the picture and not hidden."""
        rows = self.lens.centre[1]
        for _ in range(8 if self.readout else 1):  # a row's time depends on the row
            time = self._time(frame, rows)
            rays = self._in_camera(time, points)
            positions = self.lens.project(rays)
            rows = np.clip(positions[..., 1], -1, self.lens.height)
        reach, _ = self._cast(time, *self._rays(time, rays))
        return positions, (rays[..., 2] > 0) & self.lens.contains(positions) & (reach > 1 - 1e-6)

    def depth(self, frame, positions):
        """Along the camera's z."""
        positions = np.asarray(positions, float)
        time = self._time(frame, positions[..., 1])
        return self._cast(time, *self._rays(time, self.lens.rays(positions)))[0]

    def film(self, count):
        """The first frames, in bytes."""
        texture = Texture(self.seed)
        grid = np.stack(np.meshgrid(np.arange(self.lens.width), np.arange(self.lens.height)), axis=-1)
        grid, rays = grid.astype(np.float32), self.lens.rays(grid).astype(np.float32)
        return recorded((self._render(frame, texture, grid, rays) for frame in range(count)), self.noise, self.seed)

    def _furniture(self, rng):
        """Pillars and crates ahead of the camera's start, which leave its path and its view of the mover free."""
        free = np.concatenate([self.path(np.arange(0, 8 * np.pi, 0.05))[1], np.linspace(0, MOVER.mean(axis=0), 20)])
        boxes = []
        while len(boxes) < PILLARS + CRATES:
            z = rng.uniform(3, 13)
            x = rng.uniform(-1, 1) * min(0.6 * z + 1, 7)
            is_pillar = len(boxes) < PILLARS
            half = rng.uniform(0.2, 0.4) if is_pillar else rng.uniform(0.4, 0.8)
            top = HALL[0, 1] if is_pillar else FLOOR - rng.uniform(0.8, 2)
            if np.maximum(abs(free[:, 0] - x), abs(free[:, 2] - z)).min() > half + CLEARANCE:
                boxes.append(np.array([(x - half, top, z - half), (x + half, FLOOR, z + half)]))
        return boxes

    def _time(self, frame, rows):
        if not self.readout:
            return np.asarray(frame) / FPS
        return (frame + self.readout * (rows - self.lens.centre[1]) / self.lens.height) / FPS

    def _rays(self, time, rays):
        """The origins and directions in the world of rays in the camera."""
        turn, centre = (part.astype(rays.dtype) for part in self.path(time))
        return centre, rotated(turn, rays)

    def _in_camera(self, time, points):
        turn, centre = (part.astype(points.xyz.dtype) for part in self.path(time))
        return rotated(np.swapaxes(turn, -1, -2), points.at(time) - centre)

    def _points(self, time, hits, boxes):
        on_mover = boxes == self._mover_index
        return Points(Points(hits, on_mover).at(-time).astype(hits.dtype), on_mover)

    def _cast(self, time, origins, directions):
        """How many lengths of its direction each ray goes, and the box that it meets, by the method of slabs."""
        inverses = [1 / np.where(along == 0, 1e-20, along) for along in np.moveaxis(directions, -1, 0)]

        def crossing(box, origins):
            entry, leaving = -np.inf, np.inf
            for axis, inverse in enumerate(inverses):
                a, b = ((side - origins[..., axis]).astype(inverse.dtype) * inverse for side in box[:, axis])
                entry, leaving = np.maximum(entry, np.minimum(a, b)), np.minimum(leaving, np.maximum(a, b))
            return entry, leaving

        nearest = np.asarray(crossing(HALL, origins)[1])
        boxes = np.zeros(nearest.shape, np.intp)
        for index, box in enumerate(self.boxes[1:], 1):
            entry, leaving = crossing(box, origins - mover_offset(time) if index == self._mover_index else origins)
            hit = (entry > 0) & (entry <= leaving) & (entry < nearest)
            np.copyto(nearest, entry, where=hit)
            np.copyto(boxes, index, where=hit)
        return nearest, boxes

    def _shade(self, time, rays, texture):
        """The grey that each ray sees, its face and its point."""
        origins, directions = self._rays(time, rays)
        depths, boxes = self._cast(time, origins, directions)
        points = self._points(time, origins + depths[..., None] * directions, boxes)

        # The face's normal is the axis along which the point is furthest out of its box.
        corners = np.array(self.boxes, np.float32)
        middles, halves = corners.mean(axis=1), np.ptp(corners, axis=1) / 2
        x, y, z = np.moveaxis(abs(points.xyz - middles.take(boxes, axis=0)) - halves.take(boxes, axis=0), -1, 0)
        faces_x = (x > y) & (x > z)
        faces_y = ~faces_x & (y > z)
        faces = 3 * boxes + faces_x + 2 * faces_y

        def on_face(vector):
            x, y, z = np.moveaxis(vector, -1, 0)
            return np.where(faces_x, z, x), np.where(faces_y, z, y), np.where(faces_x, x, np.where(faces_y, y, z))

        u, v, _ = on_face(points.xyz / TEXEL)
        *tangents, normal = on_face(directions)
        footprint = depths * (FILTER_PIXELS / self.lens.focal / TEXEL)
        sizes = (footprint * np.sqrt(1 + (tangent / normal) ** 2) for tangent in tangents)
        u0, v0 = self._texture_origins.take(faces, axis=1)
        return self._greys.take(faces) + texture.mean(u + u0, v + v0, *sizes), faces, points

    def _render(self, frame, texture, grid, rays):
        time = self._time(frame, grid[:, :1, 1].astype(float))
        picture, faces, points = self._shade(time, rays, texture)

        # The texture's filter does not smooth a face's outline, so that takes more rays.
        padded = np.pad(faces, 1, "edge")
        outline = (padded[:-2, 1:-1] != padded[2:, 1:-1]) | (padded[1:-1, :-2] != padded[1:-1, 2:])
        positions = grid[outline][:, None] + EDGE_SAMPLES
        outline_time = self._time(frame, grid[outline][:, 1:].astype(float))
        picture[outline] = self._shade(outline_time, self.lens.rays(positions), texture)[0].mean(axis=1)

        # Each pixel is smeared along its own point's motion, which is only approximate at an occluding edge.
        streaks = 2 * (self.lens.project(self._in_camera(time + self.shutter / 2 / FPS, points)) - grid)
        x, y, dx, dy = (part[..., axis].astype(np.float32) for part in (grid, streaks) for axis in (0, 1))
        count = int(np.sqrt((dx * dx + dy * dy).max()) / BLUR_STEP_PIXELS) + 1
        shares = (np.arange(count) + 0.5) / count - 0.5
        return sum(sample(picture, x + share * dx, y + share * dy) for share in shares.tolist()) / count


def rotated(matrices, rays):
    if matrices.ndim == 2:
        return rays @ matrices.T  # many times faster
    return np.einsum("...ij,...j->...i", matrices, rays)
