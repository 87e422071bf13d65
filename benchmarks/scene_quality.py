"""Scores siftcu on the tests' three-dimensional scene, and prints a Markdown table.

A track belongs on the point under its first row, and its later rows are judged.

    Right      the share of rows within 1 px of a point that is visible
    Lasting    tracks that are right at the age of 12 frames, which is half a second
    Wrong      the share of rows more than 3 px from their point, of those clear of occluding edges
    Slid       the same share of those at such edges
    Still      the share of rows on the still scene whose `background` is 1
    Mover      the same on the box that moves by itself
    Error      for four bands of rows in order of `error`, its root mean square / that of the true error, in pixels
"""

# The linter runs without NumPy, and does not see the tests.
# mypy: disable-error-code="import-not-found"

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

sys.path.append(str(Path(__file__).parents[1] / "tests" / "cli"))

from scene3d import FPS, PATHS, Scene
from scene3d_scores import Scores
from scenes import write_frames


def tracked_rows(program: str, frames: Any, options: list[str]) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        clip, tracks = write_frames(frames, Path(folder) / "clip.y4m"), Path(folder) / "tracks.npy"
        subprocess.run([program, "track", clip, "--quiet", "--tracks", tracks, *options], check=True)
        return np.load(tracks)


def cells(scores: Any) -> list[str]:
    backgrounds = scores.background(on_mover=False), scores.background(on_mover=True)
    bands = scores.calibration() if "error" in scores.rows.dtype.names else []
    return [
        f"{scores.right():.1%}",
        f"{scores.lasting(FPS // 2)}",
        f"{scores.wrong():.2%}",
        f"{scores.slid():.1%}",
        *(f"{column.mean():.1%}" if len(column) else "" for column in backgrounds),
        ", ".join(f"{estimated:.2f} / {true:.2f}" for estimated, true in bands),
    ]


def main() -> None:
    epilog = "Any other options go to `siftcu track`; write them as --name=value."
    parser = argparse.ArgumentParser(
        description=__doc__, epilog=epilog, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("program", help="the siftcu program")
    parser.add_argument("--paths", nargs="+", choices=PATHS, default=list(PATHS))
    parser.add_argument("--seeds", nargs="+", type=int, default=[0])
    parser.add_argument("--frames", type=int, default=40)
    parser.add_argument("--max-features", type=int, default=1000)
    parser.add_argument("--noise", type=float, default=1.5, help="in grey levels")
    parser.add_argument("--shutter", type=float, default=0.4, help="as a share of a frame's period")
    parser.add_argument("--readout", type=float, default=0, help="of a rolling shutter, as such a share")
    arguments, options = parser.parse_known_args()
    options.append(f"--max-features={arguments.max_features}")
    sensor = {name: getattr(arguments, name) for name in ("noise", "shutter", "readout")}

    print("| Path | Seed | Right | Lasting | Wrong | Slid | Still | Mover | Error |\n|---|" + "--:|" * 7 + "---|")
    for path in arguments.paths:
        for seed in arguments.seeds:
            scene = Scene(PATHS[path], seed, mover=True, **sensor)
            scores = Scores(scene, tracked_rows(arguments.program, scene.film(arguments.frames), options))
            print("|", " | ".join([path, str(seed), *cells(scores)]), "|", flush=True)


if __name__ == "__main__":
    main()
