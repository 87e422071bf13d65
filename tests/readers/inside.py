"""Runs in Blender: the folder's tracks.py and corners.py. Saves the clip's markers, and renders what it shows."""

import json
import os
import runpy
from pathlib import Path

import bpy


def describe(marker, points):
    """The frame, whether it is disabled, and pixels from the top left, whose centre is (0, 0)."""
    return marker.frame, marker.mute, [(u * width - 0.5, (1 - v) * height - 0.5) for u, v in points]


def render(clip):
    scene = bpy.context.scene
    editor = scene.sequence_editor_create()
    strips = editor.strips if hasattr(editor, "strips") else editor.sequences
    strips.new_clip("clip", clip, 1, 1).frame_final_duration = scene.frame_end = 12
    scene.view_settings.view_transform = "Standard"
    scene.render.resolution_x, scene.render.resolution_y = clip.size
    scene.render.dither_intensity = 0
    scene.render.filepath = os.path.abspath("shown/##")
    bpy.ops.render.render(animation=True)


def layout():
    return [area.ui_type for area in bpy.context.window_manager.windows[0].screen.areas]


if "OPEN_FIRST" in os.environ:
    bpy.data.movieclips.load(os.path.abspath(os.environ["OPEN_FIRST"]))
layout_before = layout()
for script in "tracks.py", "corners.py":
    runpy.run_path(script, run_name="__main__")
assert layout() == layout_before

(clip,) = bpy.data.movieclips
width, height = clip.size
tracking = clip.tracking
found = {
    "tracks": {track.name: [describe(m, [m.co]) for m in track.markers] for track in tracking.tracks},
    "planes": {plane.name: [describe(m, m.corners) for m in plane.markers] for plane in tracking.plane_tracks},
    "size": (width, height),
    "pixel_aspect": tracking.camera.pixel_aspect,
}
Path("found.json").write_text(json.dumps(found))
render(clip)
