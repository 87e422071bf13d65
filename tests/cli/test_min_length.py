"""`track --min-length`, against the unfiltered output with its short tracks removed."""

import signal
from pathlib import Path

import numpy as np
import pytest
from every_command import LIGHT, PATIENCE, started, wait_for
from harness import read_csv, run, texture
from scenes import HEIGHT, WIDTH, blank, pan, read_rows, write_frames

COVERED, DARK = 20, 70  # frames: tracks outlast the first, and the second is more than they could be hidden for


@pytest.fixture
def clip():
    """A still scene whose left half is covered for a time, then a dark stretch, the scene again, and a cut to a pan."""
    scene = texture(WIDTH, HEIGHT, seed=1)
    covered = [np.hstack([blank(128)[:, : WIDTH // 2], scene[:, WIDTH // 2 :]])] * COVERED
    moving = pan(14, seed=2)
    return write_frames([*[scene] * 4, *covered, *[scene] * 2, *[blank(0)] * DARK, *[scene] * 2, *moving, blank(0)])


def is_long(tracks, min_length):
    _, inverse, lengths = np.unique(tracks, return_inverse=True, return_counts=True)
    return lengths[inverse] >= min_length


def features_in(folder):
    return {path.name: np.load(path) for path in Path(folder).iterdir()}


def test_a_pipe_gets_all_rows_of_long_tracks_and_no_others(clip, backend):
    arguments = "track", clip, *LIGHT, "--backend", backend, "--tracks", "-", "--motion"
    unfiltered = run(*arguments, "all.csv").stdout
    header, *lines = unfiltered.splitlines(keepends=True)
    rows = read_csv(unfiltered)
    assert {"lost", "cut"} <= {row["status"] for row in read_rows(Path("all.csv").read_text())}
    by_track = np.sort(rows, order=["track", "frame"])
    assert {COVERED, DARK} <= set(np.diff(by_track["frame"])[np.diff(by_track["track"]) == 0] - 1)

    for min_length in 1, 2, 7, 15, 1000:
        wanted = is_long(rows["track"], min_length)
        assert wanted.all() == (min_length == 1) and wanted.any() == (min_length < 1000)
        filtered = run(*arguments, "long.csv", "--min-length", min_length).stdout
        assert filtered == header + "".join(np.compress(wanted, lines))
        assert Path("long.csv").read_text() == Path("all.csv").read_text()


@pytest.mark.parametrize("options", [[], ["--loop", "--frames", 130]], ids=["once", "loop"])
def test_arrays_and_features_agree_and_the_summary_counts(clip, options):
    arguments = "track", clip, "--upscale", "off", "--max-features", 100, *options
    assert "left out" not in run(*arguments, "--tracks", "all.npy", "--features", "all").stderr
    summary = run(*arguments, "--tracks", "long.npy", "--features", "long", "--min-length", 7).stderr
    rows = np.load("all.npy")
    wanted = is_long(rows["track"], 7)
    assert np.load("long.npy").tobytes() == rows[wanted].tobytes()
    assert f"tracks left out for having fewer than 7 rows: {len(set(rows['track'][~wanted]))}\n" in summary

    unfiltered, filtered = features_in("all"), features_in("long")
    assert filtered.keys() == unfiltered.keys()
    for name, frame in unfiltered.items():
        assert filtered[name].tobytes() == frame[np.isin(frame["track"], rows["track"][wanted])].tobytes()


def test_an_interrupted_run_ends_as_if_the_video_had():
    arguments = "track", write_frames(pan(30)), "--loop", *LIGHT, "--min-length", 5, "--tracks", "t.npy"
    with started(*arguments, "--motion", "m.csv", "--features", "f") as process:
        wait_for(process, lambda: any(Path("f").glob(".siftcu-*/*")))
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=PATIENCE) == 128 + signal.SIGINT
    run(*arguments, "--frames", len(read_rows(Path("m.partial.csv").read_text())))
    assert len(np.load("t.npy")) > 0
    assert Path("t.partial.npy").read_bytes() == Path("t.npy").read_bytes()
