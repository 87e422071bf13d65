"""Clips whose shake is known, and readers of what `stabilise` makes of them."""

import json
import subprocess
from pathlib import Path

import numpy as np
from harness import ffmpeg
from pictures import photograph, recorded, sample
from scenes import write_frames

WIDTH, HEIGHT, FRAMES, RATE = 240, 160, 50, 25
X, Y = np.meshgrid(np.arange(WIDTH, dtype=np.float32), np.arange(HEIGHT, dtype=np.float32))
SHAKE = np.random.default_rng(5).uniform(-3, 3, (FRAMES, 2))  # pixels
LIGHT = ["--upscale", "off", "--max-features", "300"]


def write_shaky(name, pan=0, frames=FRAMES):
    """The window moves right by `pan` pixels a frame, and shakes."""
    scene = photograph(384, 256)
    views = [sample(scene, X + 20 + pan * i + x, Y + 40 + y) for i, (x, y) in enumerate(SHAKE[:frames])]
    return write_frames(recorded(views), name)


def write_passing(name):
    """A still camera on a faint background. A bold subject bobs across the lower half."""
    scene, subject = (photograph(WIDTH, HEIGHT, seed) for seed in (0, 1))
    views = [128 + (scene - scene.mean()) / 32 for _ in range(FRAMES)]
    for i, view in enumerate(views[10:]):
        view[70 + 4 * (i % 3) :, 4 * i :][:70, :80] = subject[:70, :80]
    return write_frames(recorded(views), name)


def write_film(folder):
    """Two seconds with all that a container can hold. Its sound clicks at 0.4 s and at 1.2 s."""
    subtitles, tags = Path(folder, "words.srt"), Path(folder, "tags.txt")
    subtitles.write_text("1\n00:00:00,200 --> 00:00:01,000\nfirst\n\n2\n00:00:01,400 --> 00:00:01,900\nsecond\n")
    chapters = [f"[CHAPTER]\nTIMEBASE=1/10\nSTART={10 * i}\nEND={10 * i + 10}\ntitle=part {i}\n" for i in (0, 1)]
    tags.write_text(";FFMETADATA1\ntitle=A walk\ncreation_time=2020-02-03T04:05:06Z\n" + "".join(chapters))
    clicks = "aevalsrc='sin(9000*t)*(between(t,0.4,0.42)+between(t,1.2,1.22))':d=2:s=48000"
    inputs = ["-i", write_shaky(Path(folder, "shaky.y4m")), "-f", "lavfi", "-i", clicks, "-i", subtitles, "-i", tags]
    coding = "-map_metadata 3 -metadata:s:a language=fra -pix_fmt yuv420p -g 10 -c:s mov_text -movflags +faststart"
    return ffmpeg(*inputs, *coding.split(), Path(folder, "film.mp4"))


def output_of(*arguments):
    return subprocess.run(list(map(str, arguments)), check=True, capture_output=True).stdout


def probe(name, *arguments):
    return json.loads(output_of("ffprobe", "-v", "error", "-of", "json", *arguments, name))


def streams(name, kind="v"):
    return probe(name, "-select_streams", kind, "-show_streams")["streams"]


def packets(name, kind):
    return probe(name, "-select_streams", kind, "-show_packets", "-show_data_hash", "md5")["packets"]


def times(name):
    shown = [packet for packet in packets(name, "v") if "D" not in packet["flags"]]
    return np.sort([float(packet["pts_time"]) for packet in shown])


def decoded(name, *arguments):
    return output_of("ffmpeg", "-v", "error", "-i", name, *arguments, "-")


def pictures(name, width=WIDTH, height=HEIGHT):
    """Upright, and grey."""
    pixels = decoded(name, "-fps_mode", "passthrough", "-pix_fmt", "gray", "-f", "rawvideo")
    return np.frombuffer(pixels, np.uint8).reshape(-1, height, width).astype(float)


def sound(name):
    """The times of the clicks after the first picture's, and that of the sound's end."""
    samples = np.frombuffer(decoded(name, "-ac", 1, "-ar", 48000, "-f", "f32le"), np.float32)
    start = float(streams(name, "a")[0]["start_time"]) - times(name)[0]
    loud = np.flatnonzero(abs(samples) > 0.4)
    return start + loud[np.diff(loud, prepend=-9999) > 4800] / 48000, start + len(samples) / 48000


def subtitles(name):
    """Each one's times and text, as SubRip has them."""
    return [tuple(block.split("\n")[1:]) for block in decoded(name, "-f", "srt").decode().strip().split("\n\n")]


def chapters(name):
    listed = probe(name, "-show_chapters")["chapters"]
    return [(float(each["start_time"]), float(each["end_time"]), each["tags"]["title"]) for each in listed]


def shift_between(first, second):
    """How far the window has moved, by the peak of their correlation."""
    taper = np.outer(np.hanning(first.shape[0]), np.hanning(first.shape[1]))
    a, b = (np.fft.fft2((picture - picture.mean()) * taper) for picture in (first, second))
    surface = np.fft.fftshift(np.fft.ifft2(a * b.conj() / np.sqrt(abs(a * b) + 1e-9)).real)
    row, column = np.unravel_index(surface.argmax(), surface.shape)
    peak = []
    for place, line in [(column, surface[row]), (row, surface[:, column])]:
        before, top, after = line[place - 1 : place + 2]
        peak.append(place - len(line) // 2 + (before - after) / (2 * (before - 2 * top + after)))
    return peak


def steps(frames):
    return np.array([shift_between(*frames[i : i + 2]) for i in range(len(frames) - 1)])


def shake(frames):
    """The mean size of the window's acceleration."""
    return np.linalg.norm(np.diff(steps(frames), axis=0), axis=1).mean()


def psnr(a, b, peak=255):
    return 10 * np.log10(peak**2 / max(np.mean((a - b) ** 2), 1e-9))
