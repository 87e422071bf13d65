"""Each command on each back end. Nothing here needs the ffmpeg command."""

import json
from pathlib import Path

import numpy as np
import pytest
from harness import (
    PAN,
    blob,
    features,
    frame_count,
    key_text,
    pnm_bytes,
    read_csv,
    run,
    share_found,
    texture,
    tracks,
    write_clip,
    write_png,
    write_pnm,
)


def test_extract_gives_row_column_and_scale(backend):
    pixels = np.round(30 + 200 * blob(120, 80, x=70.3, y=25.6, sigma=4)).astype(np.uint8)
    row, column, scale = features(write_pnm("blob.pgm", pixels), "--backend", backend)[0, :3]
    assert (row, column) == pytest.approx((25.6, 70.3), abs=0.1)
    assert scale == pytest.approx(4, rel=0.15)


def test_extract_measures_angles_anticlockwise(backend):
    brighter_upwards = np.linspace(160, 0, 64)[:, None] + 60 * blob(64, 64, x=32, y=32, sigma=3)
    found = features(write_pnm("ramp.pgm", np.round(brighter_upwards).astype(np.uint8)), "--backend", backend)
    assert found[0, :2] == pytest.approx((32, 32), abs=0.2)
    assert found[0, 3] == pytest.approx(np.pi / 2, abs=0.2)


@pytest.mark.parametrize("descriptor", ["root", "classic"])
def test_extract_fills_its_budget_with_normalised_descriptors(backend, photo, descriptor):
    found = features(photo, "--backend", backend, "--max-features", 50, "--descriptor", descriptor)
    assert len(found) == 50
    assert np.linalg.norm(found[:, 4:], axis=1) == pytest.approx(512, abs=8)


@pytest.mark.parametrize("shape", [(1, 1), (1, 500), (64, 64)])
def test_blank_image_has_no_features(backend, shape):
    assert key_text(write_png("blank.png", np.zeros(shape, np.uint8)), "--backend", backend) == "0 128\n"


@pytest.mark.parametrize("kind", ["grey", "grey_alpha", "rgb", "rgba", "palette", "grey16", "rgb16"])
def test_every_kind_of_still_gives_the_same_features(backend, kind):
    grey = texture(161, 121)
    deep, junk = grey.astype(np.uint16) * 257, texture(161, 121, seed=1)
    pixels = {
        "grey": grey,
        "grey_alpha": np.dstack([grey, junk]),
        "rgb": np.dstack([grey] * 3),
        "rgba": np.dstack([grey] * 3 + [junk]),
        "palette": 255 - grey,
        "grey16": deep,
        "rgb16": np.dstack([deep] * 3),
    }[kind]
    palette = np.repeat(np.arange(255, -1, -1, dtype=np.uint8), 3) if kind == "palette" else None
    wanted = features(write_pnm("grey.pgm", grey), "--backend", backend)
    found = features(write_png("still.png", pixels, palette), "--backend", backend)
    # swscale's 16-bit luma is off by up to 6 in 65535, which changes how the GPU's half-precision pixels round.
    rounds_otherwise = (backend, kind) == ("cuda", "rgb16")
    assert share_found(wanted, found, tolerance=0.05 if rounds_otherwise else 0.01) > 0.97


def test_match_finds_a_shift(backend):
    scene = texture(220, 160)
    first, second = write_pnm("a.pgm", scene[:140, :190]), write_png("b.png", scene[8:, 16:])
    run("match", first, second, "-o", "matches.csv", "--backend", backend)
    rows = read_csv(Path("matches.csv").read_text())
    assert rows.dtype.names == ("x1", "y1", "x2", "y2", "distance", "inlier")
    assert len(rows) > 100
    assert np.mean(np.hypot(rows["x1"] - rows["x2"] - 16, rows["y1"] - rows["y2"] - 8) < 0.5) > 0.95
    assert run("match", first, second, "--backend", backend).stdout.startswith(f"{len(rows)} matches between")


def test_tracks_follow_a_pan(backend):
    rows = tracks(write_clip(frames=20), "--backend", backend)
    assert ",".join(rows.dtype.names) == "frame,time,track,x,y,scale,angle,response,background,error"
    assert frame_count(rows) == 20
    assert rows["time"] == pytest.approx(rows["frame"] / 25)
    rows.sort(order=["track", "frame"])
    linked = np.diff(rows["track"]) == 0
    assert np.mean(linked) > 0.5
    assert np.all(np.diff(rows["frame"])[linked] == 1)
    assert np.mean(np.hypot(np.diff(rows["x"]) + PAN[0], np.diff(rows["y"]) + PAN[1])[linked] < 1) > 0.95


def test_demo_tracks_are_repeatable(backend):
    arguments = ["track", "demo", "--frames", 8, "--max-features", 500, "--upscale", "off", "--backend", backend]
    first, second = (run(*arguments, "--tracks", "-", "--threads", threads) for threads in (1, 3))
    assert first.stdout == second.stdout
    assert frame_count(read_csv(first.stdout)) == 8
    assert "8 frames" in first.stderr


def test_size_can_change_in_mid_stream(backend):
    sizes = [(96, 64)] * 7 + [(320, 200)] * 7 + [(64, 96)] * 7
    Path("stream").write_bytes(b"".join(pnm_bytes(texture(*size)) for size in sizes))
    rows = tracks("stream", "--backend", backend)
    assert frame_count(rows) == len(sizes)
    for frame, (width, height) in enumerate(sizes):
        points = rows[rows["frame"] == frame]
        assert 0.7 * width < points["x"].max() < width
        assert 0.7 * height < points["y"].max() < height


def test_looping_starts_new_tracks(backend, photo):
    rows = tracks(photo, "--loop", "--frames", 5, "--max-features", 40, "--backend", backend)
    assert len(np.unique(rows["track"])) == len(rows) == 5 * 40
    assert np.all(rows["frame"] == 0)


@pytest.mark.parametrize("frames", [1, 3])
def test_bench_json(backend, frames):
    source = write_clip(frames=frames) if frames > 1 else write_pnm("still.pgm", texture(160, 120))
    figures = json.loads(run("bench", source, "--json", "--max-features", 40, "--backend", backend).stdout)
    facts = {"backend": backend, "width": 160, "height": 120, "frames": frames, "features": 40}
    assert {name: figures.pop(name) for name in facts} == facts
    assert figures.pop("device")
    stages = figures.pop("stages_ms")
    assert list(stages) == ["grey", "detect", "select", "orient", "describe", "track"]
    assert stages["detect"] > 0
    times = {"extract_ms", "extract_pipelined_ms", "host_to_host_ms", "match_ms", "track_ms", "latency_p99_ms"}
    assert set(figures) == times | {"tracker_pipelined_ms", "decode_fps", "end_to_end_fps", "device_memory_mb"}
    assert all(value > 0 for value in figures.values()), figures
