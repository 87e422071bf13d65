"""Numbers are the same in every locale, and a file's name is only ever a name."""

import json
import os
import shutil
import signal
import sqlite3
import subprocess
import unicodedata
from contextlib import closing
from pathlib import Path

import pytest
from every_command import LIGHT, arguments_of, check_whole, outputs, started, wait_for, write_inputs
from harness import build_stand_in, refusal, run, snapshot

NAMES = {
    "quotes": 'it\'s "a" $(touch x) `y`; DROP TABLE images; -- \\',
    "controls": "two\nlines\r\x1b[2J\x9b0m\x7f\u2028",
    "formats": "%d %03d %s%n *[a]?{b}",
    "dash": "-o",
    "protocol": "concat:a|b",
    "scheme": "file:c?mode=memory#d",
    "bytes": os.fsdecode(b"caf\xe9\x9b\xf8"),
    "long": "é" * 125,
}
COMMA_LOCALE = 'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n'


@pytest.fixture(autouse=True)
def inputs(in_empty_folder):
    write_inputs()


@pytest.fixture(scope="module")
def with_commas(tmp_path_factory):
    """An environment whose locale has a decimal comma."""
    folder = tmp_path_factory.mktemp("locales")
    subprocess.run(["localedef", "--quiet", "--force", folder / "comma"], input=COMMA_LOCALE, text=True)
    environment = os.environ | {"LOCPATH": str(folder), "LC_ALL": "comma"}
    assert subprocess.check_output(["printf", "%.1f", "1"], env=environment) == b"1,0"
    return environment


@pytest.fixture(scope="module")
def adopting_commas(with_commas, tmp_path_factory):
    return with_commas | {"LD_PRELOAD": build_stand_in("adopting_locale.c", tmp_path_factory)}


def is_plain(text):
    return not any(unicodedata.category(character) in ("Cc", "Zl") for character in text)


@pytest.mark.parametrize("name", ["track", "track-csv", "extract", "match", "colmap"])
def test_a_decimal_comma_changes_no_result(name, adopting_commas):
    arguments = *arguments_of(name), "--contrast", "0.003", "--start", "0:00.0"
    usual = run(*arguments).stdout, snapshot()
    assert (run(*arguments, env=adopting_commas).stdout, snapshot()) == usual


def test_a_decimal_comma_stays_out_of_json_and_options(adopting_commas):
    assert json.loads(run(*arguments_of("bench"), "--frames", 2, env=adopting_commas).stdout)["features"] == 100
    assert "--ratio" in refusal(*arguments_of("match"), "--ratio", "0,8", env=adopting_commas, status=2)


@pytest.mark.parametrize("name", NAMES.values(), ids=NAMES)
def test_any_name_serves_for_inputs_and_outputs(name):
    usual = run("track", "in/clip.y4m", "--tracks", "-", "--mask", "in/clip.y4m", "--frames", 2, *LIGHT).stdout
    shutil.copy("in/clip.y4m", f"{name}.y4m")
    files = "--tracks", f"{name}.csv", "--features", name, "--mask", f"{name}.y4m"
    run("track", *files, "--frames", 2, *LIGHT, "--", f"{name}.y4m")
    assert Path(f"{name}.csv").read_text() == usual
    assert sorted(os.listdir()) == sorted(["in", name, f"{name}.csv", f"{name}.y4m"])

    shutil.copy("in/photos/0.pgm", f"{name}.pgm")
    run("extract", "-o", f"{name}.key", *LIGHT, "--", f"{name}.pgm")
    check_whole(Path(f"{name}.key"))


@pytest.mark.parametrize("name", NAMES.values(), ids=NAMES)
def test_messages_show_any_name_as_one_plain_line(name):
    for arguments, status in [(["track", "--", name], 1), (["--", name], 2), (["play", "--view", name], 2)]:
        told = refusal(*arguments, status=status)
        assert is_plain(told)
        assert name in told or not name.isprintable()


def test_colmap_takes_any_name_and_prints_a_command_that_a_shell_reads_back():
    folder = "-" + NAMES["quotes"] + NAMES["controls"] + NAMES["formats"] + NAMES["bytes"]
    photos = sorted(f"{NAMES[kind]}.pgm" for kind in ("quotes", "formats", "scheme"))
    for number, name in enumerate(photos):
        os.rename(f"in/photos/{number}.pgm", f"in/photos/{name}")
    (command,) = run("colmap", "in/photos", "-o", folder, *LIGHT).stdout.splitlines()
    assert is_plain(command)
    words = subprocess.check_output(["bash", "-c", f"printf '%s\\0' {command}"]).split(b"\0")
    with closing(sqlite3.connect(words[3])) as database:
        assert sorted(name for (name,) in database.execute("SELECT name FROM images")) == photos
    assert sorted(os.listdir(os.fsdecode(words[5]))) == photos
    assert sorted(os.listdir()) == [folder, "in"]


def test_names_past_the_limits_are_refused_before_any_work():
    assert "File name too long" in refusal("track", "in/clip.y4m", "--loop", "--tracks", "x" * 256)
    assert "after '--tracks' is longer" in refusal("track", "in/clip.y4m", "--tracks", "x" * 100000, status=2)


def test_the_longest_name_keeps_its_partial_results():
    name = "x" * 251
    with started(
        "track", "in/clip.y4m", "--loop", "--tracks", f"{name}.csv", "--features", f"{name}_dir", *LIGHT
    ) as process:
        wait_for(process, lambda: list(Path().glob("*/.siftcu-*/*")))
        process.terminate()
        assert process.wait() == 128 + signal.SIGTERM
    assert {path.parts[0] for path in outputs()} == {f"{name[:243]}.partial.csv", f"{name[:247]}.partial"}
