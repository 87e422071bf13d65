"""Makes a clip whose motion is known, for track_quality.py: FOLDER/clip.mp4 and FOLDER/truth.npz.

A camera films a photograph with pan, roll, zoom, tilt, shake, motion blur, noise and changing exposure. A card cut from
the photograph crosses on a path of its own, and five frames are black. The truth is two homographies for each frame,
from the photograph and from the card. It needs the ffmpeg command.
"""

# The linter runs without NumPy and OpenCV.
# mypy: disable-error-code="import-not-found"

import argparse
import subprocess
from pathlib import Path
from typing import Any

import cv2
import numpy as np

SIZE = WIDTH, HEIGHT = 1280, 720
FRAMES = 150
BLACK_FRAMES = range(90, 95)
CARD_SIZE = 320, 240
SCENE_WIDTH = 2400
SHUTTER = np.linspace(-0.2, 0.2, 5)  # the moments that blur into a frame
NOISE = 2
RATES = np.array([0.030, 0.041, 0.035, 0.027, 0.022, 0.9, 1.1])  # radians a frame


def translation(x: float, y: float) -> Any:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]])


def place(size: tuple[int, int], x: float, y: float, roll: float, zoom: float = 1, tilt: float = 0) -> Any:
    """The homography that takes a picture's centre to (x, y)."""
    cosine, sine = zoom * np.cos(roll), zoom * np.sin(roll)
    view = np.array([[cosine, -sine, 0], [sine, cosine, 0], [tilt, 0, 1]])
    return translation(x, y) @ view @ translation(-size[0] / 2, -size[1] / 2)


class Film:
    def __init__(self, photograph: Any, seed: int) -> None:
        height = SCENE_WIDTH * photograph.shape[0] // photograph.shape[1]
        self.scene_size = SCENE_WIDTH, height
        self.scene = cv2.resize(photograph, self.scene_size, interpolation=cv2.INTER_AREA)
        # Mirrored, so that the card does not match the place it was cut from.
        self.card = cv2.flip(cv2.getRectSubPix(self.scene, CARD_SIZE, (0.6 * SCENE_WIDTH, 0.55 * height)), 1)
        self.random = np.random.default_rng(seed)
        self.phases = self.random.uniform(0, 2 * np.pi, len(RATES))

    def poses(self, time: float) -> tuple[Any, Any]:
        pan_x, pan_y, roll, zoom, tilt, shake_x, shake_y = np.sin(time * RATES + self.phases)
        x, y = WIDTH / 2 + 230 * pan_x + 4 * shake_x, HEIGHT / 2 + 60 * pan_y + 3 * shake_y
        scene = place(self.scene_size, x, y, 0.22 * roll, 1.15 * 1.2**zoom, 6e-5 * tilt)
        return scene, place(CARD_SIZE, 100 + 7.2 * time, HEIGHT / 2 + 150 * roll, 0.012 * time)

    def instant(self, time: float) -> Any:
        scene, card = self.poses(time)
        picture = cv2.warpPerspective(self.scene, scene, SIZE, flags=cv2.INTER_CUBIC)
        return cv2.warpPerspective(self.card, card, SIZE, picture, cv2.INTER_LINEAR, cv2.BORDER_TRANSPARENT)

    def frame(self, index: int) -> Any:
        exposure = 0 if index in BLACK_FRAMES else 0.85 + 0.2 * np.sin(0.08 * index)
        light = exposure * np.mean([self.instant(index + moment) for moment in SHUTTER], axis=0)
        return np.clip(light + self.random.normal(0, NOISE, light.shape), 0, 255).round().astype(np.uint8)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photograph")
    parser.add_argument("seed", type=int)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    photograph = cv2.imread(arguments.photograph, cv2.IMREAD_GRAYSCALE)
    if photograph is None:
        parser.error(f"OpenCV cannot read {arguments.photograph}")

    film, folder = Film(photograph, arguments.seed), arguments.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    command = f"""ffmpeg -v error -y -f rawvideo -pix_fmt gray -s {WIDTH}x{HEIGHT} -r 30 -i -
                  -c:v libx264 -threads 1 -preset fast -crf 23 -g 30 -pix_fmt yuv420p"""
    pixels = b"".join(film.frame(index).tobytes() for index in range(FRAMES))
    subprocess.run([*command.split(), folder / "clip.mp4"], input=pixels, check=True)
    np.savez(folder / "truth.npz", poses=[film.poses(index) for index in range(FRAMES)])


if __name__ == "__main__":
    main()
