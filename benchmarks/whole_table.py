"""Times every command from start to exit, on inputs from a short clip to 8K and a folder of 1000 photographs, and then
the library's calls, by the other benchmarks. It prints tables in Markdown, and needs ffmpeg, ffprobe and NumPy.

A cliff shows as a row whose user time for a megapixel, or whose memory, is out of line with those of the same
command. Each row is one run."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from derived_inputs import FFMPEG, LONG_SIDES, Footage, dimensions, ffmpeg

# A size, and how many frames of it at the quick and the full scale.
Extent = tuple[str, int, int]

SHORT: Extent = ("360p", 5, 5)
SMALL: Extent = ("360p", 98, 9800)
HD: Extent = ("1080p", 49, 1960)
LONG: Extent = ("1080p", 49, 19600)
UHD: Extent = ("4K", 16, 270)
HUGE: Extent = ("8K", 8, 98)
FOLDERS: list[Extent] = [("360p", 25, 100), ("360p", 250, 1000)]


@dataclass(frozen=True)
class Command:
    """In the words, VIDEO, FOLDER, FIRST and LAST (photograph) stand for inputs, and REGION for the middle of the last
    frame, from where it is followed backwards."""

    name: str
    words: str
    extents: list[Extent]


COMMANDS = [
    Command("extract", "extract FIRST -o features.key", [(size, 1, 1) for size in LONG_SIDES]),
    Command("match", "match FIRST LAST -o matches.csv", [(size, 2, 2) for size in LONG_SIDES]),
    Command("track --motion", "track VIDEO --motion motion.csv", [SHORT, SMALL, LONG, UHD, HUGE]),
    Command("track --tracks", "track VIDEO --tracks tracks.npy", [SHORT, HD]),
    Command("track --region", "track VIDEO --region REGION --corners corners.csv", [SHORT, HD, HUGE]),
    Command("track --path", "track VIDEO --path path.txt", [SHORT, HD, HUGE]),
    Command("track --video", "track VIDEO --video recording.mp4", [SHORT, ("1080p", 49, 980), UHD, ("8K", 8, 49)]),
    Command("track photographs", "track FOLDER --motion motion.csv", [*FOLDERS, UHD]),
    Command("stabilise to Y4M", "stabilise VIDEO -o -", [SHORT, SMALL, LONG, UHD, HUGE]),
    Command("stabilise to H.264", "stabilise VIDEO -o steady.mp4", [SHORT, HD]),
    Command("solve", "solve VIDEO -o scene", [SHORT, SMALL, HD, UHD, HUGE]),
    Command("solve photographs", "solve FOLDER -o scene", FOLDERS),
    Command("colmap", "colmap VIDEO -o scene", [SHORT, HD, HUGE]),
    Command("colmap photographs", "colmap FOLDER -o scene", [*FOLDERS, UHD]),
]

FEATURES = 4000  # the program's default
QUICK_MEGAPIXELS = 21
AS_RECORDED = "-c:v libx264 -preset veryfast -crf 18 -bf 0"  # the settings of --video
COSTS = "Command", "Size", "Frames", "Seconds", "Frames a second", "User + system, s", "User ms a megapixel", "MB"
CALLS = {
    "extract_ms": "Extraction",
    "extract_pipelined_ms": "Pipelined",
    "host_to_host_ms": "From the host",
    "match_ms": "Matching",
    "track_ms": "Tracking",
    "tracker_pipelined_ms": "Both, pipelined",
}


@dataclass(frozen=True)
class Cost:
    seconds: float
    user_seconds: float
    system_seconds: float
    megabytes: float


def measure(command: list[str], folder: Path) -> Cost:
    start = time.monotonic()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Cost(time.monotonic() - start, usage.ru_utime, usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_heading(*names: str) -> None:
    print()
    print_row(*names)
    print("|---" + "|--:" * (len(names) - 1) + "|")


def print_cost(name: str, footage: Footage, cost: Cost) -> None:
    megapixels = footage.frames * LONG_SIDES[footage.size] ** 2 * 9 / 16 / 1e6
    clock = f"{cost.seconds:.2f}", f"{footage.frames / cost.seconds:.1f}"
    processor = f"{cost.user_seconds:.2f} + {cost.system_seconds:.2f}", f"{1000 * cost.user_seconds / megapixels:.0f}"
    print_row(name, footage.size, footage.frames, *clock, *processor, f"{cost.megabytes:.0f}")


def region_of(footage: Footage) -> str:
    width, height = dimensions(footage.video())
    corners = (f"{width * x // 3},{height * y // 3}" for x, y in [(1, 1), (2, 1), (2, 2), (1, 2)])
    return f"{footage.frames - 1}:{','.join(corners)}"


def fill_in(word: str, footage: Footage) -> str:
    inputs: dict[str, Callable[[], object]] = {
        "VIDEO": footage.video,
        "FOLDER": footage.photographs,
        "FIRST": lambda: min(footage.photographs().iterdir()),
        "LAST": lambda: max(footage.photographs().iterdir()),
        "REGION": lambda: region_of(footage),
    }
    return str(inputs[word]()) if word in inputs else word


def encode_again(recording: Path) -> Cost:
    """From raw frames, so that decoding does not slow ffmpeg."""
    ffmpeg("-i", recording, "-vsync", "passthrough", recording.with_name("raw.y4m"))
    return measure([*FFMPEG, "-i", "raw.y4m", *AS_RECORDED.split(), "again.mp4"], recording.parent)


@dataclass
class Table:
    program: Path
    backend: str
    clip: Path
    large_clip: Path
    quick: bool
    only: str
    folder: Path
    failures: int = 0

    def wants(self, name: str) -> bool:
        return re.search(self.only, name) is not None

    def choose(self, name: str, extents: list[Extent]) -> Iterator[Footage]:
        for size, quick_frames, full_frames in extents:
            clip = self.large_clip if LONG_SIDES[size] > LONG_SIDES["1080p"] else self.clip
            frames = quick_frames if self.quick else full_frames
            if self.wants(f"{name} {size} {frames}"):
                yield Footage(clip, size, frames, self.folder)

    def siftcu(self, words: str, footage: Footage) -> list[str]:
        arguments = [fill_in(word, footage) for word in words.split()]
        return [str(self.program), *arguments, "--backend", self.backend, "--quiet"]

    def time_command(self, command: Command, footage: Footage, results: Path) -> None:
        cost = measure(self.siftcu(command.words, footage), results)
        print_cost(command.name, footage, cost)
        if "--video" in command.words:
            alone = encode_again(results / "recording.mp4")
            print_cost(f"ffmpeg alone, of whose rate that is {alone.seconds / cost.seconds:.0%}", footage, alone)

    def print_commands(self) -> None:
        rows = [(command, footage) for command in COMMANDS for footage in self.choose(command.name, command.extents)]
        if rows:
            print_heading(*COSTS)
        for command, footage in rows:
            with tempfile.TemporaryDirectory(dir=self.folder) as results:
                try:
                    self.time_command(command, footage, Path(results))
                except subprocess.CalledProcessError as failure:
                    print_row(command.name, footage.size, footage.frames, f"status {failure.returncode}")
                    self.failures += 1

    def print_calls(self) -> None:
        rows = list(self.choose("calls", [SMALL, HD, UHD, HUGE]))
        if rows:
            print_heading("Calls, ms", *CALLS.values())
        for footage in rows:
            figures = json.loads(subprocess.check_output(self.siftcu("bench VIDEO --json", footage)))
            print_row(footage.size, *(f"{figures[key]:.3f}" for key in CALLS))

    def print_benchmark(self, *command: object) -> None:
        """These take a GPU if they see one."""
        environment = os.environ | ({"CUDA_VISIBLE_DEVICES": ""} if self.backend == "cpu" else {})
        print(flush=True)
        subprocess.run([*map(str, command)], env=environment, check=True)

    def print_benchmarks(self) -> None:
        build, script = self.program.parent, Path(__file__).with_name("video_speed.py")
        for footage in self.choose("video-speed", [("1080p", 16, 19600)]):
            self.print_benchmark(sys.executable, script, build, footage.video(), FEATURES, 1)
        if self.wants("library-speed"):
            self.print_benchmark(build / "benchmarks/library-speed")
        if self.wants("scaling"):
            self.print_benchmark(build / "benchmarks/scaling", *([QUICK_MEGAPIXELS] if self.quick else []))


def absolute(name: str) -> Path:
    return Path(name).resolve()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument(
        "program", type=absolute, help="the siftcu program, built with the tests and the Python package"
    )
    parser.add_argument("backend", choices=["cpu", "cuda"])
    parser.add_argument("clip", type=absolute, help="a video of 16:9 or 9:16 from a moving camera")
    parser.add_argument("large_clip", type=absolute, nargs="?", help="another, for 4K and 8K")
    parser.add_argument("--quick", action="store_true", help="fewer frames, for a small CPU")
    parser.add_argument("--only", default="", metavar="REGEX", help="to find in rows such as 'track --video 4K 270'")
    parser.add_argument("--keep", type=absolute, metavar="FOLDER", help="for the inputs, which a later run then finds")
    given = parser.parse_args()

    with tempfile.TemporaryDirectory() as temporary:
        folder = given.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        large_clip = given.large_clip or given.clip
        table = Table(given.program, given.backend, given.clip, large_clip, given.quick, given.only, folder)
        subprocess.run([table.program, "devices"], check=True)
        table.print_commands()
        table.print_calls()
        table.print_benchmarks()
    sys.exit(table.failures > 0)


if __name__ == "__main__":
    main()
