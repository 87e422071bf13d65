"""TIFF, HEIC and AVIF, as scanners, microscopes and phones save them."""

import functools
import http.server
import os
import struct
import subprocess
import threading
from pathlib import Path

import numpy as np
import pytest
from harness import PROGRAM, features, ffmpeg, key_text, piped, read_csv, refusal, run, share_found, texture, write_png
from scenes import pan
from stills import TIFF_SIGNED, tiffcp, write_heic, write_tiff

PICTURE = texture(160, 128)
COLOUR = np.dstack([PICTURE, PICTURE // 2 + 100, 255 - PICTURE // 3])


def assert_shows(name, pixels, tolerance=0.05, share=0.98):
    assert share_found(features(write_png("plain.png", pixels)), features(name), tolerance) > share


@pytest.mark.parametrize("pixels", [PICTURE, COLOUR, PICTURE * np.uint16(257)], ids=["grey", "colour", "deep"])
@pytest.mark.parametrize("layout", ["-t -w 48 -l 48 -c lzw:2", "-8", "-B -r 7 -c zip", "-c zstd", "-c packbits"])
def test_tiff_in_any_layout(pixels, layout):
    assert key_text(tiffcp(layout, write_tiff("a.tif", pixels))) == key_text(write_png("a.png", pixels))


@pytest.mark.parametrize("layout", ["-p separate", "-p separate -t -w 48 -l 48"])
def test_planar_tiff(layout):
    assert key_text(tiffcp(layout, write_tiff("a.tif", COLOUR))) == key_text(write_png("a.png", COLOUR))


@pytest.mark.parametrize("pixels", [PICTURE, COLOUR], ids=["grey", "colour"])
@pytest.mark.parametrize("layout", ["-r 16", "-t -w 48 -l 48"])
def test_jpeg_compressed_tiff(pixels, layout):
    assert_shows(tiffcp(f"-c jpeg:98 {layout}", write_tiff("a.tif", pixels)), pixels, 0.5, 0.8)


@pytest.mark.parametrize("kind", ["<f2", "<f4", "<f8", "i1", "<i2", "<i4", "<u4"])
def test_tiff_of_any_numbers(kind):
    values = PICTURE - (128.0 if "i" in kind else 0)
    assert key_text(write_tiff("a.tif", values.astype(kind))) == key_text(write_tiff("b.tif", values.astype("<f4")))
    assert_shows("a.tif", PICTURE, 0.3, 0.85)


def test_tiff_of_float_colours():
    assert_shows(write_tiff("a.tif", (COLOUR / 255).astype("<f4")), COLOUR, 0.3, 0.85)


@pytest.mark.parametrize("bits", [10, 12, 14])
def test_packed_tiff(bits):
    values = PICTURE.astype(np.uint16) << bits - 8
    rows = np.packbits((values[..., None] >> np.arange(bits)[::-1] & 1).reshape(len(values), -1), axis=1)
    assert key_text(write_tiff("a.tif", rows, {256: 160, 258: bits})) == key_text(write_tiff("b.tif", values))


def test_tiff_of_inks():
    black = 255 - PICTURE
    assert_shows(write_tiff("k.tif", np.dstack([0 * black] * 3 + [black]), {262: 5}), PICTURE, 0.3, 0.85)
    assert_shows(write_tiff("cmy.tif", np.dstack([black] * 3 + [0 * black]), {262: 5}), PICTURE, 0.3, 0.85)
    deep = np.dstack([black * np.uint16(257)] * 4)
    assert "unsupported TIFF" in refusal("extract", write_tiff("deep.tif", deep, {262: 5}), "-o", "-")


@pytest.mark.parametrize("pixels", [PICTURE, PICTURE * np.uint16(257)], ids=["grey", "deep"])
def test_tiff_whose_zero_is_white(pixels):
    assert key_text(write_tiff("negative.tif", ~pixels, {262: 0})) == key_text(write_png("a.png", pixels))


def test_logluv_tiff_keeps_values_above_one():
    luminance = np.round(256 * (np.log2(PICTURE + 1.0) + 64)).astype(np.uint32)
    words = luminance << 16 | 86 << 8 | 194  # with the u' and v' of white
    planes = words.astype(">u4", order="C").view(np.uint8).reshape(*PICTURE.shape, 4).transpose(0, 2, 1).reshape(-1, 80)
    runs = np.column_stack([np.full(len(planes), 80, np.uint8), planes]).reshape(len(PICTURE), -1)
    tags = {256: PICTURE.shape[1], 258: 16, 259: 34676, 262: 32845, 277: 3, 339: TIFF_SIGNED}
    assert_shows(write_tiff("a.tif", runs, tags), PICTURE, 0.3, 0.85)


def test_tiff_with_a_palette():
    assert_shows(write_tiff("a.tif", 255 - PICTURE, {262: 3, 320: [*range(65535, -1, -257)] * 3}), PICTURE)


@pytest.mark.parametrize("layout", ["-c none", "-c g4"])
def test_tiff_of_one_bit(layout):
    bits = write_tiff("a.tif", np.packbits(PICTURE > 127, axis=1), {256: 160, 258: 1})
    assert_shows(tiffcp(layout, bits), (PICTURE > 127) * np.uint8(255))


@pytest.mark.parametrize(
    ("tags", "told"),
    [
        ({254: 1}, "raw file"),
        ({259: 34712}, "not implemented"),
        ({258: 12, 339: TIFF_SIGNED}, "12-bit"),
        ({256: 30000, 257: 30000, 278: 30000}, "past the limit"),
    ],
)
def test_tiff_that_cannot_be_read_is_named(tags, told):
    assert told in refusal("extract", write_tiff("a.tif", PICTURE, tags), "-o", "-")


def write_stack(frames, *others):
    return tiffcp("-c lzw", *(write_tiff(f"page{i}.tif", frame) for i, frame in enumerate(frames)), *others)


def test_pages_are_frames_as_files_are():
    stack, options = write_stack(pan(5)), ["--tracks", "-", "--fps", 10, "--start", 0.2]
    rows = run("track", stack, *options).stdout
    assert set(read_csv(rows)["frame"]) == {2, 3, 4}
    assert rows == run("track", "page%d.tif", *options).stdout


@pytest.mark.parametrize("tags", [{254: 1}, {254: 4}, {256: 80, 257: 64}], ids=["reduced", "mask", "unmarked"])
def test_thumbnail_is_no_frame(tags):
    assert "2 frames " in run("track", write_tiff("a.tif", PICTURE, {}, tags, {}, tags)).stderr


def test_page_of_another_shape_is_a_frame():
    assert "2 frames " in run("track", write_tiff("a.tif", PICTURE, {}, {256: 80})).stderr


def test_last_of_thousands_of_pages():
    stack = write_tiff("a.tif", PICTURE, *[{257: 100}] * 9999, {})
    assert key_text(stack, "--start", 9999, "--fps", 1, "--upscale", "on") == key_text(write_png("a.png", PICTURE))


def test_stack_that_is_cut_short_gives_its_first_pages():
    stack = Path(write_stack(pan(4)))
    stack.write_bytes(stack.read_bytes()[: stack.stat().st_size * 5 // 8])
    assert "after page 2" in run("track", stack, status=3).stderr


def test_pages_that_only_imagej_can_find_are_lost():
    stack = write_tiff("a.tif", PICTURE, {270: b"ImageJ=1.54f\nimages=7\n\0"})
    assert "after page 1" in run("track", stack, status=3).stderr


def test_stack_in_a_folder_is_not_cut_in_silence():
    os.mkdir("in")
    write_tiff("in/a.tif", PICTURE, {}, {})
    assert "a.tif: only the first of its 2 pages" in run("track", "in", status=3).stderr


@pytest.mark.parametrize("pixels", ["yuvj420p", "yuv420p", "yuv420p10le", "gray"])
@pytest.mark.parametrize("turns", [0, 1])
def test_heic_of_tiles(pixels, turns):
    picture = texture(250, 190)
    assert_shows(write_heic("a.heic", picture, pixels, turns), np.rot90(picture, turns), 0.3, 0.85)


def write_avif(*options):
    subprocess.run(["avifenc", "-s", "10", *options, write_png("a.png", COLOUR), "a.avif"], check=True)
    return "a.avif"


def test_avif_of_tiles():
    assert key_text(write_avif("-l", "--grid", "2x2")) == key_text("a.png")


def test_avif_is_turned_upright():
    assert key_text(write_avif("-l", "--irot", "3")) == key_text(write_png("b.png", np.rot90(COLOUR, 3)))


def test_animated_avif_is_a_video():
    clip = ffmpeg("-loop", 1, "-i", write_png("a.png", COLOUR), "-frames:v", 3, "-cpu-used", 8, "a.avif")
    assert "3 frames " in run("track", clip).stderr


STILLS = {
    "tiff": lambda: tiffcp("-t -c lzw", write_tiff("a.tif", PICTURE)),
    "jpeg tiff": lambda: tiffcp("-c jpeg -r 128", write_tiff("a.tif", COLOUR)),
    "heic": lambda: write_heic("a.heic", PICTURE, "yuvj420p"),
    "avif": write_avif,
}


@pytest.mark.parametrize("kind", STILLS)
@pytest.mark.parametrize("share", [0.01, 0.5, 0.9])
def test_still_that_is_cut_short_fails(kind, share):
    still = Path(STILLS[kind]())
    still.write_bytes(still.read_bytes()[: int(share * still.stat().st_size)])
    refusal("extract", still, "-o", "-")


def test_broken_avif_gives_one_message():
    still = Path(write_avif())
    data = bytearray(still.read_bytes())
    start = data.index(b"\x12\0\x0a", data.index(b"mdat")) + 4  # of the sequence header
    data[start] = 0xFF
    still.write_bytes(data)
    assert "AVIF" in refusal("extract", still, "-o", "-")


def test_broken_jpeg_within_a_tiff_is_damage():
    still = Path(STILLS["jpeg tiff"]())
    data = bytearray(still.read_bytes())
    struct.pack_into(">H", data, len(data) // 3, 0xFFD9)
    still.write_bytes(data)
    assert "Corrupt JPEG" in run("track", still, status=3).stderr


@pytest.mark.parametrize("seed", range(6))
def test_corrupt_deflated_tiff_is_never_a_success(seed):
    still = Path(tiffcp("-c zip:2", write_tiff("a.tif", PICTURE)))
    data = bytearray(still.read_bytes())
    data[2000:2040] = np.random.default_rng(seed).bytes(40)
    still.write_bytes(data)
    done = subprocess.run([PROGRAM, "track", still], capture_output=True, check=False)
    assert done.returncode in (1, 3) and b"damaged" in done.stderr


@pytest.mark.parametrize("kind", STILLS)
def test_still_from_standard_input_or_a_server(kind):
    still = STILLS[kind]()
    wanted = key_text(still)
    if "tiff" in kind:
        assert "TIFF through a pipe" in refusal("extract", "-", "-o", "-", stdin=piped(still))
    else:
        assert run("extract", "-", "-o", "-", stdin=piped(still)).stdout == wanted
    with open(still) as file:
        assert run("extract", "-", "-o", "-", stdin=file).stdout == wanted
    files = functools.partial(http.server.SimpleHTTPRequestHandler, directory=os.getcwd())
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), files) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        assert key_text(f"http://127.0.0.1:{server.server_port}/{still}") == wanted
        server.shutdown()
