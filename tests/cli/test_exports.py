"""The files of chosen points and surfaces, and their exports. tests/readers gives the script to Blender itself."""

import ast
import os
import re
from pathlib import Path

import numpy as np
import pytest
from dots import (
    FRAMES,
    HEIGHT,
    IDS,
    SEEN,
    WIDTH,
    corner_curves,
    dots_in,
    film,
    follow,
    read_table,
    region,
    track_curves,
    write_movie,
    write_sequence,
)
from harness import ffmpeg, piped, refusal, run, snapshot, write_clip, write_png

TRUTH = np.array([[(frame, *dots_in(frame)[i]) for frame in SEEN] for i in range(4)])


def script_calls(name):
    """The keywords of Clip(), and the arguments of each call after it."""
    body = ast.parse(Path(name).read_bytes()).body
    (start,) = (i for i, line in enumerate(body) if ast.unparse(line).startswith("clip = Clip("))
    clip = {word.arg: ast.unparse(word.value) for word in body[start].value.keywords}
    return clip, [[argument.value for argument in line.value.args] for line in body[start + 1 :]]


def script_path(name):
    return ast.literal_eval(script_calls(name)[0]["path"])


def read_blender(name):
    """Like the next two, it gives each track's or corner's name and curve, in siftcu's frames and coordinates."""
    return [
        (label, np.array(curve.split(), float).reshape(-1, 3) - (1, 0.5, 0.5))
        for label, *curves in script_calls(name)[1]
        for curve in curves
    ]


def read_nuke(name, first_frame=1):
    curves = []
    for label, *axes in re.findall(r'("track \d+"|to\d) \{?\{curve (.*?)\} \{curve (.*?)\}', Path(name).read_text()):
        x, y = (np.array(axis.replace("x", "").split(), float).reshape(-1, 2) for axis in axes)
        assert np.array_equal(x[:, 0], y[:, 0])
        curves.append((label, np.column_stack([x[:, 0] - first_frame, x[:, 1] - 0.5, HEIGHT - y[:, 1] - 0.5])))
    return curves


def read_after_effects(name):
    blocks = re.findall(r"^(\w.*)\n\tFrame\tX pixels\tY pixels\t\n((?:\t.*\t\n)+)\n", Path(name).read_text(), re.M)
    return [(label, np.array(rows.split(), float).reshape(-1, 3) - (0, 0.5, 0.5)) for label, rows in blocks]


def assert_curves(found, labels, curves):
    assert [label for label, _ in found] == list(labels)
    for (_, curve), wanted in zip(found, curves, strict=True):
        assert curve == pytest.approx(wanted, abs=0.002)


@pytest.fixture
def movie():
    """Leaves the tables beside it."""
    name = write_movie(filters="setsar=4/3", rate="30000/1001")
    follow(name, ".csv")
    return name


def test_tables_hold_what_is_seen_of_the_choices(backend):
    source = write_sequence()
    follow(source, ".csv", "--region", region(7), "--backend", backend)
    assert tuple(track_curves()) == IDS
    assert np.array(list(track_curves().values())) == pytest.approx(TRUTH, abs=0.2)
    corners = read_table("corners.csv")
    assert corners.dtype.names[-1] == "surface"
    assert corners[["frame", "surface"]].tolist() == [(frame, id) for frame in range(FRAMES) for id in (0, 1)]
    assert np.array(list(corner_curves().values())) == pytest.approx(np.array([TRUTH, TRUTH]), abs=0.3)

    choices = "--points", "points.csv", "--region", region(2), "--region", region(7)
    run("track", source, *choices, "--tracks", "tracks.npy", "--corners", "again.csv", "--backend", backend)
    array, table = np.load("tracks.npy"), read_table("tracks.csv")
    assert array.dtype.names == table.dtype.names
    for column in table.dtype.names:
        assert array[column] == pytest.approx(table[column], abs=0.0006)


def test_many_chosen_points_each_have_one_row():
    grid = [f"0,{x},{y}\n" for x in range(30, 140, 4) for y in range(20, 100, 3)]
    Path("points.csv").write_text("frame,x,y\n" + "".join(grid))
    run("track", write_clip(frames=2), "--points", "points.csv", "--tracks", "tracks.npy")
    rows = np.load("tracks.npy")
    ids = rows["track"][rows["frame"] == 0]
    assert len(ids) > 0.9 * len(grid) and (np.diff(ids) > 0).all()


def test_blender(movie):
    follow(movie, ".py")
    assert_curves(read_blender("tracks.py"), [f"track {id}" for id in IDS], track_curves().values())
    assert_curves(read_blender("corners.py"), ["surface 0"] * 4, corner_curves()[0])
    clip, _ = script_calls("tracks.py")
    assert (clip["size"], float(clip["pixel_aspect"])) == (str((WIDTH, HEIGHT)), pytest.approx(4 / 3))
    assert script_path("tracks.py") == bytes(Path(movie).resolve())


def test_nuke(movie):
    follow(movie, ".NK")
    assert_curves(read_nuke("tracks.NK"), [f'"track {id}"' for id in IDS], track_curves().values())
    assert_curves(read_nuke("corners.NK"), ["to1", "to2", "to3", "to4"], corner_curves()[0][::-1])
    text = Path("tracks.NK").read_text()
    assert "tracks { { 1 31 4 }" in text and text.count("{") == text.count("}")
    assert len(re.findall(r"\{ \d \d \d+ \w+ \w+ \}", text)) == 31
    rows = re.findall(r"^ \{ (.*) \}$", text, re.M)
    assert [len(re.findall(r'\{.*?\}|".*?"|\S+', row)) for row in rows] == [31] * 4
    assert all(row.startswith("{curve K x0 0 x1 1 x5 0 x7 1 x10 0}") for row in rows)


def test_after_effects(movie):
    follow(movie, ".ae.txt")
    properties = "Feature Center", "Attach Point"
    labels = [f"Motion Trackers\tTracker #1\tTrack Point #{i}\t{name}" for i in range(1, 5) for name in properties]
    assert_curves(read_after_effects("tracks.ae.txt"), labels, np.repeat(list(track_curves().values()), 2, axis=0))
    labels = [f"Effects\tADBE Corner Pin #1\tADBE Corner Pin-000{i}" for i in range(1, 5)]
    assert_curves(read_after_effects("corners.ae.txt"), labels, corner_curves()[0][[0, 1, 3, 2]])
    for name in "tracks.ae.txt", "corners.ae.txt":
        text = Path(name).read_text()
        assert text.startswith(
            "Adobe After Effects 8.0 Keyframe Data\n\n\tUnits Per Second\t29.97\n\tSource Width\t160\n"
            "\tSource Height\t120\n\tSource Pixel Aspect Ratio\t1.33333\n\tComp Pixel Aspect Ratio\t1.33333\n\n"
        )
        assert text.endswith("\t\n\nEnd of Keyframe Data\n")


@pytest.mark.parametrize(
    ("ending", "heading"), [(".py", r'\("surface (\d)"'), (".nk", r"name surface_(\d)"), (".ae.txt", r"\nsurface (\d)")]
)
def test_surfaces_keep_their_ids_and_one_never_seen_is_left_out(ending, heading):
    follow(write_sequence(), ending, "--region", region(4), "--region", region(7))
    assert re.findall(heading, Path("corners" + ending).read_text()) == ["0", "2"]


def test_automatic_tracks_are_exported_and_filtered():
    options = "track", write_sequence(), "--start", 0.05, "--min-length", 3, "--tracks"
    run(*options, "tracks.txt")
    run(*options, "tracks.py")
    curves = track_curves("tracks.txt")
    assert len(curves) > 30 and min(curve[0, 0] for curve in curves.values()) == 2
    assert_curves(read_blender("tracks.py"), [f"track {id}" for id in curves], curves.values())


@pytest.mark.parametrize(
    ("numbers", "source", "loadable"),
    [
        (range(1001, 1010), "frames", True),
        (range(7, 16), "frames/*.png", True),
        (range(10, 28, 2), "frames/%d.png", False),
        ([2, 3, 4, *range(6, 12)], "frames", False),  # a folder's frames go by file, so they pass over the gap
    ],
)
def test_a_sequence_is_numbered_by_its_names_if_they_follow_its_frames(numbers, source, loadable):
    pattern = write_sequence("frames/%d.png", numbers)
    run("track", source, "--region", region(0), "--tracks", "tracks.py", "--corners", "corners.nk")
    assert script_path("tracks.py") == (bytes(Path(pattern % numbers[0]).resolve()) if loadable else b"")
    assert read_nuke("corners.nk", numbers[0] if loadable else 1)[0][1][:, 0].tolist() == SEEN


def test_any_name_stays_text():
    name = os.fsdecode(b'it\'s """\\\n); import os #%s [exit] {\xff\xc3\xa9.y4m')
    write_clip(name, frames=2)
    run("track", name, "--tracks", "tracks.py")
    assert script_path("tracks.py") == bytes(Path(name).resolve())
    assert Path("tracks.py").read_bytes().isascii()
    run("track", name, "--tracks", "tracks.py")  # and it is known as an earlier result


@pytest.mark.parametrize("source", ["-", "/dev/stdin", "demo"])
def test_no_path_is_given_for_what_is_no_file(source):
    for namesake in "-", "demo":
        write_clip(namesake, frames=2)
    with piped("demo") if source == "-" else open("demo", "rb") as stdin:
        run("track", source, "--frames", 1, "--tracks", "tracks.py", stdin=stdin)
    assert script_path("tracks.py") == b"" and read_blender("tracks.py")


@pytest.mark.parametrize(
    ("ending", "read", "frames"),
    [(".py", read_blender, [0, 1, 3, 4]), (".ae.txt", read_after_effects, [0, 1, 3, 4]), (".nk", read_nuke, range(5))],
)
def test_uneven_frames_are_placed_as_the_program_shows_them(ending, read, frames):
    clip = write_clip(frames=5)
    timing = "-vf", "settb=1/1000,setpts='40*N+40*gte(N,2)-30*gte(N,3)-10*gte(N,4)'", "-enc_time_base", "1/1000"
    uneven = ffmpeg("-i", clip, *timing, "-fps_mode", "passthrough", "uneven.mkv")  # at 0, 40, 120, 130 and 160 ms
    options = "--region", "40,30,120,30,120,90,40,90", "--corners", "corners" + ending
    assert "times" not in run("track", clip, *options).stderr
    assert "from frame 2, the times do not fit" in run("track", uneven, *options).stderr
    assert read("corners" + ending)[0][1][:, 0].tolist() == list(frames)


def test_an_empty_export_is_noted():
    write_png("blank.png", film()[4])
    assert "nothing was followed, so tracks.py" in run("track", "blank.png", "--tracks", "tracks.py").stderr
    assert read_blender("tracks.py") == []


def test_no_summary_follows_a_failed_export():
    pattern = write_sequence()
    write_png(pattern % 1009, film()[8, :100])
    told = run("track", pattern, "--tracks", "tracks.nk", status=1).stderr
    assert "changes size or turns at frame 8" in told.splitlines()[-1]


def test_what_cannot_be_exported_is_refused():
    pattern = write_sequence()
    write_png(pattern % 1004, film()[3, :100])
    Path("comp.nk").write_text("Root {\n}\n")
    before = snapshot()
    assert "changes size or turns at frame 3" in refusal("track", pattern, "--tracks", "tracks.nk", "--quiet")
    assert "--loop" in refusal("track", pattern, "--loop", "--frames", 20, "--tracks", "tracks.py")
    assert "--overwrite" in refusal("track", pattern, "--frames", 2, "--tracks", "comp.nk")
    assert snapshot() == before
