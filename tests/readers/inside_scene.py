"""Runs in Blender: solved/blender.py. Saves where its camera sees the probes, and renders the footage behind it."""

import json
import os
import runpy
from pathlib import Path

import bpy
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector


def project(frame, points):
    scene.frame_set(frame)
    views = [world_to_camera_view(scene, scene.camera, Vector(point)) for point in points]
    return [(u * scene.render.resolution_x - 0.5, (1 - v) * scene.render.resolution_y - 0.5) for u, v, _ in views]


runpy.run_path("solved/blender.py", run_name="__main__")
scene = bpy.context.scene
backgrounds = scene.camera.data.background_images
found = {
    "pixels": [project(int(frame), points) for frame, points in json.loads(Path("probes.json").read_text()).items()],
    "points": [[*vertex.co] for thing in scene.objects if thing.type == "MESH" for vertex in thing.data.vertices],
    "frames": [scene.frame_start, scene.frame_end],
    "rate": scene.render.fps / scene.render.fps_base,
    "clip": backgrounds[0].clip.filepath if backgrounds else None,
}
Path("found.json").write_text(json.dumps(found))

scene.frame_set(8)
scene.render.engine = "CYCLES"  # which needs no display
scene.cycles.samples, scene.cycles.use_denoising = 1, False
scene.render.dither_intensity = 0
scene.render.filepath = os.path.abspath("shown.png")
bpy.ops.render.render(write_still=True)
