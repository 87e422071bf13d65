"""track --video and match --picture, with no display."""

import json
import os
import resource
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import PROGRAM, ffmpeg, read_csv, refusal, run, texture, write_clip, write_png
from looks import (
    BELOW_READOUT,
    CYAN,
    FEW_FEATURES,
    HEIGHT,
    NO_FEATURES,
    WIDTH,
    YELLOW,
    bars,
    inked,
    outline_of,
    panning,
    read_png,
    ring_around,
    screenshot,
    write_y4m,
)


def probe(video):
    entries = "frame=pts_time:stream=width,height:format=duration"
    command = ["ffprobe", "-v", "error", "-of", "json", "-show_entries", entries, video]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def times_of(video):
    return [float(frame["pts_time"]) for frame in probe(video)["frames"]]


def pictures_of(video, width=WIDTH, height=HEIGHT):
    ffmpeg("-i", video, "-sws_flags", "accurate_rnd+full_chroma_int", "-pix_fmt", "rgb24", "-f", "rawvideo", "all.rgb")
    return np.fromfile("all.rgb", np.uint8).reshape(-1, height, width, 3).astype(int)


def last_picture(video):
    return pictures_of(video)[-1]


@pytest.mark.parametrize("view", ["trails", "locked"])
def test_the_video_shows_what_the_window_shows(backend, view):
    arguments = write_y4m(panning(8), fps=100), "--view", view, "--backend", backend, *FEW_FEATURES
    run("track", *arguments, "--video", "out.mp4", "--tracks", "tracks.csv")
    shown, recorded = screenshot(*arguments)[0][BELOW_READOUT], last_picture("out.mp4")[BELOW_READOUT]
    marks = np.ptp(shown, axis=2) > 80
    assert marks.sum() > 100
    assert np.ptp(recorded, axis=2)[marks].mean() > 40
    assert np.abs(recorded - shown).mean() < 5


def test_the_video_shows_chosen_points_and_every_surface(backend):
    Path("points.csv").write_text("frame,x,y\n2,560,100\n")
    regions = "--region", "2:40,60,200,60,200,200,40,200", "--region", "2:300,150,460,150,460,300,300,300"
    clip = write_y4m(panning(3))
    run("track", clip, "--points", "points.csv", *regions, "--video", "out.mp4", "--backend", backend, *FEW_FEATURES)
    pixels = last_picture("out.mp4")
    assert ring_around(pixels, YELLOW, 560, 100)
    assert outline_of(pixels[55:, :280]) == pytest.approx((40, 5, 200, 145), abs=3)
    assert outline_of(pixels[145:, 280:]) == pytest.approx((20, 5, 180, 155), abs=3)


def test_the_video_keeps_its_colours():
    run("track", write_y4m([bars()]), "--video", "out.mp4", *NO_FEATURES)
    assert np.abs(last_picture("out.mp4") - bars())[200, 45::91].max() <= 3


@pytest.mark.parametrize("width", [96, 98])
def test_every_frame_is_recorded_in_its_turn_and_to_its_edges(width):
    """More frames than the recorder has buffers, and a width that its blocks of four pixels overhang."""
    y, x = np.mgrid[:50, :width]
    ramps = [np.dstack([30 + 2 * x, 200 - 3 * y, np.full_like(x, 20 + 20 * frame)]) for frame in range(11)]
    run("track", write_y4m(ramps), "--video", "out.mp4", *NO_FEATURES)
    errors = np.abs(pictures_of("out.mp4", width, 50) - ramps)
    assert errors.mean(axis=(1, 2, 3)).max() < 3
    assert errors.mean(axis=(0, 1, 3)).max() < 4
    assert errors.mean(axis=(0, 2, 3)).max() < 4


@pytest.mark.parametrize("name", ["out.mp4", "out.MOV", "out.mkv"])
def test_the_video_keeps_uneven_times(name):
    clip = ffmpeg(
        "-i", write_clip(), "-vf", "setpts=N*N/25/TB", "-fps_mode", "passthrough", "-c:v", "ffv1", "uneven.mkv"
    )
    run("track", clip, "--video", name)
    assert times_of(name) == pytest.approx([0, 0.04, 0.16, 0.36, 0.64], abs=1e-4)
    assert float(probe(name)["format"]["duration"]) == pytest.approx(0.68, abs=1e-3)


def test_time_runs_on_through_a_loop_and_odd_sides_become_even():
    run("track", write_clip(frames=2, width=161, height=121), "--loop", "--frames", 5, "--video", "out.mp4")
    assert times_of("out.mp4") == pytest.approx(0.04 * np.arange(5))
    assert probe("out.mp4")["streams"] == [{"width": 162, "height": 122}]


def test_an_interrupted_video_is_valid_and_beside_the_old_one():
    Path("out.mp4").write_text("old")
    command = [PROGRAM, "track", write_clip(), "--loop", "--video", "out.mp4", "--motion", "-"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        rows = [process.stdout.readline() for _ in range(4)]
        process.send_signal(signal.SIGINT)
        rows += process.stdout.readlines()
    assert process.returncode == 128 + signal.SIGINT
    assert len(times_of("out.partial.mp4")) == len(rows) - 1
    assert Path("out.mp4").read_text() == "old"


def test_a_video_that_cannot_be_written_leaves_the_old_one():
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    Path("out.mp4").write_text("old")
    environment = os.environ | {"MESA_SHADER_CACHE_DISABLE": "true"}
    arguments = "track", write_clip(frames=60), "--video", "out.mp4", "--backend", "cpu", "--quiet"
    assert "out.mp4" in refusal(*arguments, preexec_fn=limit_files, env=environment)
    assert Path("out.mp4").read_text() == "old"
    assert sorted(os.listdir()) == ["clip.y4m", "out.mp4"]


def test_a_video_never_replaces_the_input():
    clip = ffmpeg("-i", write_clip(), "clip.mp4")
    assert "overwrite an input" in refusal("track", clip, "--video", clip, "--overwrite")


@pytest.mark.parametrize(
    "arguments", ["track demo --video out.gif", "track demo --view dog", "play --view cat", "match a b --picture c.jpg"]
)
def test_wrong_usage_names_the_option(arguments):
    assert arguments.split()[-2] in refusal(*arguments.split(), status=2)


def test_the_picture_joins_matches_across_two_images(backend):
    scene = texture(400, 330)
    first, second = write_png("a.png", scene[:300, :320]), write_png("b.png", scene[30:, 20:])
    options = "--backend", backend, "--max-features", 40
    matches = read_csv(run("match", first, second, "--picture", "out.png", "-o", "-", *options).stdout)
    pixels = read_png("out.png")
    assert pixels.shape == (300, 320 + 380, 3)
    assert np.median(np.abs(pixels[..., 0] - np.hstack([scene[:300, :320], scene[30:, 20:]]))) == 0

    inliers = matches[matches["inlier"] == 1]
    assert len(inliers) > 10
    starts, ends = np.array([inliers["y1"], inliers["x1"]]), np.array([inliers["y2"], inliers["x2"] + 320])
    for share in (0, 0.5, 1):
        assert inked(pixels, CYAN)[tuple(np.round(starts + share * (ends - starts)).astype(int))].mean() > 0.9


def test_a_picture_with_no_matches_has_just_the_images():
    blank = write_png("blank.png", np.full((40, 60), 77, np.uint8))
    run("match", blank, blank, "--picture", "out.png")
    assert (read_png("out.png") == 77).all()
