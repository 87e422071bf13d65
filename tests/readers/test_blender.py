"""The exported scripts in Blender itself. BLENDER is the command that runs a script there, if not Debian's."""

import json
import os
import shlex
import subprocess
from pathlib import Path
from subprocess import PIPE, STDOUT

import numpy as np
import pytest
from dots import (
    FRAMES,
    HEIGHT,
    IDS,
    PEAKS,
    SEEN,
    WIDTH,
    corner_curves,
    film,
    follow,
    region,
    track_curves,
    write_movie,
    write_sequence,
)
from harness import ffmpeg, piped, with_exif, write_png

BLENDER = shlex.split(os.environ.get("BLENDER", "blender --background --factory-startup --python-exit-code 1 --python"))


def blender(**environment):
    command = [*BLENDER, Path(__file__).with_name("inside.py")]
    return subprocess.run(command, env=os.environ | environment, stdout=PIPE, stderr=STDOUT, errors="replace")


def load(**environment):
    result = blender(**environment)
    assert result.returncode == 0, result.stdout
    return json.loads(Path("found.json").read_text())


def enabled(markers):
    """For each of a marker's points, rows of siftcu's frame, x and y. Blender holds a marker until the next."""
    frames = [frame for frame, disabled, _ in markers if not disabled]
    beside = {frame + step for frame in frames for step in (-1, 1)} - set(frames)
    assert {frame for frame, disabled, _ in markers if disabled} == beside
    rows = [[(frame - 1, *point) for point in points] for frame, disabled, points in markers if not disabled]
    return np.array(rows).swapaxes(0, 1)


def shown_frames(size):
    raw = ffmpeg("-i", "shown/%02d.png", "-f", "rawvideo", "-pix_fmt", "gray", "shown.raw")
    return np.fromfile(raw, np.uint8).reshape(-1, size[1], size[0])


def assert_on_dots(found, frames=SEEN):
    """Each marker and corner is at the centroid of its own dot, in the picture that Blender gives for its frame."""
    pictures = shown_frames(found["size"])
    tracks = [enabled(found["tracks"][f"track {id}"])[0] for id in IDS]
    for curves in tracks, enabled(found["planes"]["surface 0"])[::-1]:
        for curve, peak in zip(curves, PEAKS, strict=True):
            assert curve[:, 0].tolist() == frames
            for frame, x, y in curve:
                rows, columns = np.mgrid[round(y) - 6 : round(y) + 7, round(x) - 6 : round(x) + 7]
                patch = pictures[int(frame), rows, columns].astype(float)
                weights = np.maximum(patch - 30, 0)
                assert patch.max() == pytest.approx(peak - 5, abs=12)
                centroid = np.average(columns, weights=weights), np.average(rows, weights=weights)
                assert centroid == pytest.approx((x, y), abs=0.25)


def test_markers_and_planes_are_those_of_the_tables():
    movie = write_movie(filters="setsar=4/3")
    for ending in ".csv", ".py":
        follow(movie, ending, "--region", region(7))
    found = load()
    assert (found["size"], found["pixel_aspect"]) == ([WIDTH, HEIGHT], pytest.approx(4 / 3))
    assert list(found["planes"]) == ["surface 0", "surface 1"]
    for id, curve in track_curves().items():
        assert enabled(found["tracks"][f"track {id}"])[0] == pytest.approx(curve, abs=0.01)
    for id, curves in corner_curves().items():
        assert enabled(found["planes"][f"surface {id}"])[::-1] == pytest.approx(curves, abs=0.01)
    assert_on_dots(found)


@pytest.mark.parametrize("name", ["dots.mov", "dots.mkv", "dots.ts"])
def test_a_stretch_of_a_movie(name):
    follow(write_movie(name, rate="30000/1001"), ".py", "--start", 0.05, "--frames", 6)
    assert_on_dots(load(), [2, 3, 6, 7])


def test_a_movie_that_dropped_a_frame():
    follow(write_movie(filters="select='n-1'"), ".py", frame=0)
    assert_on_dots(load(), [0, *SEEN[2:]])


def test_a_movie_whose_times_start_late():
    follow(ffmpeg("-i", write_movie(), "-q:v", 1, "-bf", 2, "reordered.avi"), ".py", "--frames", FRAMES - 1)
    assert_on_dots(load(), [frame + 1 for frame in SEEN[:-1]])  # Blender's clip ends before the last picture


@pytest.mark.parametrize("first", [0, 1001])
def test_a_sequence(first):
    follow(write_sequence("frames/take2_%d.png", range(first, first + FRAMES)), ".py", "--start", 0.03)
    assert_on_dots(load(), SEEN[1:])


def test_a_sequence_with_a_missing_file():
    pattern = write_sequence()
    os.rename(pattern % 1005, "aside")
    follow(pattern, ".py", status=3)
    os.rename("aside", pattern % 1005)  # or the strip that is rendered would end there
    assert_on_dots(load())


@pytest.mark.parametrize(
    ("degrees", "turn"), [(90, "transpose=clock"), (180, "hflip,vflip"), (270, "transpose=cclock")]
)
def test_a_movie_with_a_rotation_tag(degrees, turn):
    tagged = ffmpeg("-i", write_movie(filters=turn), "-c", "copy", "-metadata:s:v", f"rotate={degrees}", "tagged.mp4")
    follow(tagged, ".py")
    assert_on_dots(load())


@pytest.mark.parametrize(("tag", "store"), [(2, np.fliplr), (6, np.rot90)])
def test_photographs_with_an_orientation_tag(tag, store):
    tiff = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0" + bytes([tag]) + bytes(7)
    for number, frame in enumerate(film()):
        jpeg = Path(ffmpeg("-i", write_png("frame.png", store(frame)), "-q:v", 1, f"{number}.jpg"))
        jpeg.write_bytes(with_exif(jpeg.read_bytes(), tiff))
    follow("%d.jpg", ".py")
    assert_on_dots(load())


def test_an_odd_name():
    name = os.fsdecode(b'it\'s """\n); raise SystemExit(1) #\xff\xc3\xa9.mp4')
    os.rename(write_movie(), name)
    follow(name, ".py")
    assert_on_dots(load())


def test_a_name_that_blender_cannot_open():
    follow(write_movie("back\\slash.mp4"), ".py")
    assert "open it in the Movie Clip Editor" in blender().stdout


def test_tracks_from_a_pipe_go_to_the_clip_that_is_open():
    movie = write_movie("dots.mkv")
    follow("-", ".py", frame=0, stdin=piped(movie))
    assert "open it in the Movie Clip Editor" in blender().stdout
    assert "not (80, 60)" in blender(OPEN_FIRST=write_movie("small.mp4", "scale=80:60")).stdout
    assert_on_dots(load(OPEN_FIRST=movie))
