"""Run this from Blender's text editor, or as: blender --python FILE"""

import os
from typing import Any, NamedTuple

import bpy  # type: ignore[import-not-found]

FIRST_TO_TURN_MOVIES = (4, 4, 0)


class Orientation(NamedTuple):
    """What makes the stored picture upright. Transposing comes first."""

    transpose: bool = False
    flip_x: bool = False
    flip_y: bool = False


def find_clip(path: bytes) -> Any:
    """The footage if it is there, and otherwise the clip that the user has opened."""
    if os.path.isfile(path) and b"\\" not in path:  # Blender takes a backslash for a slash
        return bpy.data.movieclips.load(os.fsdecode(path), check_existing=True)
    areas = [area for window in bpy.context.window_manager.windows for area in window.screen.areas]
    shown = [area.spaces.active.clip for area in areas if area.type == "CLIP_EDITOR"]
    for clip in [*shown, *bpy.data.movieclips]:
        if clip:
            return clip
    raise RuntimeError("the footage cannot be loaded by its path: open it in the Movie Clip Editor, and run this again")


class Footage(NamedTuple):
    """The size and the pixels are the upright picture's."""

    path: bytes
    size: tuple[int, int]
    pixel_aspect: float
    orientation: Orientation

    def load(self) -> tuple[Any, Orientation]:
        """The clip, and what would make upright the picture that Blender shows of it."""
        clip, size, pixel_aspect = find_clip(self.path), self.size, self.pixel_aspect
        is_upright = clip.source == "MOVIE" and bpy.app.version >= FIRST_TO_TURN_MOVIES
        orientation = Orientation() if is_upright else self.orientation
        if orientation.transpose:
            size, pixel_aspect = (size[1], size[0]), 1 / pixel_aspect
        if tuple(clip.size) != size:
            raise RuntimeError(f"this script is for a clip of {size} pixels, not {tuple(clip.size)}")
        clip.tracking.camera.pixel_aspect = pixel_aspect
        return clip, orientation
