"""Pictures up to the limit are read and those past it refused, and length costs no memory."""

import os
import re
import resource
import struct
import subprocess
import time
import zlib
from pathlib import Path

import numpy as np
import pytest
from harness import PROGRAM, blob, features, ffmpeg, png_chunk, refusal, run, texture, write_clip, write_png, write_pnm
from stills import write_tiff

LIMIT = "24576 pixels a side and 200 megapixels"
CAP_MEGABYTES = 128
FRAMES = 330_000  # the writer's two buffers hold about 120,000 of these
SMALL = ["--backend", "cpu", "--threads", 1]


def with_asan_options(options):
    return os.environ | {"ASAN_OPTIONS": f"{os.environ.get('ASAN_OPTIONS', '')}:{options}"}


@pytest.fixture(scope="module")
def capped():
    """What makes a run fail if it allocates a large picture. AddressSanitizer cannot start under the kernel's limit."""
    if b"__asan_init" in Path(PROGRAM).read_bytes():
        return {"env": with_asan_options(f"max_allocation_size_mb={CAP_MEGABYTES}:allocator_may_return_null=1")}

    def cap():
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])  # so that few threads take a stack
        resource.setrlimit(resource.RLIMIT_DATA, (CAP_MEGABYTES << 20,) * 2)

    return {"preexec_fn": cap}


def saved(name, data):
    Path(name).write_bytes(data)
    return name


def jpeg_claiming(width, height):
    data = Path(ffmpeg("-i", write_pnm("small.pgm", texture(64, 48)), "small.jpg")).read_bytes()
    return data.replace(struct.pack(">BHH", 8, 48, 64), struct.pack(">BHH", 8, height, width), 1)


def h264_claiming(width, height):
    """A baseline stream's sequence header, picture header and first slice header."""

    def golomb(number):
        return f"{number + 1:b}".zfill(2 * (number + 1).bit_length() - 1)

    def unit(kind, bits):
        bits = (bits + "1").ljust(len(bits) // 8 * 8 + 8, "0")
        return b"\0\0\0\1" + bytes([kind]) + int(bits, 2).to_bytes(len(bits) // 8, "big")

    size = golomb(width // 16 - 1) + golomb(height // 16 - 1)
    sequence = unit(0x67, f"{66:08b}{0:08b}{62:08b}11" + golomb(2) + golomb(1) + "0" + size + "1100")
    picture = unit(0x68, "1100111000111000")
    return (sequence + picture + unit(0x65, "1" + golomb(7) + "1" + "0000" + "1" + "00" + "1" + "01" * 200)) * 3


CLAIMS = {
    "png": lambda w, h: write_png("a.png", np.zeros((1, 1), np.uint8), None, (w, h)),
    "jpeg": lambda w, h: saved("a.jpg", jpeg_claiming(w, h)),
    "tiff": lambda w, h: write_tiff("a.tif", texture(8, 8), {256: w, 257: h}),
    "pgm": lambda w, h: saved("a.pgm", f"P5\n{w} {h}\n255\n".encode() + bytes(4096)),
    "y4m": lambda w, h: saved("a.y4m", f"YUV4MPEG2 W{w} H{h} F25:1 C420\nFRAME\n".encode() + bytes(4096)),
    "h264": lambda w, h: saved("a.h264", h264_claiming(w, h)),
}


@pytest.mark.parametrize("size", [(24592, 8000), (16000, 12512), (60000, 60000)], ids=["side", "area", "both"])
@pytest.mark.parametrize("kind", CLAIMS)
def test_picture_past_the_limit_is_refused_before_it_is_allocated(kind, size, capped, request):
    """FFmpeg does not tell the size of one past its own limit, or of a JPEG that is too short for it."""
    if kind == "h264" and size != (60000, 60000) and "env" in capped:
        reason = "FFmpeg's probe allocates a picture that is just past the limit, which only AddressSanitizer reports"
        request.applymarker(pytest.mark.xfail(reason=reason, raises=ValueError, strict=True))
    size_is_known = kind == "tiff" or (kind != "jpeg" and size != (60000, 60000))
    assert (LIMIT if size_is_known else "too large") in refusal("track", CLAIMS[kind](*size), *SMALL, **capped)


@pytest.mark.parametrize("option", ["--mask", "--target"])
def test_mask_or_target_past_the_limit(option, photo, capped):
    result = run("track", photo, option, CLAIMS["png"](24592, 8000), *SMALL, status=1, **capped)
    assert f"a.png: a picture is past the limit of {LIMIT}" in result.stderr


@pytest.mark.parametrize("size", [(24592, 8000), (60000, 60000)], ids=["side", "both"])
def test_growing_past_the_limit_keeps_the_frames_before(size, capped):
    sound = Path(ffmpeg("-i", write_clip(frames=200, width=32, height=32), "-preset", "ultrafast", "sound.h264"))
    said = run("track", saved("a.h264", sound.read_bytes() + h264_claiming(*size)), *SMALL, status=3, **capped).stderr
    assert (LIMIT if size != (60000, 60000) else "damaged") in said
    assert int(re.search(r"(\d+) frames in", said)[1]) >= 200


def write_large_png(name, width, height, corner):
    """Black, but for its bottom right corner."""
    compressor = zlib.compressobj(1)
    data = b"".join(compressor.compress(bytes(1 + width)) for _ in range(height - len(corner)))
    data += b"".join(compressor.compress(row.tobytes().rjust(1 + width, b"\0")) for row in corner) + compressor.flush()
    chunks = [(b"IHDR", struct.pack(">IIBB3x", width, height, 8, 0)), (b"IDAT", data), (b"IEND", b"")]
    return saved(name, b"\x89PNG\r\n\x1a\n" + b"".join(png_chunk(*chunk) for chunk in chunks))


@pytest.mark.parametrize(("width", "height"), [(12000, 9000), (24576, 128)])
def test_large_picture_is_read_to_its_last_corner(width, height, backend):
    corner = np.round(255 * blob(100, 100, 50, 50, 6)).astype(np.uint8)
    found = features(write_large_png("large.png", width, height, corner), "--backend", backend)
    assert len(found) > 0
    assert np.abs(found[:, :2] - (height - 50, width - 50)).max(axis=1).min() < 0.5


def test_134_megapixels_are_decoded(photo):
    """As a mask, which spares the extraction."""
    mask = write_large_png("large.png", 16384, 8192, texture(8, 8))
    assert "the mask is 16384x8192" in run("track", photo, "--mask", mask, status=1).stderr


def settled_kilobytes(process):
    """Its resident memory, once it has filled its buffers and waits for the reader."""
    statuses = [None]
    while len(statuses) < 3 or statuses[-1] != statuses[-3]:
        time.sleep(0.1)
        statuses.append(re.findall(r"(?:VmRSS|rchar):\s*(\d+)", read_status(process)))
    return int(statuses[-1][0])


def read_status(process):
    return "".join(Path(f"/proc/{process.pid}/{name}").read_text() for name in ("status", "io"))


def test_memory_is_flat_over_100000_frames_into_a_slow_reader(backend):
    """A source that ran ahead, or kept 50 bytes of each frame, would take 4 MB more."""
    saved("long.y4m", b"YUV4MPEG2 W8 H8 F25:1 Cmono\n" + (b"FRAME\n" + texture(8, 8).tobytes()) * FRAMES)
    command = [
        PROGRAM,
        "track",
        "long.y4m",
        "--motion",
        "-",
        "--backend",
        backend,
        "--threads",
        "1",
        "--upscale",
        "off",
    ]
    resident = []
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=with_asan_options("quarantine_size_mb=0")) as process:
        for rows, _ in enumerate(process.stdout):
            if rows in (1000, 30_000, 90_000, 190_000):  # the first pauses fill each buffer
                resident.append(settled_kilobytes(process))
    assert (process.returncode, rows) == (0, FRAMES)
    assert resident[-1] - resident[-2] < 4000
