"""Images as programs save them give the features of the plain picture, or a message that names their kind."""

import os
import re
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import (
    PROGRAM,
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
    write_clip,
    write_png,
    write_pnm,
)
from stills import write_heic, write_tiff
from test_video import ORIENTATIONS

PICTURE = texture(120, 90)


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


def test_unreadable_image_in_a_folder_is_not_passed_over_in_silence():
    os.mkdir("photographs")
    write_png("photographs/1.png", PICTURE)
    Path("photographs/2.HEIC").write_bytes(Path(write_heic("a.heic", PICTURE)).read_bytes()[:600])
    assert re.search(r"2\.HEIC: .*HEIC", run("track", "photographs", status=3).stderr)


def test_image_that_cannot_come_through_a_pipe_is_named():
    exr = ffmpeg("-i", write_png("a.png", PICTURE), "a.exr")
    assert "this exr through a pipe" in refusal("extract", "-", "-o", "-", stdin=piped(exr))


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
    assert ("damaged" in said) == (copies > 1)


@pytest.mark.parametrize("attached", ["gain map", "video"])
@pytest.mark.parametrize("name", ["photo.jpg", "photo", "."])
def test_what_is_attached_to_a_jpeg_is_no_frame(attached, name):
    jpeg = Path(ffmpeg("-i", write_png("a.png", PICTURE), "a.jpg")).read_bytes()
    if attached == "gain map":
        data = with_attachment_list(jpeg) + Path(ffmpeg("-i", "a.png", "-s", "60x44", "map.jpg")).read_bytes()
    else:
        data = jpeg + Path(ffmpeg("-i", write_clip(), "video.mp4")).read_bytes()
    os.mkdir("in")
    for copy in ("photo.jpg", "photo"):
        Path("in", copy).write_bytes(data)
    assert "1 frame " in run("track", f"in/{name}").stderr


def test_jpeg_that_lacks_its_last_bytes_is_damaged():
    jpeg = Path(ffmpeg("-i", write_png("a.png", PICTURE), "a.jpg"))
    jpeg.write_bytes(jpeg.read_bytes()[:-3])
    assert "damaged" in run("track", jpeg, status=3).stderr


@pytest.mark.parametrize("ending", ["bmp", "dpx", "exr", "jp2", "jpg", "pfm", "png", "ppm", "qoi", "tga", "webp"])
def test_image_is_read_whole_and_never_in_part(ending):
    image = Path(ffmpeg("-i", write_png("source.png", PICTURE), "-q:v", 1 if ending == "jpg" else 95, f"a.{ending}"))
    assert len(features(image)) > 100
    image.write_bytes(image.read_bytes()[: image.stat().st_size * 3 // 4])
    assert subprocess.run([PROGRAM, "track", image], capture_output=True, check=False).returncode in (1, 3)


@pytest.mark.parametrize("source", ["folder", "folder/1.png", "demo"])
def test_nvdec_is_refused_where_it_cannot_be_used(source):
    os.mkdir("folder")
    write_png("folder/1.png", PICTURE)
    assert "only a video" in refusal("track", source, "--decoder", "nvdec", "--backend", "cpu")
