"""The command line."""

import os
import random
import re

import pytest
from every_command import ROUNDS
from harness import features, key_text, read_csv, refusal, run, texture, write_clip, write_pnm
from scenes import read_rows, write_frames

NO_GPU = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}

NO_NUMBERS = ["", " 2", "2 ", "-1", "+1", "nan", "inf", "0x1", "0,8", "1e", "10x", ".", "1e99", "9" * 30]
NO_TIMES = [*NO_NUMBERS, "1:", ":1", "1:60", "1.5:00", "1:1:1:1", "5s"]
NO_CHOICES = ["", "a", "AUTO", "auto ", "auto|cuda", "1"]
BAD_VALUES = {
    "--device": [*NO_NUMBERS, "4294967296"],
    "--threads": [*NO_NUMBERS, "2.5", "100000"],
    "--decoders": [*NO_NUMBERS, "33"],
    "--max-features": [*NO_NUMBERS, "1e3", "4,000"],
    "--frames": [*NO_NUMBERS, "0"],
    "--max-frames": [*NO_NUMBERS, "1"],
    "--images": [*NO_NUMBERS, "0", "1", "ALL"],
    "--min-length": [*NO_NUMBERS, "0", "1001"],
    "--contrast": [*NO_NUMBERS, "0.1.", "-0", " 0.1", "0x.1"],
    "--edge": [*NO_NUMBERS, "1", "1.00000001"],
    "--ratio": [*NO_NUMBERS, "0", "1.01", "1e-60"],
    "--focal": [*NO_NUMBERS, "0", "1e-30", "35mm"],
    "--keep": [*NO_NUMBERS, "0", "0.2", "80"],
    "--quality": [*NO_NUMBERS, "256"],
    **dict.fromkeys(["--start", "--smoothing", "--look-ahead"], NO_TIMES),
    "--duration": [*NO_TIMES, "0"],
    "--timeout": [*NO_TIMES, "0:00"],
    "--fps": [*NO_NUMBERS, "0", "30/", "30/0", "0/0"],
    "--size": [*NO_NUMBERS, "640", "640x", "x480", "640x-1", "640x 480", "640x480x3", "99999x1"],
    **dict.fromkeys(["--backend", "--upscale", "--descriptor", "--decoder", "--model", "--view"], NO_CHOICES),
    **dict.fromkeys(["--features", "--mask", "--points", "--target", "--camera", "--encoder"], ("", "-")),
    **dict.fromkeys(["--motion", "--corners", "--output", "--path"], ("", "text.NPY", "photo.jpg")),
    **dict.fromkeys(["--screenshot", "--picture", "--video"], ("", "-", "name.gif")),
    "--tracks": ["", "first.MP4"],
    "--format": ["", "x" * 99],
}


@pytest.mark.parametrize("option", BAD_VALUES)
def test_bad_values_are_refused_by_name(option):
    values = BAD_VALUES[option]
    for value in random.Random(option).sample(values, min(len(values), 8 * ROUNDS)):
        assert re.match(f"siftcu: {option} (takes|writes) ", refusal(option, value, status=2)), value


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        ("clip.mp4", "unknown command 'clip.mp4'"),
        ("track demo --fast", "'--fast'"),
        ("trakc demo", "did you mean track?"),
        ("Play", "did you mean play?"),
        ("dev", "did you mean devices?"),
        ("track demo --max_feature=5", "did you mean --max-features?"),
        ("track demo --decod nvdec", "did you mean --decoder?"),
        ("track demo --zebra", "'--zebra'; see siftcu --help"),
        ("track demo -xy", "'-x'"),
        ("track demo --ratio", "--ratio needs a value"),
        ("track demo --tracks --quiet", "--tracks needs a value"),
        ("track demo --corners c.csv", "--corners needs --target"),
        ("track demo --min-length 2", "--min-length needs --tracks or --features"),
        ("track demo --camera c.yaml", "--camera needs --path"),
        ("track demo --lock", "--lock needs --view steady"),
        ("solve demo", "siftcu solve INPUT -o DIR"),
        ("solve demo -o -", "solve writes a folder"),
        ("solve demo -o s --camera c.yaml --focal 500", "--focal does not go with --camera"),
        ("bench --json=1", "--json takes no value"),
        ("track demo --json", "track does not take --json"),
        ("track", "siftcu track INPUT"),
        ("track a b", "siftcu track INPUT"),
        ("extract a.png", "-o F.key"),
        ("match a.png", "siftcu match A B"),
        ("devices all", "siftcu devices"),
    ],
)
def test_wrong_usage(arguments, told):
    assert told in refusal(*arguments.split(), status=2)


def test_help_and_version():
    assert run("--help").stdout == run("track", "-h").stdout == run("help").stdout
    assert set(re.findall(r"--[a-z-]+", run("--help").stdout)) >= set(BAD_VALUES)
    assert re.match(r"siftcu \d+\.\d+\.\d+ ", run("--version").stdout)


def test_devices_says_why_there_is_no_gpu():
    assert re.fullmatch(r"cuda +none: .+\ncpu +.+ threads?\n", run("devices", env=NO_GPU).stdout)


def test_auto_explains_the_cpu_and_cuda_insists(photo):
    assert re.match(r"siftcu: using the CPU: .+\n", run("track", photo, env=NO_GPU).stderr)
    assert "CPU" not in run("track", photo, "--backend", "cpu").stderr
    assert run("track", photo, "--quiet", env=NO_GPU).stderr == ""
    assert refusal("track", photo, "--backend", "cuda", env=NO_GPU)


def test_thresholds_take_effect(photo):
    usual = len(features(photo))
    assert 0 < len(features(photo, "--contrast", 0.03)) < usual
    assert 0 < len(features(photo, "--edge", 2)) < usual
    assert key_text(photo, "--descriptor", "classic") != key_text(photo)


def test_ratio_takes_effect(photo):
    wall = texture(240, 120)
    jump = write_frames([wall[:, :160], wall[:, 61:221] | 1])  # which only matches can bridge
    loose, strict = (read_rows(run("track", jump, "--motion", "-", "--ratio", ratio).stdout) for ratio in (0.8, 1e-5))
    assert loose[1]["status"] == "ok" != strict[1]["status"]
    other = write_pnm("other.pgm", texture(160, 120, seed=1))
    loose, strict = (read_csv(run("match", photo, other, "-o", "-", "--ratio", ratio).stdout) for ratio in (1, 0.9))
    assert len(loose) > len(strict)


def test_auto_doubles_a_photograph_but_not_large_video():
    still, video = write_pnm("still.pgm", texture(1280, 800)), write_clip(frames=2, width=1280, height=800)
    wide = write_pnm("wide.pgm", texture(3264, 320))
    for source, upscale in [(still, "on"), (video, "off"), (wide, "off")]:
        assert key_text(source) == key_text(source, "--upscale", upscale)


def test_extract_and_match_say_which_frame_of_a_video_they_use(photo):
    clip = write_clip()
    assert "clip.y4m is read as a video, so this uses its frame 0" in run("extract", clip, "-o", "-").stderr
    assert run("match", photo, clip).stderr.count("as a video") == 1
    assert "as a video" not in run("extract", clip, "-o", "-", "--start", 0.04).stderr


def test_bench_table(photo):
    result = run("bench", photo, env=NO_GPU)
    assert "160x120" in result.stdout
    assert re.search(r"resident +\d+\.\d+ ms", result.stdout)
    assert len(result.stderr.splitlines()) == 1
