"""Writes TIFF and HEIC files."""

import struct
import subprocess
from pathlib import Path

import numpy as np
from harness import ffmpeg, write_png

TIFF_UNSIGNED, TIFF_SIGNED, TIFF_FLOAT = 1, 2, 3
TILE = 128


def tiff_directory(tags, start, is_last):
    """A tag holds a number, or text or a list of short numbers, which follow the entries."""
    entries, values, end = b"", b"", start + 6 + 12 * len(tags)
    for tag, value in sorted(tags.items()):
        if isinstance(value, int):
            entries += struct.pack("<HHII", tag, 4, 1, value)
            continue
        is_text = isinstance(value, bytes)
        entries += struct.pack("<HHII", tag, 2 if is_text else 3, len(value), end + len(values))
        values += value if is_text else np.array(value, "<u2").tobytes()
    return struct.pack("<H", len(tags)) + entries + struct.pack("<I", 0 if is_last else end + len(values)) + values


def write_tiff(name, pixels, *pages):
    """Each page is the tags by which it differs from a plain one. All have the same pixels."""
    height, width, samples = np.atleast_3d(pixels).shape
    plain = {256: width, 257: height, 258: 8 * pixels.itemsize, 259: 1, 262: 1 if samples < 3 else 2, 273: 8}
    plain |= {277: samples, 278: height, 279: pixels.nbytes, 339: TIFF_UNSIGNED + "uif".index(pixels.dtype.kind)}
    data = bytearray(b"II*\0" + struct.pack("<I", 8 + pixels.nbytes) + pixels.tobytes())
    for number, tags in enumerate(pages or [{}], 1):
        data += tiff_directory(plain | tags, len(data), number >= len(pages))
    Path(name).write_bytes(data)
    return name


def tiffcp(options, *sources):
    subprocess.run(["tiffcp", *options.split(), *sources, "copy.tif"], check=True)
    return "copy.tif"


def box(kind, *contents):
    return struct.pack(">I", 8 + sum(map(len, contents))) + kind + b"".join(contents)


def cut_box(data, kind):
    start = data.rindex(kind) - 4
    return data[start : start + int.from_bytes(data[start : start + 4], "big")]


def encode_tile(pixels, pixel_format):
    """Gives the decoder's settings, as a box, and the picture."""
    options = ["-c:v", "libx265", "-x265-params", "qp=4:info=0:log-level=none", "-pix_fmt", pixel_format]
    data = Path(ffmpeg("-i", write_png("tile.png", pixels), *options, "tile.mp4")).read_bytes()
    return cut_box(data, b"hvcC"), cut_box(data, b"mdat")[8:]


def write_heic(name, pixels, pixel_format="yuvj420p", turns=0, exif=b""):
    """As a phone does: item 1 is a grid of hidden tiles, to be turned anticlockwise, and the last holds EXIF tags."""
    height, width = pixels.shape
    padded = np.pad(pixels, [(0, -height % TILE), (0, -width % TILE)], "edge")
    rows, columns = len(padded) // TILE, padded.shape[1] // TILE
    tiles = [encode_tile(tile, pixel_format) for row in np.vsplit(padded, rows) for tile in np.hsplit(row, columns)]
    items = [(b"grid", struct.pack(">2xBBHH", rows - 1, columns - 1, width, height))]
    items += [(b"hvc1", picture) for _, picture in tiles] + [(b"Exif", b"\0\0\0\6Exif\0\0" + exif)]
    tile_ids, count = range(2, len(items)), struct.pack(">H", len(items))
    kinds = [struct.pack(">IHH4sx", 2 << 24 | (i > 1), i, 0, kind) for i, (kind, _) in enumerate(items, 1)]
    parts = box(b"dimg", struct.pack(f">{len(tiles) + 2}H", 1, len(tiles), *tile_ids))
    sizes = [box(b"ispe", struct.pack(">III", 0, *size)) for size in [(width, height), (TILE, TILE)]]
    uses = [struct.pack(">H3B", 1, 2, 1, 0x84)] + [struct.pack(">H3B", i, 2, 0x83, 2) for i in tile_ids]
    properties = box(b"ipco", *sizes, tiles[0][0], box(b"irot", bytes([turns])))

    def header(start):
        starts = start + np.cumsum([0] + [len(data) for _, data in items])
        places = [struct.pack(">3HII", i + 1, 0, 1, starts[i], len(data)) for i, (_, data) in enumerate(items)]
        return box(b"ftyp", b"heic\0\0\0\0mif1heic") + box(
            b"meta",
            bytes(4),
            box(b"hdlr", bytes(8), b"pict", bytes(13)),
            box(b"pitm", struct.pack(">IH", 0, 1)),
            box(b"iinf", bytes(4), count, *(box(b"infe", kind) for kind in kinds)),
            box(b"iref", bytes(4), parts, box(b"cdsc", count, struct.pack(">HH", 1, 1))),
            box(b"iprp", properties, box(b"ipma", struct.pack(">II", 0, len(uses)), *uses)),
            box(b"iloc", bytes(4), b"\x44\0", count, *places),
        )

    Path(name).write_bytes(header(len(header(0)) + 8) + box(b"mdat", *(data for _, data in items)))
    return name
