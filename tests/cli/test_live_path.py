"""Live poses: `track --path`, and their times in `bench`."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
from every_command import started
from harness import run
from scenes import read_rows, write_frames
from solved import FRAMES, ORBIT, TRIPOD, Poses, film, write_calibration


def test_each_pose_comes_from_the_frames_so_far(backend):
    command = "track", write_frames(film(ORBIT)), "--camera", write_calibration(), "--backend", backend, "--path", "-"
    whole = run(*command, "--motion", "motion.csv")
    times = [row["time"] for row in read_rows(Path("motion.csv").read_text())]
    assert [line.split()[0] for line in whole.stdout.splitlines()] == times
    assert np.less(Poses.parse(whole.stdout).errors(ORBIT), (0.15, 3)).all()
    assert f"{FRAMES} of {FRAMES} frames posed" in whole.stderr and "shot" not in whole.stderr
    assert run(*command, "--frames", 8).stdout.splitlines() == whole.stdout.splitlines()[:8]


def test_a_new_shot_is_marked():
    result = run("track", write_frames([*film(TRIPOD)[:6], *film(ORBIT)[:6]]), "--path", "path.txt", "--upscale", "off")
    (mark,) = (line for line in Path("path.txt").read_text().splitlines() if line.startswith("#"))
    assert mark == "# shot 1 from frame 6" and "the shot changes 1 time" in result.stderr


def test_a_pose_reaches_a_pipe_before_the_input_ends():
    clip = Path(write_frames(film(ORBIT))).read_bytes()
    os.mkfifo("pipe")
    command = "track", "pipe", "--path", "-", "--upscale", "off"
    with started(*command, stdout=subprocess.PIPE) as process, open("pipe", "wb", 0) as pipe:
        pipe.write(clip)
        assert len(process.stdout.readline().split()) == 8


def test_bench_times_a_pose_for_every_frame(backend):
    clip = write_frames(film(ORBIT)[:9])
    options = "--json", "--camera", write_calibration(), "--backend", backend, "--upscale", "off"
    figures = json.loads(run("bench", clip, *options).stdout)
    assert figures["pose_frames"] == figures["posed"] == 9
    assert 0 < figures["pose_mean_ms"] <= figures["pose_p99_ms"]
