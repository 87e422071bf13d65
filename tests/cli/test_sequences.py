"""Patterns and wildcards name a sequence, as a folder does."""

import shutil
from pathlib import Path

import pytest
from harness import key_text, read_csv, refusal, run, write_clip, write_png
from scenes import pan


def write_sequence(names):
    Path("in").mkdir()
    return [write_png(f"in/{name}", frame) for name, frame in zip(names, pan(len(names)), strict=True)]


def motion(*arguments, status=0):
    return run("track", *arguments, "--motion", "-", "--fps", 10, status=status)


@pytest.mark.parametrize(
    ("pattern", "numbers"),
    [("f_%04d.png", range(4)), ("%d.png", range(98, 102)), ("v2_%02d%%.png", range(5, 45, 10))],
)
def test_pattern_names_its_files_alone(pattern, numbers):
    files = write_sequence([pattern % number for number in numbers])
    wanted = motion("in", "--start", 0.1).stdout
    assert len(wanted.splitlines()) == 4
    for other in ["f_7.png", "0099.png", "f_0002.jpg"]:
        shutil.copy(files[0], f"in/{other}")
    assert motion(f"in/{pattern}", "--start", 0.1).stdout == wanted


def test_wildcard_is_in_natural_order_whoever_expands_it():
    files = write_sequence(["8.png", "9.png", "10.png", "11.png"])
    Path("in/notes.txt").touch()
    assert motion(*sorted(files)).stdout == motion("in/*").stdout == motion("in").stdout


@pytest.mark.parametrize("name", ["%d.png", "*.png", "1.png[0]", "[12].png"])
def test_a_file_of_that_very_name_wins(name):
    last = write_sequence(["1.png", "2.png", name])[-1]
    assert key_text(last) == key_text(shutil.copy(last, "plain.png"))


def test_a_gap_in_a_pattern_is_lost_frames():
    write_sequence(["1.png", "2.png", "5.png"])
    done = motion("in/%d.png", "--tracks", "t.csv", status=3)
    assert "5.png: there is a gap" in done.stderr and "2 frames lost" in done.stderr
    assert sorted(set(read_csv(Path("t.csv").read_text())["time"])) == [0, 0.1, 0.4]


@pytest.mark.parametrize("name", ["in/%04d.png", "in/*.jpg", "out/%d.png"])
def test_a_name_that_matches_nothing_is_refused(name):
    write_sequence(["1.png"])
    assert f"{name}: No such file" in refusal("track", name)


@pytest.mark.parametrize("command", ["play", "track", "bench"])
def test_several_videos_are_refused(command):
    assert "'a.y4m' is no image" in refusal(command, write_clip("a.y4m"), write_clip("b.y4m"), status=2)


@pytest.mark.parametrize("inputs", [["in/%d.png"], ["in/*.png"], ["in/1.png", "in/2.png"]])
def test_no_output_replaces_an_image_of_the_sequence(inputs):
    write_sequence(["1.png", "2.png"])
    assert "overwrite an input" in refusal("play", *inputs, "--screenshot", "in/2.png", "--overwrite")
