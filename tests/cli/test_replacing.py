"""What a run may replace, and who may then read it."""

import fcntl
import os
import re
import shutil
import signal
import struct
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from every_command import LIGHT, WRITERS, arguments_of, check_whole, outputs, started, wait_for, write_inputs
from harness import ffmpeg, refusal, run, snapshot, texture, write_png

CLIP, PHOTO = "in/clip.y4m", "in/photos/0.pgm"
SHORT = [CLIP, "--frames", 2, *LIGHT]
ACCESS_LIST = "system.posix_acl_access"


@pytest.fixture(autouse=True)
def inputs(in_empty_folder):
    write_inputs()


def mode(path):
    return os.stat(path).st_mode & 0o777


def check_spared(*arguments):
    before = snapshot()
    assert "--overwrite replaces it" in refusal(*arguments)
    assert snapshot() == before


@pytest.mark.parametrize("muxer", ["mpegts", "asf", "ogg", "yuv4mpegpipe", "rawvideo", "gif"])
def test_no_table_replaces_a_video_whatever_its_name(muxer):
    ffmpeg("-i", CLIP, "-frames:v", 2, "-f", muxer, "first")
    check_spared("track", "--tracks", "first", *SHORT)
    check_spared("extract", "-o", "first", PHOTO)


@pytest.mark.parametrize(
    "content",
    [b"P2\n2 1\n255\n7 200\n", b"P5\n9 9\n255\n" + b"A" * 81, b'<?xml version="1.0"?>\n<svg width="9" height="9"/>\n'],
    ids=["plain PGM", "flat PGM", "SVG"],
)
def test_a_picture_made_of_letters_is_not_text(content):
    Path("first").write_bytes(content)
    check_spared("track", "--motion", "first", *SHORT)


@pytest.mark.parametrize("text", ["", "old", "a;b\r\n1;2\r\n", "\ufeffé\t" * 50000, "4,44,4.4\n" * 500], ids=len)
def test_text_is_replaced(text):
    Path("m.csv").write_text(text)
    run("track", *SHORT, "--motion", "m.csv")
    check_whole(Path("m.csv"))


@pytest.mark.parametrize("ending", ["mp4", "MOV", "mkv"])
def test_an_overlay_replaces_an_overlay_but_not_an_edit_of_one(ending):
    for frames in (12, 1):
        run("track", CLIP, "--frames", frames, *LIGHT, "--video", f"v.{ending}")
    edit = ffmpeg("-i", f"v.{ending}", "-c", "copy", "-metadata", "title=siftcu", f"edit.{ending}")
    check_spared("track", "--video", edit, *SHORT)
    run("track", "--video", edit, *SHORT, "--overwrite")
    assert run("track", edit, "--motion", "-", *LIGHT).stdout.count("\n") == 3


@pytest.mark.parametrize("command", [f"play {CLIP} --frames 1 --screenshot", f"match {PHOTO} {PHOTO} --picture"])
def test_a_drawing_replaces_a_drawing_but_not_a_photograph(command):
    arguments = *command.split(), write_png("p.png", texture(40, 30)), *LIGHT
    check_spared(*arguments)
    run(*arguments, "--overwrite")
    run(*arguments)


@pytest.mark.parametrize("name", ["t.npy", "f/features-000000.npy", "f/features-000999.npy"])
def test_an_array_that_the_user_saved_is_spared(name):
    arguments = "track", *SHORT, "--tracks", "t.npy", "--features", "f"
    run(*arguments)
    run(*arguments)
    np.save(name, np.load("t.npy")[:5])
    check_spared(*arguments)
    run(*arguments, "--overwrite")
    assert len(np.load("t.npy")) == 200 == sum(len(np.load(path)) for path in Path("f").iterdir())


def test_overwrite_spares_an_input():
    assert "overwrite an input" in refusal("track", shutil.copy(CLIP, "clip"), "--tracks", "clip", "--overwrite")


@pytest.mark.parametrize("name", ["track", "extract", "match", "colmap", "colmap-photos"])
def test_a_read_only_file_is_refused_even_with_overwrite(name):
    run(*arguments_of(name))
    before = snapshot()
    for path in {outputs()[0], outputs()[1 % len(outputs())], outputs()[-1]}:
        path.chmod(0o444)
        assert f"{path}: Permission denied" in refusal(*arguments_of(name), "--overwrite")
        assert snapshot() == before
        path.chmod(0o644)


@pytest.mark.parametrize("name", WRITERS)
def test_a_second_run_replaces_each_file_and_keeps_it_private(name):
    run(*arguments_of(name))
    group = max([os.getgid(), *os.getgroups()]) if os.getuid() else 4321
    for path in outputs():
        os.chown(path, -1, group)
        path.chmod(0o640)
    files = {path.stat().st_ino for path in outputs()}
    run(*arguments_of(name), umask=0)
    assert {(mode(path), path.stat().st_gid) for path in outputs()} == {(0o640, group)}
    assert files.isdisjoint(path.stat().st_ino for path in outputs())


def test_an_access_list_stays():
    """Its mask looks like the group's bits, so the mode alone would let the group read."""
    anyone = 0xFFFFFFFF
    entries = [(0x01, 6, anyone), (0x02, 4, os.getuid()), (0x04, 0, anyone), (0x10, 4, anyone), (0x20, 0, anyone)]
    wanted = struct.pack("<I", 2) + b"".join(struct.pack("<HHI", *entry) for entry in entries)
    run(*arguments_of("track"))
    try:
        for path in outputs():
            os.setxattr(path, ACCESS_LIST, wanted)
    except OSError:
        pytest.skip("this file system has no access lists")
    run(*arguments_of("track"))
    assert {os.getxattr(path, ACCESS_LIST) for path in outputs()} == {wanted}


def test_copies_of_photographs_are_as_private_as_they_are():
    for path, bits in [("0.pgm", 0o600), ("1.pgm", 0o440), ("2.pgm", 0o666), (".", 0o750)]:
        os.chmod(f"in/photos/{path}", bits)
    for _ in range(2):
        run(*arguments_of("colmap-photos"), umask=0o022)
        assert [mode(f"scene/images/{path}") for path in ("0.pgm", "1.pgm", "2.pgm", ".")] == [
            0o600,
            0o640,
            0o644,
            0o750,
        ]


def interrupt(*arguments):
    with started("track", CLIP, "--loop", *LIGHT, "--features", "f", *arguments) as process:
        wait_for(process, lambda: list(Path().glob("f/.siftcu-*/*")))
        process.terminate()
        return process.wait()


def test_partial_results_follow_the_same_rules():
    Path("t.npy").touch(0o600)
    Path("f").mkdir(0o700)
    for _ in range(2):
        assert interrupt("--tracks", "t.npy") == 128 + signal.SIGTERM
        assert (mode("t.partial.npy"), mode("f.partial")) == (0o600, 0o700)
    np.save("t.partial.npy", [1, 2])
    before = snapshot()
    assert interrupt("--tracks", "t.npy") == 1
    assert snapshot() == before


def is_waiting_for_a_lock(process):
    return re.search(rf"-> FLOCK .* {process.pid} ", Path("/proc/locks").read_text())


def test_runs_into_one_folder_take_turns():
    Path("f").mkdir()
    folder = os.open("f", os.O_RDONLY)
    fcntl.flock(folder, fcntl.LOCK_EX)
    arguments = "track", CLIP, *LIGHT, "--features", "f"
    with started(*arguments, "--max-features", 7) as long, started(*arguments, "--frames", 5) as short:
        for process in (long, short):
            wait_for(process, partial(is_waiting_for_a_lock, process))
        assert not list(Path("f").glob("features-*"))
        os.close(folder)
        assert long.wait() == short.wait() == 0
    assert [len(np.load(path)) for path in Path("f").iterdir()] in ([7] * 12, [100] * 5)


@pytest.mark.parametrize("name", ["/dev/fd/{}", "/proc/self/fd/{}", "link", "/dev/stderr", "/dev/stdout", "-"])
@pytest.mark.parametrize("opening", ["a", "r+"])
def test_a_descriptor_is_written_where_it_stands(name, opening):
    table = run("track", *SHORT, "--motion", "-").stdout
    Path("all.csv").write_text("earlier\n")
    with open("all.csv", opening) as file:
        file.seek(0, os.SEEK_END)
        os.symlink(f"/dev/fd/{file.fileno()}", "link")
        stream = {"/dev/stderr": "stderr", "/dev/stdout": "stdout", "-": "stdout"}.get(name)
        given = {stream: file} if stream else {"pass_fds": [file.fileno()]}
        with started("track", *SHORT, "--motion", name.format(file.fileno()), **given) as process:
            assert process.wait() == 0
    assert Path("all.csv").read_text() == "earlier\n" + table


def test_a_descriptor_that_was_not_given_for_writing_is_refused():
    Path("notes").write_text("mine")
    with open("notes") as file:
        assert "Bad file descriptor" in refusal("track", *SHORT, "--motion", "/dev/stdin", stdin=file)
    assert "cannot write /dev/fd/3" in refusal("track", *SHORT, "--tracks", "t.csv", "--motion", "/dev/fd/3")
    assert (Path("notes").read_text(), outputs()) == ("mine", [Path("notes")])


def test_only_a_format_that_never_seeks_is_appended():
    with open("all", "a") as file:
        for ending in ("npy", "mp4", "mkv"):
            os.symlink(f"/dev/fd/{file.fileno()}", f"link.{ending}")
        for option in (["--tracks", "link.npy"], ["--video", "link.mp4"]):
            assert "appending does not allow" in refusal("track", *SHORT, *option, pass_fds=[file.fileno()])
        run("track", *SHORT, "--video", "link.mkv", pass_fds=[file.fileno()])
    check_whole(Path("all"))


@pytest.mark.parametrize("ending", ["json", "XLSX", "parquet", "npz", "xml", "tsv", "csv.gz", "ts"])
def test_an_ending_that_names_another_format_is_refused(ending):
    for command, written in [
        ("track demo --tracks", "CSV (.csv) or a NumPy array (.npy)"),
        ("track demo --motion", "CSV"),
        ("track demo --target t.png --corners", "CSV"),
        ("match demo demo -o", "CSV"),
        ("extract demo -o", "Lowe's text format"),
    ]:
        assert f"writes {written}" in refusal(*command.split(), f"t.{ending}", "--overwrite", status=2)


def test_our_own_endings_are_not_interchangeable():
    for command in ("extract demo -o t.csv", "match demo demo -o t.key", "track demo --motion t.npy"):
        assert "misnamed" in refusal(*command.split(), status=2)


@pytest.mark.parametrize("name", ["t", "t.txt", "t.dat", "t.out", "t.json.tmp", "run.2024", "tmp.Xk3f9", "d.json/t"])
def test_a_neutral_ending_gets_csv(name):
    Path("d.json").mkdir()
    run("track", *SHORT, "--tracks", name)
    assert Path(name).read_text().startswith("frame,time,track,")
