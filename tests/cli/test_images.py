"""Images as programs save them give the features of the plain picture, or a message that names their kind."""

import os
import re
import struct
from pathlib import Path

import numpy as np
import pytest
from harness import (
    features,
    ffmpeg,
    key_text,
    piped,
    png_chunk,
    read_csv,
    refusal,
    run,
    share_found,
    texture,
    tracks,
    with_exif,
    write_png,
    write_pnm,
)
from test_video import ORIENTATIONS

PICTURE = texture(120, 90)


def tiff_directory(tags, following=0):
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in sorted(tags.items()))
    return struct.pack("<H", len(tags)) + entries + struct.pack("<I", following)


def write_tiff(name, pixels, *pages):
    """Each page is the tags by which it differs from a plain one."""
    height, width = pixels.shape
    plain = {256: width, 257: height, 258: 8 * pixels.itemsize, 259: 1, 262: 1, 273: 8, 278: height, 279: pixels.nbytes}
    data = b"II*\0" + struct.pack("<I", 8 + pixels.nbytes) + pixels.tobytes()
    for number, tags in enumerate(pages, 1):
        following = len(data) + len(tiff_directory(plain | tags)) if number < len(pages) else 0
        data += tiff_directory(plain | tags, following)
    Path(name).write_bytes(data)
    return name


def exif(orientation):
    return b"MM" + struct.pack(">HIHHHIHHI", 42, 8, 1, 0x112, 3, 1, orientation, 0, 0)


def tagged_png(orientation):
    data = Path(write_png("tagged.png", PICTURE)).read_bytes()
    Path("tagged.png").write_bytes(data[:33] + png_chunk(b"eXIf", exif(orientation)) + data[33:])
    return "tagged.png"


def tagged_webp(orientation):
    plain = Path(ffmpeg("-i", write_png("plain.png", PICTURE), "-lossless", 1, "-pix_fmt", "bgra", "plain.webp"))
    extended = (
        b"VP8X" + struct.pack("<II", 10, 8) + b"".join((n - 1).to_bytes(3, "little") for n in PICTURE.shape[::-1])
    )
    chunks = b"WEBP" + extended + plain.read_bytes()[12:] + b"EXIF" + struct.pack("<I", 26) + exif(orientation)
    Path("tagged.webp").write_bytes(b"RIFF" + struct.pack("<I", len(chunks)) + chunks)
    return "tagged.webp"


def tagged_tiff(orientation):
    return write_tiff("tagged.tif", PICTURE, {274: orientation})


@pytest.mark.parametrize("orientation", [2, 6, 7])
@pytest.mark.parametrize("tagged", [tagged_png, tagged_webp, tagged_tiff])
def test_orientation_tag(tagged, orientation):
    upright = write_pnm("upright.pgm", ORIENTATIONS[orientation][0](PICTURE))
    assert share_found(features(upright), features(tagged(orientation)), 0.05) > 0.98


def box(kind, *contents):
    return struct.pack(">I", 8 + sum(map(len, contents))) + kind + b"".join(contents)


def write_heif(name, brand, item_type):
    items = box(b"iinf", struct.pack(">IH", 0, 1), box(b"infe", struct.pack(">B3xHH", 2, 1, 0), item_type, b"\0"))
    Path(name).write_bytes(box(b"ftyp", brand, bytes(4), b"mif1") + box(b"meta", bytes(4), items))
    return name


@pytest.mark.parametrize(
    ("tags", "kind"),
    [
        ({259: 7}, "JPEG-compressed"),
        ({322: 64, 323: 64}, "tiled"),
        ({339: 2}, "signed"),
        ({339: 3}, "16-bit floats"),
        ({254: 1}, "raw file"),
        ({259: 50000}, "Zstandard"),
        ({258: 64, 339: 3}, "floats"),
    ],
)
def test_tiff_that_ffmpeg_cannot_read_is_named(tags, kind):
    assert kind in refusal("extract", write_tiff("a.tif", PICTURE.astype("<u2") * 257, tags), "-o", "-")


@pytest.mark.parametrize("brand", [b"heic", b"avif"])
def test_image_made_of_tiles_is_named(brand):
    assert "made of tiles" in refusal("extract", write_heif("a.heif", brand, b"grid"), "-o", "-")


def test_unreadable_image_in_a_folder_is_not_passed_over_in_silence():
    os.mkdir("photographs")
    write_png("photographs/1.png", PICTURE)
    write_heif("photographs/2.HEIC", b"heic", b"hvc1")
    assert re.search(r"2\.HEIC: .*HEIC", run("track", "photographs", status=3).stderr)


def test_image_that_cannot_come_through_a_pipe_is_named():
    assert "this tiff through a pipe" in refusal(
        "extract", "-", "-o", "-", stdin=piped(write_tiff("a.tif", PICTURE, {}))
    )


def with_attachment_list(jpeg):
    """Says that one more picture follows this one."""
    index = b"MM" + struct.pack(">HIHHHIIHHIII", 42, 8, 2, 0xB001, 4, 1, 2, 0xB002, 7, 32, 38, 0)
    segment = b"\xff\xe2" + struct.pack(">H", len(index) + 38) + b"MPF\0" + index
    return jpeg[:2] + segment + struct.pack(">24xI4x", len(jpeg) + len(segment) + 32 - 10) + jpeg[2:]


@pytest.mark.parametrize(("copies", "edited"), [(1, False), (3, False), (3, True)])
def test_gain_map_is_no_frame_in_a_pipe(copies, edited):
    jpeg = Path(ffmpeg("-i", write_png("a.png", PICTURE), "a.jpg")).read_bytes()
    gain_map = Path(ffmpeg("-i", "a.png", "-s", "60x44", "map.jpg")).read_bytes()
    Path("photos").write_bytes((with_attachment_list(jpeg) + (b"\0" if edited else gain_map)) * copies)
    rows = read_csv(run("track", "-", "--tracks", "-", "--max-features", 1, stdin=piped("photos")).stdout)
    assert rows["time"] == pytest.approx(np.arange(copies) / 25)


@pytest.mark.parametrize(("copies", "status"), [(1, 0), (3, 3)])
def test_picture_missed_after_a_motion_photo_is_reported(copies, status):
    jpeg = Path(ffmpeg("-i", write_png("a.png", PICTURE), "a.jpg")).read_bytes()
    video = b"\0\0\0\x10ftypisom\0\0\0\0" + np.random.default_rng(0).bytes(50000)
    Path("photos").write_bytes((with_exif(jpeg, exif(1)) + video) * copies)
    said = run("track", "-", "--motion", "-", stdin=piped("photos"), status=status).stderr
    assert ("motion photo" in said) == (copies > 1)


def test_jpeg_with_arithmetic_coding_is_named():
    jpeg = Path(ffmpeg("-i", write_png("a.png", PICTURE), "a.jpg"))
    jpeg.write_bytes(jpeg.read_bytes().replace(b"\xff\xc0", b"\xff\xc9", 1))
    assert "arithmetic" in refusal("extract", jpeg, "-o", "-")


def test_further_pages_count_as_lost_but_thumbnails_do_not():
    said = run("track", write_tiff("stack.tif", PICTURE, {}, {}, {}), status=3).stderr
    assert "first of its 3 pages" in said
    assert "2 frames lost" in said
    assert "1 frame " in run("track", write_tiff("one.tif", PICTURE, {}, {254: 1}, {254: 4})).stderr


def write_pfm(name, values):
    height, width = values.shape
    Path(name).write_bytes(f"Pf\n{width} {height}\n-1.0\n".encode() + values[::-1].astype("<f4").tobytes())
    return name


@pytest.mark.parametrize(("black", "white"), [(0, 1), (0, 255), (0, 65535), (0, 16), (-1, 1)])
def test_floats_of_any_range(black, white):
    floats = write_pfm("a.pfm", black + PICTURE / 255 * (white - black))
    assert share_found(features(write_pnm("a.pgm", PICTURE)), features(floats), 0.05) > 0.98


def test_highlights_and_holes_do_not_darken_floats():
    values = PICTURE / 255
    values[0, :4] = [5000, np.inf, np.nan, -0.01]
    assert share_found(features(write_pnm("a.pgm", PICTURE)), features(write_pfm("a.pfm", values)), 0.05) > 0.9


@pytest.mark.parametrize(("bits", "name"), [(8, "a.png"), (10, "a.tif"), (12, "a.pgm"), (14, "a.png"), (12, "a.mkv")])
def test_fewer_bits_in_sixteen(bits, name):
    pixels = np.round(PICTURE / 255 * (2**bits - 1)).astype(np.uint16)
    pixels[0, 0] = 65535  # a dead pixel
    image = ffmpeg("-i", write_png("in.png", pixels), *(["-c:v", "ffv1"] if name == "a.mkv" else []), name)
    wanted = features(write_pnm("clean.pgm", PICTURE), "--upscale", "on")
    assert share_found(wanted, features(image, "--upscale", "on"), 0.1) > 0.95


def test_fewer_bits_in_sixteen_of_colour():
    colour = np.dstack([PICTURE, PICTURE // 2, PICTURE // 3]).astype(np.uint16)
    assert key_text(write_png("a.png", colour)) == key_text(write_png("clean.png", colour * 257))


def test_dark_frames_of_sixteen_bits_stay_dark():
    os.mkdir("frames")
    noise = np.random.default_rng(0).normal(100, 30, PICTURE.shape).clip(0)
    for number, pixels in enumerate([noise, PICTURE * 257.0, PICTURE]):
        write_png(f"frames/{number}.png", pixels.astype(np.uint16))
    assert set(tracks("frames")["frame"]) == {1}


def test_exr_of_half_floats_up_to_255():
    planes = write_pfm("a.pfm", PICTURE.astype(float))
    exr = ffmpeg("-i", planes, "-c:v", "exr", "-format", "half", "-pix_fmt", "grayf32le", "a.exr")
    either_way_up = [key_text(write_pnm("a.pgm", rows.astype(np.uint16) * 257)) for rows in (PICTURE, PICTURE[::-1])]
    assert key_text(exr) in either_way_up  # versions of ffmpeg differ on PFM's order of rows


@pytest.mark.parametrize("source", ["folder", "folder/1.png", "demo"])
def test_nvdec_is_refused_where_it_cannot_be_used(source):
    os.mkdir("folder")
    write_png("folder/1.png", PICTURE)
    assert "only a video" in refusal("track", source, "--decoder", "nvdec", "--backend", "cpu")
