"""The commands of docs/batch.md, with stand-ins for two GPUs, ssh and sbatch. Everything runs on this host."""

import os
import shlex
import shutil

import numpy as np
import pytest
from harness import PROGRAM, write_clip
from manual import ROOT, command, shell

NAMES = ["a.mp4", "b c.mp4", "it's $(touch oops); {%}.mp4", "new\nline.mp4", "z.mp4"]

STAND_INS = {
    # A folder stands for a GPU, so that two jobs on one would fail.
    "siftcu": f"""
        [ "$1" = devices ] && exec printf 'cuda %s  GPU\\n' ${{GPUS-0 1}}
        gpu=${{HOST-local}}-$8
        mkdir "$gpu" && sleep 0.2 || exit
        echo "$gpu" >> runs
        {shlex.quote(PROGRAM)} "$@" --backend cpu --device 0; status=$?
        rmdir "$gpu"; exit $status""",
    "ssh": 'export HOST=$1 SHELL=/bin/sh; shift; [ "$1" = -- ] && shift; cd; exec sh -c "$*"',
    "sbatch": """
        for wrapped; do :; done
        for task in $(seq 0 "${1#--array=0-}"); do
            GPUS=0 HOST=task$task SLURM_ARRAY_TASK_ID=$task sh -c "$wrapped"
        done
        exit 0""",
}


@pytest.fixture
def user(tmp_path, plain_environment):
    for folder in ("bin", "videos", "home"):
        (tmp_path / folder).mkdir()
    for name, script in STAND_INS.items():
        (tmp_path / "bin" / name).write_text("#!/bin/sh\n" + script)
        (tmp_path / "bin" / name).chmod(0o755)
    for name in NAMES:
        write_clip(tmp_path / "videos" / name, frames=2)
    shutil.copy(ROOT / "examples/track-list.sh", tmp_path)
    environment = {**plain_environment, "HOME": f"{tmp_path}/home", "PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}
    return lambda script, succeeds=True: shell(script, tmp_path, environment, succeeds)


@pytest.mark.parametrize(
    ("containing", "gpus"),
    [
        ("find", {"local-0", "local-1"}),
        ("--sshlogin", {"gpu-a-0", "gpu-a-1", "gpu-b-0", "gpu-b-1"}),
        ("sbatch", {"task0-0", "task1-0", "task2-0"}),
    ],
)
def test_files_are_spread_and_only_the_failed_one_runs_again(user, tmp_path, containing, gpus):
    broken, runs = tmp_path / "videos" / NAMES[1], tmp_path / "runs"
    broken.write_text("not a video")
    user(command("batch.md", "find").splitlines()[0])
    user(command("batch.md", "split").replace("--lines=100", "--lines=2"))

    assert broken.name in user(command("batch.md", containing), succeeds=containing == "sbatch")
    assert set(runs.read_text().split()) == gpus
    assert len(list(tmp_path.glob("videos/*.npy"))) == len(NAMES) - 1

    write_clip(broken, frames=2)
    for _ in range(2):
        user(command("batch.md", containing))
        assert len(runs.read_text().split()) == len(NAMES) + 1
    assert all(set(np.load(tmp_path / "videos" / f"{name}.npy")["frame"]) == {0, 1} for name in NAMES)
    assert not (tmp_path / "oops").exists()


def test_a_list_of_lines_is_refused_with_the_remedy(user):
    assert "-print0" in user("ls videos/* > list; ./track-list.sh list", succeeds=False)
