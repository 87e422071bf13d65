"""Clips whose look on the screen is known, and checks of that look."""

import struct
import zlib
from pathlib import Path

import numpy as np
from harness import blob, run, texture

WIDTH, HEIGHT = 640, 360
BARS = [(200, 40, 40), (40, 180, 60), (50, 60, 210), (220, 200, 50), (128, 128, 128), (20, 20, 20), (240, 240, 240)]
WEIGHTS = {"bt470bg": (0.299, 0.114), "bt709": (0.2126, 0.0722), "bt2020nc": (0.2627, 0.0593)}
PINK, ORANGE, YELLOW, CYAN, GREEN = (255, 102, 191), (255, 133, 41), (255, 237, 77), (102, 247, 255), (115, 255, 89)
RED, BLUE = (255, 92, 84), (77, 153, 255)
NO_FEATURES = ("--contrast", 1)
FEW_FEATURES = ("--max-features", 60, "--upscale", "off")
BELOW_READOUT = np.s_[200:]
SPOT = 380, 220
PAN = 4  # pixels that a panning picture moves left in each frame


def write_y4m(pictures, name="clip.y4m", fps=25, aspect=1, matrix="bt470bg", full=False, chroma=(2, 2)):
    kr, kb = WEIGHTS[matrix]
    black, luma_span, chroma_span = (0, 255, 255) if full else (16, 219, 224)
    layout = {(2, 2): "420mpeg2", (1, 2): "422", (1, 1): "444"}[chroma]
    height, width, _ = pictures[0].shape
    extent = "FULL" if full else "LIMITED"
    parts = [f"YUV4MPEG2 W{width} H{height} F{fps}:1 Ip A{aspect}:1 C{layout} XCOLORRANGE={extent}\n".encode()]
    for picture in pictures:
        rgb = picture / 255
        luma = rgb @ [kr, 1 - kr - kb, kb]
        differences = [(rgb[..., 2] - luma) / (2 - 2 * kb), (rgb[..., 0] - luma) / (2 - 2 * kr)]
        planes = [black + luma_span * luma, *(128 + chroma_span * d[:: chroma[0], :: chroma[1]] for d in differences)]
        parts += [b"FRAME\n", *(np.round(plane).astype(np.uint8).tobytes() for plane in planes)]
    Path(name).write_bytes(b"".join(parts))
    return name


def bars(width=WIDTH, height=HEIGHT):
    """Upright bars, in reverse order in the bottom quarter."""
    picture = np.tile(np.array(BARS)[np.arange(width) * len(BARS) // width], (height, 1, 1))
    picture[height * 3 // 4 :] = picture[0, ::-1]
    return picture


def shows_bars(pixels):
    height, width, _ = pixels.shape
    middles = ((np.arange(len(BARS)) + 0.5) * width / len(BARS)).astype(int)
    errors = [pixels[height * 5 // 8, middles] - BARS, pixels[height * 13 // 16, middles] - BARS[::-1]]
    return np.abs(errors).max() <= 2


def in_grey(levels):
    return np.dstack([levels] * 3)


def spot(ground=40, middle=200):
    """A grey spot on a slope that gets brighter downwards, which points its orientation down."""
    slope = 0.6 * np.clip(np.arange(HEIGHT)[:, None] - SPOT[1], -50, 50)
    return in_grey(ground + slope + (middle - ground) * blob(WIDTH, HEIGHT, *SPOT, 10))


def panning(frames, with_card=False):
    """The card stays at x 400 to 560 and y 180 to 320, while the ground moves."""
    ground, card = texture(WIDTH + PAN * frames, HEIGHT), texture(160, 140, seed=1)
    pictures = [in_grey(ground[:, PAN * n :][:, :WIDTH]) for n in range(frames)]
    for picture in pictures if with_card else []:
        picture[180:320, 400:560] = in_grey(card)
    return pictures


def pan_shown(pixels, pictures):
    """Which of the pictures is under the marks."""
    return int(np.argmin([np.median(np.abs(pixels - picture)[200:300:4]) for picture in pictures]))


def numbered(frames, fps):
    """A clip in which a frame's grey is its number."""
    return write_y4m([np.full((36, 64, 3), 40 + n) for n in range(frames)], "numbered.y4m", fps, full=True)


def number_shown(pixels):
    return pixels[150, 500, 0] - 40


def is_dark(pixels):
    """As a panel is."""
    return np.median(pixels) < 45


def share_marked(pixels, ink, xs, ys):
    """The share of these places that bear the ink, of those that no panel of a paused window may cover."""
    clear = (ys > 50) & (ys < 260) & (xs > 230) & (xs < pixels.shape[1] - 1)
    assert clear.sum() >= 5
    return inked(pixels, ink)[np.round(ys[clear]).astype(int), np.round(xs[clear]).astype(int)].mean()


def outline_of(pixels):
    """The target's left, top, right and bottom; None if it has no outline."""
    marked = inked(pixels, GREEN)
    columns, rows = np.nonzero(marked.sum(axis=0) > 40)[0], np.nonzero(marked.sum(axis=1) > 40)[0]
    return (columns[0] + 1, rows[0] + 1, columns[-1], rows[-1]) if len(columns) and len(rows) else None


def inked(pixels, ink):
    """Where a grey picture bears this ink, judged by hue."""
    marked = (pixels[..., 0] != pixels[..., 1]) | (pixels[..., 1] != pixels[..., 2])
    tint, wanted = pixels[marked] - pixels[marked].mean(axis=1, keepdims=True), np.array(ink) - np.mean(ink)
    strength = np.linalg.norm(tint, axis=1)
    marked[marked] = (strength > 25) & (tint @ wanted > 0.97 * strength * np.linalg.norm(wanted))
    return marked


def ring_around(pixels, ink, x, y):
    """The radius of the whole ring that is centred there; 0 if there is none."""
    rows, columns = np.nonzero(inked(pixels, ink))
    offsets = columns - x + 1j * (rows - y)
    for radius in range(4, 40):
        directions = np.angle(offsets[np.abs(np.abs(offsets) - radius) < 1])
        if np.histogram(directions, 16, (-np.pi, np.pi))[0].all():
            return radius
    return 0


def read_png(name):
    """Reads only what the program writes: RGB, with no filters."""
    data, position, packed = Path(name).read_bytes(), 8, b""
    while position < len(data):
        length, kind = struct.unpack_from(">I4s", data, position)
        packed += data[position + 8 : position + 8 + length] if kind == b"IDAT" else b""
        position += length + 12
    width, height = struct.unpack_from(">II", data, 16)
    rows = np.frombuffer(zlib.decompress(packed), np.uint8).reshape(height, 1 + 3 * width)
    assert not rows[:, 0].any()
    return rows[:, 1:].reshape(height, width, 3).astype(int)


def screenshot(*arguments):
    """The last frame shown, and the messages."""
    messages = run("play", *arguments, "--screenshot", "shot.png").stderr
    return read_png("shot.png"), messages
