"""A clip for the exports: four bright dots on a dim picture that pans, and is blank for two frames."""

from pathlib import Path

import numpy as np
from harness import PAN, blob, ffmpeg, run, texture, write_png

WIDTH, HEIGHT, FRAMES = 160, 120, 9
NUMBERS = range(1001, 1001 + FRAMES)  # of a sequence's files
BLANK = 4, 5
SEEN = [frame for frame in range(FRAMES) if frame not in BLANK]
DOTS = np.array([(50.25, 35.5), (135.5, 40.75), (130.75, 100.25), (55.5, 95.0)])  # in frame 0, clockwise
PEAKS = 250, 220, 190, 160
IDS = 3, 7, 20, 5_000_000_000


def dots_in(frame):
    return DOTS - frame * np.array(PAN)


def film():
    size = WIDTH + PAN[0] * FRAMES, HEIGHT + PAN[1] * FRAMES
    scene = 0.5 * texture(*size)
    for dot, peak in zip(DOTS, PEAKS, strict=True):
        scene *= np.clip(1 - 3 * blob(*size, *dot, 5), 0, 1)  # so that only the dot decides its centroid
        scene += peak * blob(*size, *dot, 2)
    frames = np.array([scene[PAN[1] * i :, PAN[0] * i :][:HEIGHT, :WIDTH] for i in range(FRAMES)])
    frames[list(BLANK)] = 60
    return frames.round().astype(np.uint8)


def write_sequence(pattern="frames/dots_%04d.png", numbers=NUMBERS):
    Path(pattern).parent.mkdir(exist_ok=True)
    for number, frame in zip(numbers, film(), strict=True):
        write_png(pattern % number, frame)
    return pattern


def write_movie(name="dots.mp4", filters="null", rate=25):
    encoding = "-vf", filters, "-pix_fmt", "yuv420p", "-crf", 1, "-fps_mode", "passthrough"
    return ffmpeg("-framerate", rate, "-start_number", NUMBERS[0], "-i", write_sequence(), *encoding, name)


def region(frame):
    return f"{frame}:" + ",".join(map(str, dots_in(frame).ravel()))


def follow(source, ending, *options, frame=2, **keywords):
    """Follows the dots as points and as a region, into tracks.ENDING and corners.ENDING."""
    rows = [f"{frame},{id},{x},{y}\n" for id, (x, y) in zip(IDS, dots_in(frame), strict=True)]
    Path("points.csv").write_text("frame,track,x,y\n" + "".join(rows))
    outputs = "--tracks", "tracks" + ending, "--corners", "corners" + ending
    return run("track", source, "--points", "points.csv", "--region", region(frame), *outputs, *options, **keywords)


def read_table(name):
    return np.genfromtxt(name, delimiter=",", names=True, ndmin=1)


def track_curves(name="tracks.csv"):
    """For each id, rows of frame, x and y."""
    rows = read_table(name)
    table = np.column_stack([rows["frame"], rows["x"], rows["y"]])
    return {int(id): table[rows["track"] == id] for id in np.unique(rows["track"])}


def corner_curves(name="corners.csv"):
    """For each surface that was found, four such curves."""
    rows = read_table(name)
    rows = rows[rows["found"] == 1]
    table = np.array([np.column_stack([rows["frame"], rows[f"x{i}"], rows[f"y{i}"]]) for i in range(1, 5)])
    return {int(id): table[:, rows["surface"] == id] for id in np.unique(rows["surface"])}
