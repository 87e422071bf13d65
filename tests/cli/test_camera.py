"""Cameras, with a stand-in for the driver."""

import json
import os
import re
import select
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from every_command import PATIENCE, started
from harness import PROGRAM, build_stand_in, ffmpeg, key_text, read_csv, refusal, run, texture, write_png, write_pnm

DEVICE = "fake.camera"
WEBCAM = "YUYV 160 120 30,YUYV 160 120 15,YUYV 640 480 10,MJPG 160 120 60,MJPG 320 240 30,MJPG 640 480 15"
RANGES = "YUYV 32-600/16 32-400/2 5-90"
BUFFERS, BUFFER_SPACING = 4, 8 << 20

COLOUR = ("YUYV 160 120 60", "none", "Webcam")
RAW = ("YUYV 160 120 60", "raw", "ipu6")
GREY = ("GREY 160 120 60", "none", "Webcam")


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    return build_stand_in("fake_camera.c", tmp_path_factory)


def yuyv(luma):
    return np.dstack([luma, np.full_like(luma, 128)]).tobytes()


@pytest.fixture
def plug_in(driver, monkeypatch):
    def plug(modes="YUYV 160 120 60", frame=None, fault="none", name="Stand-in", stride=0):
        frame = frame or yuyv(texture(160, 120))
        with open(DEVICE, "wb") as device:
            for buffer in range(BUFFERS):
                device.seek(buffer * BUFFER_SPACING)
                device.write(frame)
            device.truncate(BUFFERS * BUFFER_SPACING)
        for key, value in {"MODES": modes, "BYTES": len(frame), "FAULT": fault, "NAME": name, "STRIDE": stride}.items():
            monkeypatch.setenv(f"FAKE_CAMERA_{key}", str(value))
        monkeypatch.setenv("LD_PRELOAD", driver)
        monkeypatch.delenv("DISPLAY", raising=False)

    return plug


@pytest.fixture
def plug_in_nodes(plug_in):
    """Each is its modes, its fault and its name."""

    def plug(*nodes):
        modes, faults, names = map(";".join, zip(*nodes, strict=True))
        plug_in(modes, fault=faults, name=names)
        for number in range(len(nodes)):
            os.link(DEVICE, f"video{number}.camera")

    return plug


def listed(*arguments):
    return [" ".join(line.split()) for line in run("camera", *arguments, "--list").stdout.splitlines()]


def jpeg(width, height):
    return Path(ffmpeg("-i", write_pnm("scene.pgm", texture(width, height)), "-pix_fmt", "yuvj422p", "scene.jpg"))


def test_rows_of_long_tracks_reach_a_pipe_while_the_camera_runs(plug_in):
    plug_in()
    with started("track", DEVICE, "--min-length", 3, "--tracks", "-", "--quiet", stdout=subprocess.PIPE) as process:
        assert select.select([process.stdout], [], [], PATIENCE)[0]
        assert len(read_csv((process.stdout.readline() + process.stdout.readline()).decode())) == 1
        assert process.poll() is None


def test_a_camera_is_stabilised_while_it_runs(plug_in):
    plug_in()
    with started("stabilise", DEVICE, "-o", "-", "--keep", 1, "--quiet", stdout=subprocess.PIPE) as process:
        assert b" W160 H120 F60:1 " in process.stdout.readline() and process.stdout.readline() == b"FRAME\n"
        assert process.stdout.read(160 * 120) == texture(160, 120).tobytes()
        assert process.poll() is None


def test_a_camera_gives_live_poses(plug_in):
    plug_in()
    rows = [line.split() for line in run("track", DEVICE, "--path", "-", "--frames", 4).stdout.splitlines()]
    assert np.array(rows, float)[:, 1:4] == pytest.approx(np.zeros((4, 3)), abs=1e-3)


def test_the_next_frame_stands_in_for_a_chosen_one_that_was_dropped(plug_in):
    plug_in()
    Path("p.csv").write_text("frame,x,y\n0,80,60\n")
    result = run("track", DEVICE, "--start", 0.1, "--frames", 3, "--points", "p.csv", "--tracks", "-")
    rows = read_csv(result.stdout)
    assert rows["x"] == pytest.approx([80] * 3, abs=0.1)
    assert f"was dropped, so frame {rows['frame'][0]:.0f} takes its place" in result.stderr


def test_list(plug_in):
    plug_in(WEBCAM)
    lines = listed(DEVICE)
    assert lines[:3] == [f"{DEVICE}: Stand-in", "yuyv422 160x120 30 15 fps", "yuyv422 640x480 10 fps"]
    assert lines[-1] == "default: --format mjpeg --size 320x240 --fps 30"


@pytest.mark.parametrize(
    ("options", "mode"),
    [
        ("", "MJPG 320 240 30"),
        ("--size 160x120", "YUYV 160 120 30"),
        ("--fps 60", "MJPG 160 120 60"),
        ("--size 640x480", "MJPG 640 480 15"),
        ("--format YUYV --fps 15", "YUYV 160 120 15"),
    ],
)
def test_choice_of_mode(options, mode, plug_in):
    kind, width, height, _ = mode.split()
    plug_in(WEBCAM, jpeg(int(width), int(height)).read_bytes() if kind == "MJPG" else None)
    said = run("camera", DEVICE, "--frames", 2, *options.split()).stderr
    assert f"streaming {mode}" in said
    assert "2 frames" in said


def test_mode_that_the_camera_lacks(plug_in):
    plug_in(WEBCAM)
    assert "no such mode" in refusal("camera", DEVICE, "--size", "100x100")


def test_list_of_ranges(plug_in):
    plug_in(RANGES)
    assert listed(DEVICE)[1:] == [
        "yuyv422 320x240 5 to 90 fps",
        "yuyv422 592x400 5 to 90 fps",
        "yuyv422 any size from 32x32 to 600x400, in steps of 16x2",
        "default: --format yuyv422 --size 592x400 --fps 30",
    ]


@pytest.mark.parametrize(
    ("modes", "options", "mode"),
    [
        (RANGES, "--size 176x100 --fps 72", "YUYV 176 100 72"),
        ("YUYV 2-8192 1-8192 1-1000", "--size 162x101", "YUYV 162 101 30"),
        ("YUYV 160 120 40-50", "", "YUYV 160 120 40"),
        ("YUYV 0 0 0", "--size 176x100 --fps 50", "YUYV 176 100 50"),
        ("GREY 176 144 60,YUYV 160 120 15", "", "YUYV 160 120 15"),
    ],
)
def test_choice_among_other_offers(modes, options, mode, plug_in):
    plug_in(modes)
    assert f"streaming {mode}" in run("camera", DEVICE, "--frames", 2, *options.split()).stderr


@pytest.mark.parametrize("options", ["--size 170x100", "--size 608x400", "--size 16x100", "--fps 91", "--fps 4"])
def test_mode_outside_the_ranges(options, plug_in):
    plug_in(RANGES)
    assert "no such mode" in refusal("camera", DEVICE, *options.split())


@pytest.mark.parametrize(("modes", "default"), [("YUYV 160 120 0", " --size 160x120"), ("YUYV 0 0 0", "")])
def test_a_default_names_only_what_the_driver_tells(modes, default, plug_in):
    plug_in(modes)
    assert listed(DEVICE)[-1] == f"default: --format yuyv422{default}"
    assert "streaming YUYV 160 120 25" in run("camera", DEVICE, "--frames", 2, *listed(DEVICE)[-1].split()[1:]).stderr


@pytest.mark.parametrize(
    ("nodes", "chosen"),
    [
        ([RAW] * 11 + [COLOUR], 11),
        ([GREY, COLOUR, COLOUR], 1),
        ([("YUYV 120 120 60", "none", "Webcam"), COLOUR], 1),
        ([("YUYV 160 120 60", "none", "Integrated IR Camera"), COLOUR], 1),
        ([GREY, ("YUYV 160 120 60", "none", "HD IR Webcam")], 1),
        ([("Z16_ 160 120 60", "none", "Depth"), ("YUYV 160 120 60", "idle", "Loopback"), COLOUR], 2),
        ([("YUYV 160 120 60", "forbidden", "Webcam"), COLOUR], 1),
        ([RAW, GREY], 1),
    ],
)
def test_the_first_colour_camera_that_works_is_taken(nodes, chosen, plug_in_nodes):
    plug_in_nodes(*nodes)
    assert f"from {chosen}\n" in run("camera", "--frames", 2).stderr


@pytest.mark.parametrize(
    ("nodes", "words"),
    [
        ([GREY, ("YUYV 160 120 60", "busy", "Webcam"), COLOUR], "busy"),
        ([GREY, ("YUYV 160 120 60", "idle", "Webcam")], "the camera failed"),
        ([RAW, RAW], "raw sensor"),
        ([("Z16_ 160 120 60", "none", "Depth")], "no format"),
        ([("YUYV 160 120 60", "forbidden", "Webcam")], "permission"),
    ],
)
def test_no_lesser_camera_stands_in_for_one_that_fails(nodes, words, plug_in_nodes):
    plug_in_nodes(*nodes)
    assert words in refusal("camera")


def test_list_tells_the_kinds_apart(plug_in_nodes):
    plug_in_nodes(RAW, GREY, COLOUR)
    assert [line for line in listed() if line.startswith("video")] == [
        "video0.camera: ipu6 (a raw sensor)",
        "video1.camera: Webcam (grey or infrared)",
        "video2.camera: Webcam",
    ]
    assert "streaming GREY" in run("camera", "video1.camera", "--frames", 2).stderr


@pytest.mark.parametrize(
    ("code", "pixel_format", "planes"),
    [
        ("YUYV", "yuyv422", [(120, 320, 384)]),
        ("RGB3", "rgb24", [(120, 480, 512)]),
        ("NV12", "nv12", [(180, 160, 192)]),
        ("YU12", "yuv420p", [(120, 160, 192), (120, 80, 96)]),
    ],
)
def test_padding_is_left_out(code, pixel_format, planes, plug_in):
    """A plane is its rows, and the bytes in each without and with the padding."""
    write_png("scene.png", np.dstack([texture(160, 120, seed) for seed in range(3)]))
    tight = Path(ffmpeg("-i", "scene.png", "-pix_fmt", pixel_format, "-f", "rawvideo", "scene.raw")).read_bytes()
    rest, padded = tight, b""
    for rows, row_bytes, stride in planes:
        for _ in range(rows):
            rest, padded = rest[row_bytes:], padded + rest[:row_bytes].ljust(stride, b"\xff")

    def filmed(frame, stride):
        plug_in(f"{code} 160 120 60", frame, stride=stride)
        run("stabilise", DEVICE, "-o", "out.y4m", "--keep", 1, "--frames", 2, "--overwrite")
        return Path("out.y4m").read_bytes().split(b"FRAME\n")[1]

    assert filmed(padded + bytes(100), planes[0][2]) == filmed(tight, 0)


def test_raw_frame_gives_the_features_of_its_luma(plug_in, backend):
    luma = texture(160, 120)
    Path("same.y4m").write_bytes(b"YUV4MPEG2 W160 H120 F25:1 C420\nFRAME\n" + luma.tobytes() + bytes(9600))
    plug_in(frame=yuyv(luma))
    assert key_text(DEVICE, "--backend", backend) == key_text("same.y4m", "--backend", backend)


def test_slow_reader_gets_the_newest_frame_and_drops_are_counted(plug_in):
    """One core tracks this size, doubled, at about 10 fps or less."""
    plug_in("YUYV 1280 720 60", yuyv(texture(1280, 720)))
    result = run("track", DEVICE, "--frames", 4, "--motion", "-", "--backend", "cpu", "--upscale", "on", "--threads", 1)
    frames, times = np.array([line.split(",")[:2] for line in result.stdout.splitlines()[1:]], float).T
    dropped = int(re.search(r"dropped.*: (\d+)", result.stderr)[1])
    assert len(frames) == 4
    assert dropped == frames[-1] - 3 > BUFFERS
    assert np.all(times >= frames / 60 - 1e-5)


def test_cuda_gets_the_newest_frame_after_a_hold_up(plug_in, cuda):
    """A GPU keeps up with any camera, so its output is left unread. The writer has room for about 75 frames."""
    plug_in("YUYV 1280 720 240", yuyv(texture(1280, 720)))
    command = [PROGRAM, "track", DEVICE, "--frames", "120", "--tracks", "-", "--motion", "m.csv", "--backend", "cuda"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        select.select([process.stdout], [], [], 60)
        time.sleep(4)
        said = process.communicate(timeout=60)[1]
    frames = np.loadtxt("m.csv", delimiter=",", skiprows=1, usecols=0)
    assert len(frames) == 120
    assert int(re.search(r"dropped.*: (\d+)", said)[1]) == frames[-1] - 119
    assert np.diff(frames).max() > 240


@pytest.mark.parametrize("fault", ["corrupt 1", "flag 1"])
def test_corrupt_buffers_are_passed_over(fault, plug_in):
    plug_in(fault=fault)
    frames = np.unique(read_csv(run("track", DEVICE, "--frames", 4, "--tracks", "-").stdout)["frame"])
    assert len(frames) == 4 and not any(frames % 2)


@pytest.mark.parametrize(
    ("fault", "words"), [("forbidden", "permission"), ("busy", "busy"), ("stall", "stalled"), ("unplug", "unplugged")]
)
def test_each_fault_has_its_message(fault, words, plug_in):
    plug_in(fault=fault)
    assert words in run("camera", DEVICE, "--timeout", 0.2, status=1).stderr


def test_absent_camera_and_other_files(photo):
    assert "no such camera" in refusal("camera", "absent")
    assert "not a camera" in refusal("camera", photo)
    assert "only a camera" in refusal("track", photo, "--size", "640x480")


@pytest.mark.parametrize(("fault", "words"), [("stall 12", "stalled"), ("unplug 12", "unplugged")])
def test_results_outlive_the_camera(fault, words, plug_in):
    plug_in(fault=fault)
    assert words in run("track", DEVICE, "--timeout", 0.3, "--tracks", "out.csv", status=3).stderr
    assert len(read_csv(Path("out.csv").read_text())) > 0


@pytest.mark.parametrize("fault", ["stall 0", "stall 12", "none"])
def test_ctrl_c(fault, plug_in):
    plug_in(fault=fault)
    with subprocess.Popen([PROGRAM, "camera", DEVICE, "--timeout", "600"], stderr=subprocess.PIPE) as process:
        assert b"streaming" in process.stderr.readline()
        time.sleep(0.5)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 128 + signal.SIGINT


def test_bench_times_capture_to_overlay(plug_in):
    plug_in()
    figures = json.loads(run("bench", DEVICE, "--json", env=os.environ | {"SDL_VIDEODRIVER": "offscreen"}).stdout)
    assert figures["capture_to_overlay_ms"] > 0
