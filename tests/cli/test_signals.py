"""Signals at any moment, and while a read or a write is stuck. SIFTCU_TEST_ROUNDS multiplies the random moments."""

import fcntl
import os
import random
import signal
import struct
import termios
import time
from pathlib import Path

import pytest
from every_command import (
    COMMANDS,
    COSTLY,
    LIGHT,
    PATIENCE,
    ROUNDS,
    arguments_of,
    check_whole,
    earlier_run,
    has_open,
    outputs,
    started,
    wait_for,
    write_inputs,
)
from harness import snapshot

SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]
BENCH_SECONDS = 4
ENDLESS = "track", "in/clip.y4m", "--loop", "--motion", "m.csv", "--features", "f"


@pytest.fixture(autouse=True)
def inputs(in_empty_folder):
    write_inputs()


def heed_signals():
    """Whatever the tests' own parent ignores."""
    for number in SIGNALS:
        signal.signal(number, signal.SIG_DFL)


def stop(process, number=signal.SIGTERM):
    process.send_signal(number)
    assert process.wait(PATIENCE) == 128 + number


def bytes_waiting(pipe):
    return struct.unpack("i", fcntl.ioctl(pipe, termios.FIONREAD, bytes(4)))[0]


def check_partial_results():
    assert not list(Path().rglob(".siftcu-*"))
    for path in outputs():
        if ".partial" in str(path):
            check_whole(path)
            path.unlink()


@pytest.mark.parametrize("name", COMMANDS)
def test_a_signal_at_any_moment(name):
    start = time.monotonic()
    complete = earlier_run(name) if name != "bench" else {}
    seconds, seeded = time.monotonic() - start if complete else BENCH_SECONDS, random.Random(name)
    for number in seeded.choices(SIGNALS, k=ROUNDS * (1 if name in COSTLY else 3)):
        with started(*arguments_of(name), preexec_fn=heed_signals) as process:
            time.sleep(seeded.uniform(0, 1.1) * seconds)
            process.send_signal(number)
            messages = process.communicate(timeout=PATIENCE)[1]
        assert process.returncode in (0, 128 + number, -number), messages  # the last is before main()
        assert not messages
        check_partial_results()
        assert sorted(map(str, outputs())) == sorted(complete)
        for path in outputs():
            if process.returncode != 0:
                assert path.read_text() == "old"
            elif name != "screenshot":
                assert path.read_bytes() == complete[str(path)]
            path.write_text("old")


@pytest.mark.parametrize(
    "command",
    [
        "track pipe --tracks t.csv --features f --video v.mp4",
        "track in/clip.y4m --mask pipe --tracks t.csv",
        "track in/clip.y4m --target pipe --corners c.csv",
        "extract pipe -o f.key",
        "extract in/photos/0.pgm --mask pipe -o f.key",
        "match in/photos/0.pgm pipe -o m.csv",
        "colmap pipe -o scene",
        "solve pipe -o scene",
        "solve in/clip.y4m --camera pipe -o scene",
        "track in/clip.y4m --points pipe --tracks t.csv",
        "stabilise pipe -o s.mp4",
        "bench pipe",
        "play pipe --screenshot s.png",
    ],
)
def test_a_signal_while_an_input_is_silent(command):
    os.mkfifo("pipe")
    before = snapshot()
    with started(*command.split(), *LIGHT) as process:
        wait_for(process, lambda: has_open(process, os.path.abspath("pipe")))
        stop(process)
        assert not process.stderr.read()
    assert snapshot() == before


def test_half_an_image_does_not_replace_the_features_of_a_whole_one():
    earlier_run("extract")
    os.mkfifo("pipe")
    with started("extract", "pipe", "-o", "f.key") as process, open("pipe", "wb", 0) as pipe:
        pipe.write(Path("in/photos/0.pgm").read_bytes()[:20000])
        wait_for(process, lambda: bytes_waiting(pipe) == 0)
        stop(process)
    assert Path("f.key").read_text() == "old"


def test_a_signal_while_a_named_pipe_has_no_reader():
    os.mkfifo("c.csv")
    before = snapshot()
    with started(*arguments_of("track")) as process:
        wait_for(process, lambda: has_open(process, ".siftcu-"))
        stop(process)
    assert snapshot() == before


@pytest.fixture
def stalled():
    """A run whose rows and messages go to a reader that takes none, as a pager does."""
    reader, writer = os.pipe()
    fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 4096)
    with started(
        *ENDLESS, "--tracks", "-", "--backend", "cpu", stdout=writer, stderr=writer, preexec_fn=heed_signals
    ) as process:
        os.close(writer)
        wait_for(process, lambda: bytes_waiting(reader) > 0)
        yield process
    os.close(reader)


def test_a_signal_while_a_reader_is_stalled(stalled):
    stop(stalled)
    assert {path.parts[0] for path in outputs()} == {"f.partial", "m.partial.csv"}
    check_partial_results()


def test_a_second_signal_ends_a_wait_that_the_first_does_not_and_leaves_nothing_behind():
    os.mkdir("f.partial")
    before, folder = snapshot(), os.open("f.partial", os.O_RDONLY)
    fcntl.flock(folder, fcntl.LOCK_EX)
    with started(*ENDLESS, *LIGHT, preexec_fn=heed_signals) as process:
        wait_for(process, lambda: list(Path().glob("f/.siftcu-*/*")))
        deadline = time.monotonic() + PATIENCE
        while process.poll() is None and time.monotonic() < deadline:
            process.send_signal(signal.SIGINT)
            time.sleep(0.05)
    os.close(folder)
    assert process.returncode == -signal.SIGINT
    assert snapshot() == before


def test_nohup_is_heeded():
    with started(*ENDLESS, *LIGHT, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)) as process:
        wait_for(process, lambda: has_open(process, ".siftcu-"))
        process.send_signal(signal.SIGHUP)
        stop(process)
