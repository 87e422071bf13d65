"""Every command, with a disk that fills, a folder that refuses it and a pipe that nobody reads.

A limit on the size of files stands in for a full disk. SIFTCU_TEST_ROUNDS multiplies the sizes that are tried."""

import ctypes
import os
import random
import resource
import signal
import subprocess
from pathlib import Path

import pytest
from every_command import COSTLY, LIGHT, ROUNDS, WRITERS, arguments_of, earlier_run, outputs, write_inputs
from harness import PROGRAM, build_stand_in, key_text, refusal, run, snapshot

PR_CAPBSET_DROP, CAP_DAC_OVERRIDE = 24, 1
PRINTERS = [
    "track in/clip.y4m --tracks -",
    "track in/clip.y4m --motion -",
    "extract in/photos/0.pgm -o -",
    "match in/photos/0.pgm in/photos/1.pgm -o -",
    "match in/photos/0.pgm in/photos/1.pgm",
    "colmap in/photos -o scene --overwrite",
    "camera --list",
    "--version",
    "--help",
]


@pytest.fixture(autouse=True)
def inputs(in_empty_folder):
    write_inputs()


@pytest.fixture(scope="module")
def failing_close(tmp_path_factory):
    return build_stand_in("failing_close.c", tmp_path_factory)


@pytest.fixture(scope="module")
def failing_rename(tmp_path_factory):
    return build_stand_in("failing_rename.c", tmp_path_factory)


def room_for(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def heed_permissions():
    """Only root is allowed to, and only root needs to."""
    ctypes.CDLL(None).prctl(PR_CAPBSET_DROP, ctypes.c_ulong(CAP_DAC_OVERRIDE))


@pytest.mark.parametrize("name", WRITERS)
def test_a_failed_write_changes_nothing(name, failing_close):
    largest = max(map(len, earlier_run(name).values()))
    before, seeded = snapshot(), random.Random(name)
    middles = [seeded.randrange(largest // 2) for _ in range(ROUNDS - (name in COSTLY))]
    last = largest - 1 if name != "screenshot" else largest // 2  # the readout's times vary
    for size in [0, *middles, last]:
        assert "cannot" in refusal(*arguments_of(name), preexec_fn=room_for(size)), size
        assert snapshot() == before, size

    if name != "colmap-photos":  # which closes no stream
        told = refusal(*arguments_of(name), env=os.environ | {"LD_PRELOAD": failing_close})
        assert "cannot write" in told and "No space left" in told
        assert snapshot() == before

    for folder in [Path(), *Path().glob("*/")]:
        folder.chmod(0o555 if folder.is_dir() else 0o644)
    told = refusal(*arguments_of(name), preexec_fn=heed_permissions)
    assert "cannot write" in told and "Permission denied" in told
    assert snapshot() == before


def test_a_protected_file_is_not_replaced():
    earlier_run("extract")
    os.chmod("f.key", 0o444)
    assert "cannot write f.key: Permission denied" in refusal(*arguments_of("extract"), preexec_fn=heed_permissions)
    assert Path("f.key").read_text() == "old"


@pytest.mark.parametrize("command", PRINTERS)
def test_standard_output_that_is_full_closed_or_unread(command):
    arguments = *command.split(), *LIGHT
    with open("/dev/full", "w") as full:
        assert "cannot write standard output: No space left" in refusal(*arguments, stdout=full)
    assert "cannot write standard output" in refusal(*arguments, preexec_fn=lambda: os.close(1))
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as unread:
        assert run(*arguments, stdout=unread, status=128 + signal.SIGPIPE).stderr == ""
    assert not list(Path().rglob(".siftcu-*"))


@pytest.mark.parametrize(
    "command",
    [
        "track in/clip.y4m --video pipe.mkv",
        "match in/photos/0.pgm in/photos/1.pgm --picture pipe.png",
        "play in/clip.y4m --frames 1 --screenshot pipe.png",
    ],
)
def test_pictures_for_a_reader_that_has_left(command):
    os.symlink("/dev/stdout", command.split()[-1])
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as unread:
        assert run(*command.split(), *LIGHT, stdout=unread, status=128 + signal.SIGPIPE).stderr == ""


@pytest.mark.parametrize(("option", "name"), [("--tracks", "pipe.npy"), ("--video", "pipe.mp4")])
def test_a_format_that_must_seek_refuses_a_pipe(option, name):
    os.symlink("/dev/stdout", name)
    assert "a pipe does not allow" in refusal("track", "in/clip.y4m", option, name)


@pytest.mark.parametrize("name", ["match", "colmap-photos"])
def test_a_result_that_cannot_be_printed_changes_nothing(name):
    for replaces in (False, True):
        if replaces:
            earlier_run(name)
        before = snapshot()
        with open("/dev/full", "w") as full:
            refusal(*arguments_of(name), stdout=full)
        assert snapshot() == before


@pytest.mark.parametrize("exchange", ["yes", "no"])
@pytest.mark.parametrize("name", ["track", "colmap-photos"])
def test_a_failed_rename_undoes_those_before_it(name, exchange, failing_rename):
    complete = earlier_run(name)
    outputs()[0].unlink()
    before = snapshot()
    environment = os.environ | {"LD_PRELOAD": failing_rename, "EXCHANGE": exchange}
    for busy in {"track": ["features-000005.npy", "t.npy", "c.csv"]}.get(name, ["1.pgm", "database.db"]):
        told = refusal(*arguments_of(name), env=environment | {"BUSY": busy})
        assert f"{busy}: Device or resource busy" in told
        assert snapshot() == before
    run(*arguments_of(name), env=environment | {"BUSY": "none"})
    assert {str(path): path.read_bytes() for path in outputs()} == complete


def test_messages_stay_out_of_the_results_when_standard_error_is_closed():
    run("extract", "in/photos/0.pgm", "-o", "f.key", "--device", 255, preexec_fn=lambda: os.close(2))
    assert Path("f.key").read_text() == key_text("in/photos/0.pgm", "--backend", "cpu")


def test_a_pipe_that_does_not_block_gets_everything():
    command = [PROGRAM, "track", "in/clip.y4m", "--tracks", "-", "--quiet"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, pipesize=4096, preexec_fn=lambda: os.set_blocking(1, False)
    ) as process:
        text = process.stdout.read().decode()
    assert process.returncode == 0
    assert text == run(*command[1:]).stdout
