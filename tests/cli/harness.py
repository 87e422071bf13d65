"""Runs the program that SIFTCU names, makes its inputs and reads its outputs."""

import io
import os
import struct
import subprocess
import threading
import zlib
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np

PROGRAM = os.path.abspath(os.environ.get("SIFTCU", Path(__file__).parents[2] / "build" / "siftcu"))
PAN = (3, 2)  # pixels that a clip's content moves left and up in each frame


def run(*arguments, status=0, **options):
    options.setdefault("stdout", subprocess.PIPE)
    result = subprocess.run([PROGRAM, *map(str, arguments)], stderr=subprocess.PIPE, text=True, timeout=120, **options)
    assert result.returncode == status, result.stderr
    return result


def refusal(*arguments, status=1, **options):
    """The one line that a run fails with."""
    result = run(*arguments, status=status, **options)
    assert not result.stdout
    (line,) = result.stderr.splitlines()
    return line


def piped(path):
    """For `stdin`, where the file itself could seek."""
    return subprocess.Popen(["cat", path], stdout=subprocess.PIPE).stdout


@contextmanager
def secret_url(name):
    """Serves a file of the working folder. Gives a URL with "hunter2" all over it, and its origin."""
    with ThreadingHTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        host = f"127.0.0.1:{server.server_port}"
        try:
            yield f"http://admin:hunter2%40d@{host}/hunter2/../{name}?pwd=hunter2%2d", f"http://{host}"
        finally:
            server.shutdown()


def with_exif(jpeg, tiff):
    """The bytes of a JPEG, with a block of tags added."""
    return jpeg[:2] + struct.pack(">HH", 0xFFE1, len(tiff) + 8) + b"Exif\0\0" + tiff + jpeg[2:]


def ffmpeg(*arguments):
    """Gives the output's name, which is the last argument."""
    subprocess.run(["ffmpeg", "-v", "error", "-nostdin", "-y", *map(str, arguments)], check=True)
    return arguments[-1]


def build_stand_in(source, tmp_path_factory):
    """Compiles a C file of this folder, for LD_PRELOAD."""
    library = str(tmp_path_factory.mktemp("stand-in") / "library.so")
    flags = ["-D_GNU_SOURCE", "-shared", "-fPIC", "-ldl"]
    subprocess.run(["cc", Path(__file__).with_name(source), *flags, "-o", library], check=True)
    return library


def texture(width, height, seed=0):
    """Blobs of many sizes, from 0 to 255."""
    spectrum = np.fft.fft2(np.random.default_rng(seed).normal(size=(height, width)))
    frequency = np.hypot(*np.meshgrid(np.fft.fftfreq(width), np.fft.fftfreq(height)))
    field = np.fft.ifft2(spectrum * np.exp(-((frequency / 0.12) ** 2)) / (frequency + 0.05)).real
    return np.round(255 * (field - field.min()) / np.ptp(field)).astype(np.uint8)


def blob(width, height, x, y, sigma):
    columns, rows = np.meshgrid(np.arange(width) - x, np.arange(height) - y)
    return np.exp(-(columns**2 + rows**2) / (2 * sigma**2))


def pnm_bytes(pixels):
    header = f"P{5 if pixels.ndim == 2 else 6}\n{pixels.shape[1]} {pixels.shape[0]}\n{np.iinfo(pixels.dtype).max}\n"
    return header.encode() + pixels.astype(pixels.dtype.newbyteorder(">")).tobytes()


def write_pnm(name, pixels):
    Path(name).write_bytes(pnm_bytes(pixels))
    return name


def png_chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def write_png(name, pixels, palette=None, claimed_size=None):
    channels = 1 if pixels.ndim == 2 else pixels.shape[2]
    colour_type = {1: 0, 2: 4, 3: 2, 4: 6}[channels] if palette is None else 3
    header = struct.pack(">IIBB3x", *(claimed_size or pixels.shape[1::-1]), 8 * pixels.itemsize, colour_type)
    rows = b"".join(b"\0" + row.astype(pixels.dtype.newbyteorder(">")).tobytes() for row in pixels)
    chunks = [(b"IHDR", header), (b"IDAT", zlib.compress(rows)), (b"IEND", b"")]
    if palette is not None:
        chunks.insert(1, (b"PLTE", palette.tobytes()))
    Path(name).write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(png_chunk(*chunk) for chunk in chunks))
    return name


def write_clip(name="clip.y4m", frames=5, width=160, height=120):
    """Uncompressed limited-range 4:2:0 at 25 fps, which pans by PAN."""
    scene = 16 + texture(width + PAN[0] * frames, height + PAN[1] * frames).astype(int) * 219 // 255
    chroma = bytes([128]) * (2 * ((width + 1) // 2) * ((height + 1) // 2))
    with open(name, "wb") as file:
        file.write(f"YUV4MPEG2 W{width} H{height} F25:1 Ip A1:1 C420mpeg2\n".encode())
        for frame in range(frames):
            luma = scene[PAN[1] * frame :, PAN[0] * frame :][:height, :width]
            file.write(b"FRAME\n" + luma.astype(np.uint8).tobytes() + chroma)
    return name


def read_csv(text):
    header, _, body = text.partition("\n")
    return np.loadtxt(io.StringIO(body), delimiter=",", ndmin=1, dtype=[(name, float) for name in header.split(",")])


def tracks(source, *arguments, status=0):
    return read_csv(run("track", source, "--tracks", "-", *arguments, status=status).stdout)


def frame_count(rows):
    frames = np.unique(rows["frame"])
    assert np.array_equal(frames, np.arange(len(frames)))
    return len(frames)


def key_text(image, *arguments):
    return run("extract", image, "-o", "-", *arguments).stdout


def features(image, *arguments):
    """A row for each: row, column, scale, angle and the descriptor."""
    count, length, *values = key_text(image, *arguments).split()
    assert length == "128"
    return np.array(values, float).reshape(int(count), 132)


def share_found(wanted, found, tolerance):
    """The share of the wanted features that have one at the same place among those found."""
    assert len(wanted) > 30
    distances = np.linalg.norm(wanted[:, None, :2] - found[None, :, :2], axis=2)
    return np.mean(distances.min(axis=1) <= tolerance)


def snapshot(folder=Path()):
    """All that a folder holds, hidden files too."""
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}
