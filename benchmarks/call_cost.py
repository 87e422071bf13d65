"""call_cost.py CALL-COST IMAGE.pgm: what a call costs in Python beyond its cost in C. It needs a GPU and PyTorch."""

# mypy: disable-error-code="import-not-found"
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

import cv2
import siftcu
import torch

CALLS = 1000


def median_microseconds(call: Callable[[], object]) -> float:
    """A time includes freeing the result."""
    times = []
    for _ in range(CALLS):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return 1e6 * statistics.median(times)


def main() -> None:
    in_c = dict(line.split() for line in subprocess.check_output(sys.argv[1:], text=True).splitlines())
    array = cv2.imread(sys.argv[2], cv2.IMREAD_GRAYSCALE)
    tensor = torch.tensor(array, device="cuda")
    to_host, to_device = siftcu.Extractor().extract, siftcu.Extractor(results="device").extract
    match, track = siftcu.Matcher().match, siftcu.Tracker().track
    rows = to_device(tensor).descriptors
    hoarder = siftcu.Extractor().extract
    hoard = [hoarder(array) for _ in range(3)]
    print(f"{siftcu.Context().name}, {array.shape[1]}x{array.shape[0]}, {len(hoard[0])} features")

    calls: list[tuple[str, str, Callable[[], object]]] = [
        ("host", "extract, array to host", lambda: to_host(array)),
        ("device", "extract, tensor to device", lambda: to_device(tensor)),
        ("match", "match, device to host", lambda: match(rows, rows)),
        ("track", "track, tensor to host", lambda: track(tensor)),
        ("copied", "extract, array to host, a fourth result", lambda: hoarder(array)),
    ]
    for twin, name, call in calls:
        c, python = float(in_c[twin]), median_microseconds(call)
        print(f"{name:46} C {c:6.1f} us, Python {python:6.1f} us, {python - c:+6.1f}")


if __name__ == "__main__":
    main()
