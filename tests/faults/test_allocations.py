"""The program's allocations fail in turn: SIFTCU_FAULTS of them for each command, or all if it has no more."""

import json
import os
import re
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from faulty import run_faulty
from harness import ffmpeg, snapshot, texture, write_clip, write_png, write_pnm
from solved import write_calibration

FAULTS = int(os.environ.get("SIFTCU_FAULTS", "12"))
WIDTH, HEIGHT = 96, 64

# A file named new.* is not there before the run. The others hold the results of an earlier one.
COMMANDS = {
    "track": "track clip.y4m --target frames/0.png --mask mask.pgm --tracks tracks.npy --motion new.csv "
    "--corners corners.csv --features features",
    "track chosen": "track clip.y4m --points points.csv --region 1:20,15,70,15,70,50,20,50 --mask masks "
    "--tracks tracks.csv --corners corners.csv",
    "track folder": "track frames --mask masks --tracks tracks.csv --min-length 2",
    "track in lanes": "track clip.y4m --decoders 2 --start 0.04 --tracks -",
    "track H.264": "track clip.mp4 --tracks tracks.csv",
    "track to Nuke": "track frames --tracks new.nk",
    "track to Blender": "track clip.y4m --tracks new.py --region 20,15,70,15,70,50,20,50 --corners new.ae.txt",
    "track to video": "track clip.y4m --video overlay.mp4",
    "extract": "extract frames/0.png -o new.key",
    "match": "match frames/0.png frames/1.png -o matches.csv --picture matches.png",
    "colmap video": "colmap clip.y4m -o scene --overwrite",
    "colmap photographs": "colmap frames -o scene --overwrite --mask mask.pgm",
    "solve": "solve clip.y4m -o scene --overwrite --images 2",
    "stabilise": "stabilise sound.mkv -o steady.mp4 --start 0.04",
    "track path": "track clip.y4m --path path.txt --camera lens.yaml",
    "play": "play clip.y4m --view dog --screenshot shot.png",
    "bench": "bench clip.y4m --json",
}
COSTS = {"track to video": 4, "play": 4, "bench": 12}  # these are slow, and get so many times fewer


def write_inputs():
    write_clip(frames=3, width=WIDTH, height=HEIGHT)
    mask = np.full((HEIGHT, WIDTH), 255, np.uint8)
    mask[:8] = 0
    write_pnm("mask.pgm", mask)
    Path("points.csv").write_text("frame,x,y\n0,40,30\n2,50,40\n")
    write_calibration(size=(WIDTH, HEIGHT), focal=(90, 90), centre=(48, 32))
    scene = texture(WIDTH + 30, HEIGHT)
    for folder in ("frames", "masks"):
        Path(folder).mkdir()
    for number in range(3):
        write_png(f"frames/{number}.png", scene[:, 10 * number :][:, :WIDTH])
        write_png(f"masks/{number}.png", mask)


def gist(result, files):
    """Leaves out the measured times in bench's figures and in a screenshot, and the folder in a script."""
    files = {name: re.sub(rb'path=b".*/', b"", data) if ".py" in name else data for name, data in files.items()}
    printed = list(json.loads(result.stdout)) if result.stdout.startswith("{") else result.stdout
    return printed, files | {"shot.png": files.get("shot.png", b"")[-12:]}


def choose(log, backend, most):
    """First come the first allocations at each place, in the order of their hashes. On CUDA, only the GPU's."""
    counts = Counter(line.split()[1] for line in log.splitlines() if backend == "cpu" or line.startswith("cuda"))
    allocations = sorted((turn, place) for place, count in counts.items() for turn in range(1, count + 1))
    return [f"{place} {turn}" for turn, place in allocations[:most]]


@pytest.mark.parametrize("name", COMMANDS)
def test_a_failed_allocation_is_reported_and_spoils_nothing(name, backend, tmp_path, tmp_path_factory):
    command = [*COMMANDS[name].split(), "--backend", backend, "--threads", 2, "--quiet"]
    write_inputs()
    if "clip.mp4" in command:
        assert run_faulty("track", "clip.y4m", "--video", "clip.mp4", "--backend", "cpu").returncode == 0
        command += ["--decoder", "nvdec" if backend == "cuda" else "software"]
    if "sound.mkv" in command:
        Path("words.srt").write_text("1\n00:00:00,000 --> 00:00:00,100\nwords\n")
        inputs = "-i clip.y4m -f lavfi -i sine=d=0.12 -i words.srt"
        ffmpeg(*inputs.split(), "-c:v", "ffv1", "-c:a", "pcm_s16le", "-metadata", "title=T", "sound.mkv")
    if name != "bench":
        earlier = run_faulty(*command, "--backend", "cpu", "--decoder", "software", "--contrast", 0.01)
        assert earlier.returncode == 0, earlier.stderr
    for path in tmp_path.glob("new.*"):
        path.unlink()
    copies = tmp_path_factory.mktemp("copies")

    def run_in_copy(allocation):
        folder, log = shutil.copytree(tmp_path, copies / allocation), copies / f"{allocation}.log"
        result = run_faulty(*command, folder=folder, ALLOCATION_LOG=str(log), FAILING_ALLOCATION=allocation)
        return result, snapshot(folder), log.read_text()

    sound, wanted, log = run_in_copy("0 0")
    assert sound.returncode == 0, sound.stderr
    before = snapshot(tmp_path)

    def judge(allocation):
        result, got, log = run_in_copy(allocation)
        if result.returncode == 0:
            return "done" if gist(result, got) == gist(sound, wanted) else f"{allocation}: other results"
        clear = re.fullmatch(r"siftcu: .*(memory|thread).*\n", result.stderr)
        if result.returncode == 1 and clear and got == before:
            return "reported"
        failed = re.findall(r"(\w+) \w+ failed", log)
        return f"{failed} {allocation}: status {result.returncode}, files kept: {got == before}, {result.stderr}"

    vital = re.search(r"(?:posix_memalign|cudaMalloc) (\w+)", log)[1] + " 1"  # a run can do without some others
    allocations = {vital, *choose(log, backend, max(1, FAULTS // COSTS.get(name, 1)))}
    with ThreadPoolExecutor(4) as pool:
        verdicts = set(pool.map(judge, allocations))
    assert "reported" in verdicts and verdicts <= {"reported", "done"}, "\n".join(verdicts)


def test_an_input_is_spared_when_its_folder_cannot_be_listed(tmp_path):
    write_inputs()
    command, log = ("play", "frames", "--screenshot", "frames/2.png", "--backend", "cpu"), Path("allocations.log")
    assert "would overwrite an input" in run_faulty(*command, ALLOCATION_LOG=str(log)).stderr
    before = snapshot(tmp_path)
    for allocation in choose(log.read_text(), "cpu", None):
        assert run_faulty(*command, FAILING_ALLOCATION=allocation).returncode == 1
        assert snapshot(tmp_path) == before
