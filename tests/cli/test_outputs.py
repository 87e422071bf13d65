"""No run loses a file, or leaves a broken one."""

import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest
from every_command import LIGHT
from harness import PROGRAM, key_text, read_csv, refusal, run, write_clip


@pytest.fixture
def old():
    path = Path("out.csv")
    path.write_text("old")
    return path


@pytest.mark.parametrize("command", ["track missing --tracks", "extract missing -o", "match demo missing -o"])
def test_failure_leaves_the_output_untouched(command, old):
    old = old.rename("out.txt")
    refusal(*command.split(), old)
    assert old.read_text() == "old"
    assert os.listdir() == [old.name]


def test_write_error_leaves_the_output_untouched(old):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    clip = write_clip()
    assert "cannot write out.csv" in refusal("track", clip, "--tracks", old, "--quiet", preexec_fn=limit_file_size)
    assert old.read_text() == "old"
    assert sorted(os.listdir()) == [clip, old.name]


@pytest.mark.parametrize("command", ["extract photo.pgm -o -", "track photo.pgm --tracks -", "devices"])
def test_full_standard_output_is_a_failure(command, photo):
    with open("/dev/full", "w") as full:
        assert "cannot write standard output" in refusal(*command.split(), "--quiet", stdout=full)


@pytest.mark.parametrize("name", ["nowhere/out.key", "."])
def test_unwritable_output(name, photo):
    assert f"cannot write {name}" in refusal("extract", photo, "-o", name)


@pytest.mark.parametrize("alias", ["./photo", "soft", "hard"])
def test_output_never_overwrites_an_input(photo, alias):
    photo = Path(photo).rename("photo")
    before = Path(photo).read_bytes()
    os.symlink(photo, "soft")
    os.link(photo, "hard")
    assert "overwrite an input" in refusal("match", "demo", photo, "-o", alias)
    assert Path(photo).read_bytes() == before


def test_replacing_keeps_links_and_permissions(photo, old):
    old.chmod(0o640)
    os.symlink(old, "link")
    run("extract", photo, "-o", "link")
    assert os.path.islink("link")
    assert old.read_text() == key_text(photo)
    assert old.stat().st_mode & 0o777 == 0o640


def test_a_link_that_leads_nowhere_is_not_replaced(photo):
    os.symlink("unmounted/out.key", "link")
    assert "link that leads to no file" in refusal("extract", photo, "-o", "link")
    assert os.path.islink("link")


def test_new_file_follows_the_umask(photo):
    run("extract", photo, "-o", "new.key", umask=0o027)
    assert os.stat("new.key").st_mode & 0o777 == 0o640


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_interruption_writes_whole_frames_beside_the_output(number, old):
    clip = write_clip(width=240, height=180)
    with subprocess.Popen([PROGRAM, "track", clip, "--loop", *LIGHT, "--tracks", old]) as process:
        try:
            while process.poll() is None and not any(path.stat().st_size for path in Path().glob(".siftcu-*")):
                time.sleep(0.01)
            process.send_signal(number)
            assert process.wait(timeout=60) == 128 + number
        finally:
            process.kill()
    assert old.read_text() == "old"
    rows = read_csv(Path("out.partial.csv").read_text())
    assert len(rows) > 0
    assert len(rows) % 100 == 0
    assert sorted(os.listdir()) == [clip, old.name, "out.partial.csv"]
