"""A small run of each command with all its outputs, and a check that files are whole."""

import os
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
from harness import PROGRAM, run, write_pnm
from scenes import pan, read_rows, write_frames
from solved import read_ply

ROUNDS = int(os.environ.get("SIFTCU_TEST_ROUNDS", 1))
PATIENCE = 60  # seconds
LIGHT = ["--upscale", "off", "--max-features", "100", "--quiet"]
COMMANDS = {
    "track": "track in/clip.y4m --tracks t.npy --motion m.csv --features f --target in/photos/0.pgm --corners c.csv",
    "track-csv": "track in/clip.y4m --tracks t.csv --mask in/clip.y4m --min-length 2 --path p.txt",
    "track-chosen": "track in/clip.y4m --points in/p.csv --tracks t.py --overwrite "
    "--region 30,30,110,30,110,90,30,90 --corners c.ae.txt",
    "extract": "extract in/photos/0.pgm -o f.key",
    "match": "match in/photos/0.pgm in/photos/1.pgm -o m.csv",
    "colmap": "colmap in/clip.y4m -o scene --overwrite",
    "colmap-photos": "colmap in/photos -o scene --overwrite",
    "solve": "solve in/clip.y4m -o scene --overwrite --images 2",
    "stabilise": "stabilise in/clip.y4m -o s.mp4",
    "video": "track in/clip.y4m --frames 3 --video v.mp4",
    "picture": "match in/photos/0.pgm in/photos/1.pgm --picture p.png",
    "screenshot": "play in/clip.y4m --frames 2 --screenshot s.png",
    "bench": "bench in/clip.y4m --json",
}
COSTLY = ["video", "picture", "screenshot", "bench"]  # these get fewer tries
WRITERS = [name for name in COMMANDS if name != "bench"]


def write_inputs():
    frames = [np.maximum(frame, 1) for frame in pan(36)[::3]]
    Path("in/photos").mkdir(parents=True)
    write_frames(frames, "in/clip.y4m")
    Path("in/p.csv").write_text("frame,x,y\n0,80,60\n5,100,50\n")
    for number in range(3):
        write_pnm(f"in/photos/{number}.pgm", frames[2 * number])


def arguments_of(name):
    return [*COMMANDS[name].split(), *LIGHT]


def outputs():
    return [path for path in sorted(Path().rglob("*")) if path.is_file() and path.parts[0] != "in"]


def earlier_run(name):
    """Runs the command, and marks its files so that replacing one shows. Gives what they held."""
    run(*arguments_of(name))
    written = {str(path): path.read_bytes() for path in outputs()}
    for path in outputs():
        path.write_text("old")
    return written


def check_whole(path):
    data = path.read_bytes()
    if path.suffix == ".csv":
        assert data.endswith(b"\n") and data.startswith((b"frame,", b"x1,"))
        read_rows(data.decode())
    elif path.suffix == ".npy":
        assert len(data) == 320 + np.load(path).nbytes
    elif path.suffix == ".key":
        assert len(data.split()) == 2 + 132 * int(data.split()[0])
    elif path.suffix in (".txt", ".yaml", ".usda", ".py", ".json"):
        assert data.endswith(b"\n") or not data
    elif path.suffix == ".ply":
        read_ply(path)
    elif path.suffix == ".bin":
        assert len(data) >= 8  # its count
    elif path.suffix == ".db":
        with closing(sqlite3.connect(f"file:{path}?immutable=1", uri=True)) as database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    else:
        run("track", path, *LIGHT)


@contextmanager
def started(*arguments, **options):
    options.setdefault("stdout", subprocess.DEVNULL)
    options.setdefault("stderr", subprocess.PIPE)
    with subprocess.Popen([PROGRAM, *map(str, arguments)], **options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for(process, condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.005)


def has_open(process, name):
    try:
        return any(name in os.readlink(link) for link in Path(f"/proc/{process.pid}/fd").iterdir())
    except FileNotFoundError:
        return False
