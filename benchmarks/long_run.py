"""long_run.py SIFTCU STREAM FRAMES [OPTION...]: tracks so many frames twice, and shows memory and checksums.

STREAM is a file that can be repeated end to end, such as raw H.264. It is fed through a pipe, and the tracks leave
through another."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from shutil import which
from threading import Thread
from typing import IO

SAMPLE_SECONDS = 2


def feed(pipe: IO[bytes], stream: bytes) -> None:
    with suppress(BrokenPipeError), pipe:
        while True:
            pipe.write(stream)


def host_megabytes(pid: int) -> int:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * 4096 // 10**6


def device_mebibytes() -> int:
    """Of the whole first GPU, so nothing else should use it."""
    query = ["nvidia-smi", "--id=0", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    return int(subprocess.check_output(query)) if which(query[0]) else 0


def run(program: str, stream: bytes, frames: str, options: list[str], motion: Path) -> None:
    command = [program, "track", "-", "--frames", frames, "--tracks", "-", "--motion", str(motion), *options]
    start, samples = time.monotonic(), []
    tracker = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    checksum = subprocess.Popen(["cksum"], stdin=tracker.stdout, stdout=subprocess.PIPE, text=True)
    Thread(target=feed, args=(tracker.stdin, stream), daemon=True).start()
    while tracker.poll() is None:
        samples.append((host_megabytes(tracker.pid), device_mebibytes()))
        with suppress(subprocess.TimeoutExpired):
            tracker.wait(SAMPLE_SECONDS)
    print(f"status {tracker.returncode} after {time.monotonic() - start:.0f} s")
    for name, values in zip(["host MB", "device MiB"], zip(*samples[1:], strict=True), strict=False):
        print(
            f"{name} at each tenth:", *(values[len(values) * tenth // 10] for tenth in range(10)), "most", max(values)
        )
    print("tracks' checksum and bytes:", checksum.communicate()[0].strip())
    with motion.open() as rows:
        print("motion's checksum and bytes:", subprocess.check_output(["cksum"], stdin=rows, text=True).strip())


def main() -> None:
    program, stream, frames, *options = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(2):
            run(program, Path(stream).read_bytes(), frames, options, Path(folder) / "motion.csv")


if __name__ == "__main__":
    main()
