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
    piped,
    png_chunk,
    read_csv,
    refusal,
    run,
    share_found,
    texture,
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


@pytest.mark.parametrize("source", ["folder", "folder/1.png", "demo"])
def test_nvdec_is_refused_where_it_cannot_be_used(source):
    os.mkdir("folder")
    write_png("folder/1.png", PICTURE)
    assert "only a video" in refusal("track", source, "--decoder", "nvdec", "--backend", "cpu")
