"""video_speed.py BUILD INPUT [MAX-FEATURES [ROUNDS]]: one input, tracked by the program, from C and from Python.

Each is a whole process, run in turn with the others, and each figure is the best of the rounds. Python's start, which
is timed apart, is left out of its rows. BUILD is a build folder with the tests and the Python package.
"""

import os
import resource
import subprocess
import sys
import time

START = "import siftcu, sys; siftcu.Context('cpu', threads=1)"
TRACK = "import siftcu, sys; all(1 for _ in siftcu.Tracker(max_features=int(sys.argv[2])).track_video(sys.argv[1]))"
READ = "import siftcu, sys; all(1 for _ in siftcu.Video(sys.argv[1], {}))"


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(command: list[str]) -> tuple[float, float]:
    """Seconds by the clock, and of the processors."""
    start, used = time.perf_counter(), processor_seconds()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start, processor_seconds() - used


def main(build: str, source: str, features: str = "4000", rounds: str = "3") -> None:
    os.environ["PYTHONPATH"] = f"{build}/python"
    in_c = [f"{build}/benchmarks/video-speed", source, features]
    commands = {
        "the program": [f"{build}/siftcu", "track", source, "--max-features", features, "--quiet", "--motion", "-"],
        "C": in_c,
        "Python": [sys.executable, "-c", TRACK, source, features],
        "Python, frames alone, on the device": [sys.executable, "-c", READ.format("results='device'"), source],
        "Python, frames alone, on the host": [sys.executable, "-c", READ.format(""), source],
        "Python, frames alone, in colour": [sys.executable, "-c", READ.format("colour=True"), source],
        "start": [sys.executable, "-c", START],
    }
    frames = int(subprocess.check_output(in_c))
    runs = [[measure(command) for command in commands.values()] for _ in range(int(rounds))]
    *best, start = ([min(times) for times in zip(*own, strict=True)] for own in zip(*runs, strict=True))
    print(f"{frames} frames; Python starts in {start[0]:.2f} s")
    for name, (clock, processors) in zip(commands, best, strict=False):
        if name.startswith("Python"):
            clock, processors = clock - start[0], processors - start[1]
        print(f"{name:36} {frames / clock:9.1f} fps {1e6 * processors / frames:10.1f} us of processor time a frame")


if __name__ == "__main__":
    main(*sys.argv[1:])
