"""The file of --points as people save it, and the faults in it and in --region."""

from pathlib import Path

import numpy as np
import pytest
from harness import piped, refusal, run, tracks, write_clip, write_pnm
from scenes import pan

BOX = "30,30,110,30,110,90,30,90"


@pytest.fixture
def clip():
    return write_clip()


def points(content):
    Path("p.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return "--points", "p.csv"


def fault(*arguments, **options):
    """Without the note on the back end."""
    return refusal("track", *arguments, "--quiet", **options)


SAVED = {
    "plain": "frame,x,y\n0,50.5,40.25\n1,80,60\n",
    "spreadsheet": "\ufeffFrame;X;Y\r\n0;50,5;40,25\r\n;;\r\n\r\n1;80;60\r\n;;\r\n",
    "three decimal commas": "frame;x;y\n0,000;50,500;40,250\n1,000;80,000;60,000",
    "quoted commas": 'frame,x,y\n0,"50,5","40,25"\n1,80,60\n',
    "tabs and CR": 'y\tnote\tx\tframe\r40.25\t\t50.5\t0\r60\t5" nail\t80\t1\r',
    "R": '"","frame","x","y","note"\n"1",0,50.5,40.25,"a, ""b""\nc"\n"2",1,80,60,NA\n',
    "pandas": ",frame,x,y\n0,0.0,50.5,40.25\n1,1.0,80.0,60.0\n",
    "NumPy": "# frame x y\n0.000000e+00 5.050000e+01 4.025000e+01\n1.000000e+00  8.000000e+01 6.000000e+01\n",
    "title and spaces": "sep=,\nMy points\n\n frame , x , y ,\n 0 , +50.5 , 40.25 ,\n1, 80, 60\n",
    "units": "Frame (#),x (mm),X (px),y[Pixels]\n0,7,50.5,40.25\n1,9,80,60\n",
    "units and spaces": "frame x (px) y [px]\n0 50.5 40.25\n1 80 60\n",
    "comments": 'frame,x,y\r\n0,50.5,40.25\r\n#0,9,9\r\n1,80,60\r\n # one,"two, 3, 4\r\n# end',
    "labels that look like comments": "name,frame,x,y\n#1,0,50.5,40.25\n# a comment\n#2,1,80,60\n",
    "code page": b"frame,x,y,name\n0,50.5,40.25,caf\xe9\n1,80,60\n",
}


@pytest.mark.parametrize("saved", SAVED)
def test_files_as_people_save_them(saved, clip):
    rows = tracks(clip, "--frames", 2, *points(SAVED[saved]))
    own = rows[rows["frame"] == rows["track"]]
    assert own[["track", "x", "y"]].tolist() == [(0, 50.5, 40.25), (1, 80, 60)]


@pytest.mark.parametrize("content", ["frame,ID,x,y\n0,7,50,40\n", "id,frame,x,y,track,id\nball,0,50,40,7,3\n"])
def test_id_stands_in_for_track(content, clip):
    assert tracks(clip, "--frames", 1, *points(content))["track"].tolist() == [7]


@pytest.mark.parametrize(
    ("content", "told"),
    [
        ("", "line 1: there is no header"),
        ("0,50,40\n", "line 1: there is no header"),
        (
            "frame,x (mm),y (mm)\n0,50,40\n",
            "line 1: there is no header that names the columns frame, x and y, in pixels",
        ),
        ("frame,x,y,id\r\n# a comment\r\n0,50,40,ball\r\n", "line 3: id must be a whole number"),
        ("frame,x,y\n\n", "it has a header, but no points"),
        ("frame,x,y,X\n0,1,2,3\n", "line 1: two columns are named x"),
        ("frame,x,y\n0,50,40\n".encode("utf-16"), "it is UTF-16"),
        ("frame,x,y\r\n\r\n0,50\r\n", "line 3: y is missing"),
        ('frame,x,y,note\n0,1,2,"a\nb"\n0,nan,40\n', "line 4: x must be a number of pixels, not 'nan'"),
        ("frame,x,y\n0,1e999,40\n", "line 2: x must be a number"),
        ("frame,x,y\n0.5,50,40\n", "line 2: frame must be a whole number"),
        ("frame,x,y\n-1,50,40\n", "line 2: frame must be a whole number"),
        ("frame,x,y,track\n0,50,40,ball\n", "line 2: track must be a whole number"),
        ("frame,x,y\n0,50,5,40,25\n", "line 2: it has 5 fields, but the header has 3; decimal commas"),
        ('frame,x,y,note\n0,50,40,"open\n1,50,40,\n', "line 2: a quotation mark is never closed"),
        ('frame,x,y\n0,"1,234",40\n', "line 2: '1,234' may have decimals or thousands"),
        ("frame;x;y\n0;50,5;40\n1.000;50;40\n", "line 3: '1.000' may have decimals or thousands"),
        ("frame,track,x,y\n1,7,50,40\n2,7,50,40\n1,7,60,40\n", "line 4: line 2 has already put track 7 in frame 1"),
        ("frame,x,y\n0,50,40\n0,160,40\n", "line 3: (160, 40) is outside the picture, which is 160x120"),
        ("frame,track,x,y\n0,0,50,40\n3,0,50,-1\n4,0,9,9\n", "line 3: (50, -1) is outside the picture"),
        ("frame,track,x,y\n0,0,50,40\n5,0,50,40\n", "line 3: frame 5 is past the end"),
    ],
)
def test_a_fault_is_named_before_anything_is_written(content, told, clip):
    assert f"siftcu: p.csv: {told}" in fault(clip, *points(content), "--tracks", "-")


def test_too_many_points(clip):
    told = fault(clip, *points("frame,x,y\n" + "0,50,40\n" * 100_001))
    assert "line 100002: at most 100000 points" in told


@pytest.mark.parametrize(
    ("limit", "told"),
    [
        ("--start 0.1", "frame 2 is before the first frame"),
        ("--frames 2", "frame 2 is past the end"),
        ("--duration 0.07", "frame 2 is past the end"),
    ],
)
def test_a_frame_outside_the_range(limit, told, clip):
    assert f"line 2: {told}" in fault(clip, *points("frame,x,y\n2,50,40\n"), *limit.split())
    assert f"region 0: {told}" in fault(clip, "--region", f"2:{BOX}", *limit.split())


def test_a_frame_that_a_sequence_lacks():
    for number, frame in zip([0, 1, 3, 4], pan(4), strict=True):
        write_pnm(f"{number}.pgm", frame)
    for rows in ["2,0,50,40\n", "2,0,50,40\n4,1,50,40\n", "2,0,50,40\n0,0,50,40\n4,0,50,40\n"]:
        assert "line 2: frame 2 is missing" in fault("%d.pgm", *points("frame,track,x,y\n" + rows))
    assert np.array_equal(tracks("%d.pgm", *points("frame,x,y\n4,50,40\n"), status=3)["frame"], [0, 1, 3, 4])


@pytest.mark.parametrize(
    ("row", "told"), [("9,50,40", "frame 9 is past the end"), ("3,500,40", "(500, 40) is outside")]
)
def test_a_fault_that_a_pipe_shows_late_keeps_nothing(row, told, clip):
    chosen = points(f"frame,x,y\n{row}\n")
    assert f"line 2: {told}" in fault("-", *chosen, "--tracks", "t.csv", stdin=piped(clip))
    assert not list(Path().glob("t.*"))


@pytest.mark.parametrize(
    "region", ["", "1,2,3,4", f"{BOX},1", f"{BOX},", f"-1:{BOX}", f"1.5:{BOX}", f":{BOX}", "nan,0,9,0,9,9,0,9"]
)
def test_a_malformed_region(region):
    assert "--region takes four corners" in fault("demo", f"--region={region}", status=2)


@pytest.mark.parametrize("region", ["170,30,250,30,250,90,170,90", "3:30,-90,110,-90,110,-30,30,-30"])
def test_a_region_outside_the_picture_is_refused(region, clip):
    told = fault(clip, "--region", region, "--region", f"4:{BOX}", "--corners", "-")
    assert "siftcu: region 0: it is wholly outside the picture, which is 160x120" in told


def test_a_region_may_surround_the_picture(clip):
    assert "region 0 was found in 5 of 5" in run("track", clip, "--region", "0:-9,-9,170,-9,170,130,-9,130").stderr


def test_a_crossed_region_is_refused_at_once(clip):
    regions = "--region", BOX, "--region", "4:30,30,110,90,110,30,30,90"
    assert "siftcu: region 1: " in fault("-", *regions, "--corners", "-", stdin=piped(clip))


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        ("track demo --points p.csv --features f", "--features does not go with --points"),
        ("track demo --points p.csv --tracks t.csv --min-length 2", "--min-length does not go with --points"),
        ("colmap demo -o scene --points p.csv", "colmap does not take --points"),
        ("track demo --target t.png" + f" --region {BOX}" * 32, "at most 32 times"),
    ],
    ids=["features", "min-length", "colmap", "surfaces"],
)
def test_wrong_usage(arguments, told):
    assert told in refusal(*arguments.split(), status=2)


def test_no_output_replaces_the_points_or_a_later_target(clip, photo):
    chosen = points(SAVED["plain"])
    assert "overwrite an input" in fault(clip, *chosen, "--tracks", "p.csv", "--overwrite")
    assert Path("p.csv").read_text() == SAVED["plain"]
    Path("picture").write_bytes(Path(photo).read_bytes())
    surfaces = "--region", BOX, "--target", photo, "--target", "picture"
    assert "overwrite an input" in fault(clip, *surfaces, "--corners", "picture", "--overwrite")


@pytest.mark.parametrize("name", ["mine.py", "mine.nk"])
def test_a_script_of_the_users_is_not_replaced(name, clip):
    Path(name).write_text("# my own work\n")
    assert "--overwrite replaces it" in fault(clip, "--tracks", name)


def test_plain_txt_is_csv(clip):
    run("track", clip, "--frames", 1, "--tracks", "t.txt")
    assert Path("t.txt").read_text().startswith("frame,time,track,")
