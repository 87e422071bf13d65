"""Makes videos and photographs of any size and length from one clip, with ffmpeg, and keeps them in a folder."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

LONG_SIDES = {"360p": 640, "1080p": 1920, "4K": 3840, "8K": 7680}
BITS_A_SECOND_AT_1080P = 8_000_000
KEY_FRAME_INTERVAL = 49
FFMPEG = ["ffmpeg", "-v", "error", "-nostdin", "-y"]


def ffmpeg(*arguments: object) -> None:
    subprocess.run([*FFMPEG, *map(str, arguments)], check=True)


def dimensions(picture: Path) -> tuple[int, int]:
    query = ["ffprobe", "-v", "error", "-select_streams", "v:0", "-show_entries", "stream=width,height"]
    width, height = subprocess.check_output([*query, "-of", "default=nw=1:nk=1", picture], text=True).split()
    return int(width), int(height)


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """So that a run which is interrupted leaves no short input for the next to find."""
    partial = path.with_name(f"partial-{path.name}")
    yield partial
    partial.rename(path)


@dataclass(frozen=True)
class Footage:
    """A clip at one of the sizes, repeated to a length."""

    clip: Path
    size: str
    frames: int
    folder: Path

    def path(self, ending: str) -> Path:
        return self.folder / f"{self.clip.stem}-{self.size}-{self.frames}{ending}"

    def scaling(self) -> list[object]:
        side = LONG_SIDES[self.size]
        scale = f"scale={side}:{side}:force_original_aspect_ratio=decrease:force_divisible_by=2,setsar=1"
        return ["-map", "0:v:0", "-frames:v", self.frames, "-vsync", "passthrough", "-vf", scale]

    def video(self) -> Path:
        """The clip is encoded once, and its packets are repeated."""
        path, once = self.path(".mp4"), self.path("-once.mp4")
        if not path.exists():
            rate = round(BITS_A_SECOND_AT_1080P * (LONG_SIDES[self.size] / LONG_SIDES["1080p"]) ** 2)
            h264 = f"-c:v libx264 -preset fast -b:v {rate} -g {KEY_FRAME_INTERVAL} -pix_fmt yuv420p"
            ffmpeg("-i", self.clip, *self.scaling(), *h264.split(), once)
            with staged(path) as partial:
                ffmpeg("-stream_loop", -1, "-i", once, "-frames:v", self.frames, "-c", "copy", partial)
            once.unlink()
        return path

    def photographs(self) -> Path:
        path = self.path("")
        if not path.exists():
            with staged(path) as partial:
                partial.mkdir(exist_ok=True)
                ffmpeg("-stream_loop", -1, "-i", self.clip, *self.scaling(), "-q:v", 2, partial / "%05d.jpg")
        return path
