"""Pictures of more than 8 bits are stretched frame by frame, or run from --black to --white."""

import os
from pathlib import Path

import numpy as np
import pytest
from harness import (
    PAN,
    features,
    ffmpeg,
    key_text,
    read_csv,
    refusal,
    run,
    share_found,
    texture,
    tracks,
    write_clip,
    write_png,
    write_pnm,
)

PICTURE = texture(160, 120)


def thermal(picture):
    """In hundredths of a kelvin."""
    return 29300 + 2 * picture.astype(np.uint16)


def write_pfm(name, values):
    height, width = values.shape[:2]
    header = f"P{'f' if values.ndim == 2 else 'F'}\n{width} {height}\n-1.0\n"
    Path(name).write_bytes(header.encode() + values[::-1].astype("<f4").tobytes())
    return name


def write_frames(change, count=6):
    os.mkdir("frames")
    scene = texture(200, 150)
    for n in range(count):
        write_png(f"frames/{n}.png", change(n, scene[PAN[1] * n :, PAN[0] * n :][:120, :160]))
    return "frames"


def shows_the_picture(image, *options):
    return share_found(features(write_pnm("clean.pgm", PICTURE)), features(image, *options), 0.1)


def grey_of(picture_file):
    return np.fromfile(ffmpeg("-i", picture_file, "-frames:v", 1, "-pix_fmt", "gray", "-f", "rawvideo", "grey"), "u1")


@pytest.mark.parametrize("colour", [False, True])
@pytest.mark.parametrize(("black", "white"), [(0, 1), (0, 255), (0, 1e-4), (293, 298), (-1, 1)])
def test_floats_of_any_range(black, white, colour):
    values = black + PICTURE / 255 * (white - black)
    assert shows_the_picture(write_pfm("a.pfm", np.dstack([values] * 3) if colour else values)) > 0.97


def test_highlights_and_holes_do_not_darken_floats():
    values = PICTURE / 255
    values[0, :4] = [5000, np.inf, np.nan, -0.01]
    assert shows_the_picture(write_pfm("a.pfm", values)) > 0.9


def test_exr_of_half_floats_up_to_255():
    planes = write_pfm("a.pfm", PICTURE.astype(float))
    exr = ffmpeg("-i", planes, "-c:v", "exr", "-format", "half", "-pix_fmt", "grayf32le", "a.exr")
    either_way_up = [key_text(write_pfm("b.pfm", rows.astype(float))) for rows in (PICTURE, PICTURE[::-1])]
    assert key_text(exr) in either_way_up  # versions of ffmpeg differ on PFM's order of rows


@pytest.mark.parametrize(
    ("black", "gain", "name"), [(0, 1, "a.png"), (0, 4, "a.tif"), (0, 16, "a.pgm"), (29300, 2, "a.mkv")]
)
def test_a_narrow_band_of_sixteen_bits(black, gain, name):
    pixels = black + gain * PICTURE.astype(np.uint16)
    pixels[0, 0] = 65535  # a dead pixel
    image = ffmpeg("-i", write_png("in.png", pixels), *(["-c:v", "ffv1"] if name == "a.mkv" else []), name)
    assert shows_the_picture(image) > 0.95


@pytest.mark.parametrize("black", [0, 29300])
def test_a_narrow_band_of_colour(black):
    assert shows_the_picture(write_png("a.png", np.dstack([black + 4 * PICTURE.astype(np.uint16)] * 3))) > 0.95


def write_raw_video(pixel_format, planes):
    Path("raw").write_bytes(b"".join(plane.astype("<u2").tobytes() for plane in planes))
    return ffmpeg("-f", "rawvideo", "-pix_fmt", pixel_format, "-s", "160x120", "-i", "raw", "-c:v", "ffv1", "a.mkv")


def test_grey_video_is_stretched_and_yuv_keeps_its_declared_range():
    luma, neutral = 2000 + PICTURE.astype(int) // 2, np.full((120, 160), 2048)
    assert shows_the_picture(write_raw_video("gray12le", [luma])) > 0.8
    video = write_raw_video("yuv444p12le", [luma, neutral, neutral])
    assert key_text(video) == key_text(video, "--black", 256, "--white", 3760)
    assert shows_the_picture(video) < 0.5


def test_an_ordinary_picture_of_sixteen_bits_is_taken_as_it_is():
    image = write_png("a.png", PICTURE.astype(np.uint16) * 257)
    assert key_text(image) == key_text(image, "--black", 0, "--white", 65535)
    assert shows_the_picture(image) > 0.99


def test_a_glint_and_a_drifting_level_leave_the_motion_alone(backend):
    def film(number, picture):
        pixels = thermal(picture) + 40 * number
        if number == 2:
            pixels[50:62, 50:62] = 65535
        return pixels

    lines = run("track", write_frames(film), "--motion", "-", "--backend", backend).stdout.splitlines()
    rows = [dict(zip(lines[0].split(","), line.split(","), strict=True)) for line in lines[2:]]
    assert [row["status"] for row in rows] == ["ok"] * 5
    assert [(-float(row["h13"]), -float(row["h23"])) for row in rows] == [pytest.approx(PAN, abs=0.2)] * 5


def test_a_frame_is_the_same_whatever_came_before():
    def film(number, picture):
        noise = np.random.default_rng(0).normal(200, 30, picture.shape)
        return [noise, picture * 257.0, picture][number].astype(np.uint16)

    folder = write_frames(film, 3)
    rows = tracks(folder, "--fps", 1)
    assert set(rows["frame"]) == {1, 2}
    assert key_text(folder, "--fps", 1, "--start", 2, "--quiet") == key_text("frames/2.png")


@pytest.mark.parametrize("kind", ["8 bits", "16 bits", "floats", "10-bit colour"])
def test_black_and_white_are_in_the_files_own_values(kind):
    values = PICTURE.astype(np.uint16)
    image, black, white = {
        "8 bits": lambda: (write_pnm("a.pgm", PICTURE), 0, 255),
        "16 bits": lambda: (write_png("a.png", thermal(PICTURE)), 29300, 29810),
        "floats": lambda: (write_pfm("a.pfm", PICTURE / 10 - 40), -40, -14.5),
        "10-bit colour": lambda: (write_raw_video("gbrp10le", [300 + 2 * values] * 3), 300, 810),
    }[kind]()
    wanted = tracks(write_pnm("clean.pgm", PICTURE))["response"].max()
    twice_as_wide = tracks(image, "--black", black, "--white", 2 * white - black)["response"].max()
    assert twice_as_wide == pytest.approx(wanted / 2, rel=0.01)


@pytest.mark.parametrize("option", [("--black", 29300), ("--white", 29810)])
def test_the_other_end_comes_from_the_frame(option):
    assert shows_the_picture(write_png("a.png", thermal(PICTURE)), *option) > 0.97


def test_the_other_end_of_video_is_the_declared_one():
    clip = write_clip()
    assert key_text(clip, "--black", 50) == key_text(clip, "--black", 50, "--white", 235) != key_text(clip)
    assert "white (10) must be above black (16)" in refusal("track", clip, "--white", 10)


def test_bad_levels_are_refused(photo):
    assert "above --black" in refusal("track", photo, "--black", 5, "--white", 5, status=2)
    for value in ["nan", "inf", "1e31", "", "+-1", "1,5"]:
        assert "a sample value" in refusal("track", photo, "--black", value, status=2)


def test_the_target_and_the_mask_keep_their_own_levels():
    folder = write_frames(lambda _, picture: thermal(picture), 1)
    target = write_pnm("target.pgm", texture(200, 150)[10:110, 20:140])
    mask = write_png("mask.png", (np.indices((120, 160))[1] >= 10).astype(np.uint16))
    options = "--target", target, "--mask", mask, "--black", 29300, "--white", 29810
    run("track", folder, *options, "--corners", "corners.csv", "--tracks", "tracks.csv")
    corners = np.genfromtxt("corners.csv", delimiter=",", names=True)
    assert (corners["x1"], corners["y1"]) == pytest.approx((19.5, 9.5), abs=0.3)
    assert 9 < read_csv(Path("tracks.csv").read_text())["x"].min() < 20


@pytest.mark.parametrize("kind", ["grey", "colour", "floats"])
def test_a_recording_shows_the_stretched_picture(kind):
    image = {
        "grey": lambda: write_png("a.png", thermal(PICTURE)),
        "colour": lambda: write_png("a.png", np.dstack([thermal(PICTURE)] * 3)),
        "floats": lambda: write_pfm("a.pfm", np.dstack([293 + PICTURE / 50] * 3)),
    }[kind]()
    run("track", image, "--video", "a.mp4", "--contrast", 1)
    shown = grey_of("a.mp4").astype(float)
    assert np.corrcoef(shown, PICTURE.ravel())[0, 1] > 0.98
    assert 0.9 < shown.std() / PICTURE.std() < 1.4


def test_colmap_exports_stretched_keyframes():
    write_frames(lambda _, picture: thermal(picture), 12)
    run("colmap", ffmpeg("-i", "frames/%d.png", "-c:v", "ffv1", "a.mkv"), "-o", "scene")
    shown = grey_of(min(Path("scene/images").iterdir()))
    assert 0.9 < shown.std() / texture(200, 150).std() < 1.5
