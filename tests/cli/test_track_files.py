"""The files of `track`, several at once, and its progress bar."""

import contextlib
import os
import pty
import re
import resource
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from harness import PROGRAM, read_csv, refusal, run, snapshot, tracks
from scenes import blank, pan, read_rows, write_frames

EVERY_FILE = ["--tracks", "t.npy", "--motion", "m.csv", "--features", "features"]


@pytest.fixture
def clip():
    return write_frames(pan(4))


@pytest.fixture
def earlier_run(clip):
    run("track", clip, *EVERY_FILE)
    return snapshot()


def test_npy_and_features_hold_what_the_csv_does(backend):
    clip = write_frames([*pan(3), blank(0)])
    run("track", clip, *EVERY_FILE, "--backend", backend)
    wanted, array = tracks(clip, "--backend", backend), np.load("t.npy")
    assert array.dtype.names == wanted.dtype.names
    for name in wanted.dtype.names:
        assert array[name] == pytest.approx(wanted[name], abs=0.00051)

    assert sorted(os.listdir("features")) == [f"features-00000{frame}.npy" for frame in range(4)]
    frames = [np.load(path) for path in sorted(Path("features").iterdir())]
    assert len(frames[3]) == 0
    assert np.concatenate(frames)[list(array.dtype.names)].tolist() == array.tolist()
    _, before, after = np.intersect1d(frames[1]["track"], frames[2]["track"], return_indices=True)
    first, second = frames[1]["descriptor"][before].astype(float), frames[2]["descriptor"][after].astype(float)
    assert np.linalg.norm(second, axis=1) == pytest.approx(512, abs=8)
    assert np.mean(np.argmax(first @ second.T, axis=1) == np.arange(len(first))) > 0.95


def test_error_ends_each_record_and_moves_no_other_field(clip):
    run("track", clip, *EVERY_FILE)
    rows, frame = np.load("t.npy"), np.load("features/features-000003.npy")
    released = {"frame": 0, "time": 8, "track": 16, "x": 24, "y": 28, "scale": 32, "angle": 36, "response": 40}
    for array, last in (rows, {"error": 45}), (frame, {"descriptor": 45, "error": 173}):
        assert {name: field[1] for name, field in array.dtype.fields.items()} == released | {"background": 44} | last
        assert array.itemsize == last["error"] + 4
    assert np.all(np.isfinite(rows["error"]) & (rows["error"] > 0)) and np.median(rows["error"]) < 1


def test_arrays_of_the_first_release_are_replaced(clip):
    fields = (
        "('frame','<i8'),('time','<f8'),('track','<i8'),('x','<f4'),('y','<f4'),('scale','<f4'),('angle','<f4'),"
        "('response','<f4'),('background','|u1')"
    )
    released = {"t.npy": fields, "features/features-000000.npy": fields + ",('descriptor','|u1',(128,))"}
    os.mkdir("features")
    for name, listed in released.items():
        header = f"{{'descr':[{listed}],'fortran_order':False,'shape':(0,)}}"
        Path(name).write_bytes(b"\x93NUMPY\1\0\x36\1" + header.ljust(309).encode() + b"\n")
        assert "error" not in np.load(name).dtype.names
    run("track", clip, *EVERY_FILE)
    assert all(np.load(name).dtype.names[-1] == "error" for name in released)


def test_npy_may_be_empty():
    run("track", write_frames([blank(0)]), "--tracks", "t.NPY")
    assert np.load("t.NPY").shape == (0,)


def test_features_replace_an_earlier_run_and_nothing_else(clip, earlier_run):
    Path("features/000003.npy").write_text("mine")
    run("track", clip, "--features", "features/", "--frames", 1, "--motion", "features/m.csv")
    assert sorted(os.listdir("features")) == ["000003.npy", "features-000000.npy", "m.csv"]


@pytest.mark.parametrize(
    ("options", "told"),
    [
        ("--tracks - --motion -", "both go to standard output"),
        ("--tracks - --motion /dev/stdout", "both go to standard output"),
        ("--tracks new.csv --motion features/../new.csv", "both go to"),
        ("--tracks m.csv --motion ./m.csv", "both go to"),
        ("--features features --tracks ./features/features-000001.npy", "both go to"),
        ("--features new --tracks new/features-000009.npy", "both go to"),
        ("--features new --tracks new", "cannot write new"),
        ("--features new --tracks new/t.csv --motion nowhere/m.csv", "cannot write nowhere/m.csv"),
        ("--features m.csv", "cannot write m.csv: Not a directory"),
        ("--tracks t.npy --features features --motion /dev/full", "cannot write /dev/full"),
        ("--motion m.csv --mask t.npy --tracks t.npy", "overwrite an input"),
        ("--target m.csv --corners m.csv", "overwrite an input"),
    ],
)
def test_a_refused_output_changes_nothing(clip, earlier_run, options, told):
    assert told in refusal("track", clip, *options.split(), "--max-features", 9, "--quiet")
    assert snapshot() == earlier_run


@pytest.mark.parametrize(("frames", "points", "told"), [(1, 200, "write features:"), (8, 100, "write t.npy:")])
def test_one_failed_write_leaves_every_output_untouched(clip, earlier_run, frames, points, told):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20000, 20000))

    options = ["--loop", "--frames", frames, "--max-features", points]
    assert told in refusal("track", clip, *EVERY_FILE, *options, "--quiet", preexec_fn=limit_file_size)
    assert snapshot() == earlier_run


def test_interruption_leaves_every_file_valid_and_ending_together(clip, earlier_run):
    with subprocess.Popen([PROGRAM, "track", clip, "--loop", "--max-features", "30", *EVERY_FILE]) as process:
        try:
            while process.poll() is None and len(list(Path("features").glob(".siftcu-*/*"))) < 4:
                time.sleep(0.01)
            process.send_signal(signal.SIGINT)
            assert process.wait(timeout=60) == 128 + signal.SIGINT
        finally:
            process.kill()
    assert {name: held for name, held in snapshot().items() if ".partial" not in name} == earlier_run
    assert len(np.load("t.partial.npy")) == 30 * len(read_rows(Path("m.partial.csv").read_text()))
    assert [len(np.load(path)) for path in Path("features.partial").iterdir()] == [30] * 4


def test_a_reader_that_leaves_stops_the_run_quietly(clip):
    command = [PROGRAM, "track", clip, "--loop", "--quiet", "--motion", "-", "--tracks", "t.csv"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline().startswith(b"frame,")
            process.stdout.close()
            assert process.wait(timeout=60) == 128 + signal.SIGPIPE
            assert process.stderr.read() == b""
        finally:
            process.kill()
    assert sorted(os.listdir()) == [clip, "t.partial.csv"]
    assert len(read_csv(Path("t.partial.csv").read_text())) > 0


def on_a_terminal(*arguments):
    """What a run writes to standard error."""
    ours, theirs = pty.openpty()
    text = b""
    with subprocess.Popen([PROGRAM, *arguments], stderr=theirs), open(ours, "rb", 0) as terminal:
        os.close(theirs)
        with contextlib.suppress(OSError):  # how a terminal ends
            while part := terminal.read(4096):
                text += part
    return text.decode()


def test_progress_shows_only_on_a_terminal(clip):
    shown = on_a_terminal("track", clip)
    assert re.search(r"\r 25% \[#{5} {15}\] 0:00:\d\d left, frame 1 of 4, [\d.]+ fps", shown)
    assert re.search(r"\r +\rsiftcu: 4 frames in", shown)
    assert "frame 1 of 9," in on_a_terminal("track", clip, "--loop", "--frames", "9")
    assert "frame 1 of 2," in on_a_terminal("track", clip, "--start", "0.04", "--duration", "0.08")
    assert on_a_terminal("track", clip, "--quiet") == ""
    assert "left" not in run("track", clip).stderr
