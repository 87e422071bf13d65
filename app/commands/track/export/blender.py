# Adds tracks to a movie clip.
#
# A curve has a line for each frame in which it was seen: the clip's frame, and x and y in pixels from the top-left
# corner of the upright picture.

from typing import TYPE_CHECKING, Any

import bpy  # type: ignore[import-not-found]

if TYPE_CHECKING:
    from blender_footage import Footage

CORNER_NAMES = "top left", "top right", "bottom right", "bottom left"

Positions = dict[int, tuple[float, float]]


def frames_beside(positions: Positions) -> Positions:
    """The frames at both ends of each gap. Without a disabled marker there, the nearest marker would be held."""
    return {
        frame + step: position
        for step in (-1, 1)
        for frame, position in positions.items()
        if frame + step not in positions
    }


class Clip:
    def __init__(self, **description: Any) -> None:
        footage = Footage(**description)
        self.clip, self.orientation = footage.load()
        self.size = footage.size
        self.tracking = self.clip.tracking.objects.active
        bpy.context.scene.active_clip = bpy.context.scene.active_clip or self.clip

    def to_marker(self, x: float, y: float) -> tuple[float, float]:
        """From 0 to 1, from the bottom left of the picture as Blender shows it."""
        across, down = x / self.size[0], y / self.size[1]
        if self.orientation.flip_x:
            across = 1 - across
        if self.orientation.flip_y:
            down = 1 - down
        if self.orientation.transpose:
            across, down = down, across
        return across, 1 - down

    def read(self, curve: str) -> Positions:
        rows = map(str.split, curve.strip().splitlines())
        return {int(frame): self.to_marker(float(x), float(y)) for frame, x, y in rows}

    def add_track(self, name: str, curve: str) -> Any:
        positions = self.read(curve)
        track = self.tracking.tracks.new(name=name, frame=min(positions))
        for frame, position in sorted((positions | frames_beside(positions)).items()):
            track.markers.insert_frame(frame, co=position).mute = frame not in positions
        return track

    def add_plane_track(self, name: str, *curves: str) -> None:
        """Blender makes a plane track only from point tracks, so each corner has one."""
        names = [f"{name} {corner}" for corner in CORNER_NAMES]
        plane = self.create_plane_track(list(map(self.add_track, names, curves)))
        plane.name = name
        corners = [self.read(curve) for curve in reversed(curves)]  # Blender's go anticlockwise from the bottom left
        seen = corners[0]
        corners = [positions | frames_beside(positions) for positions in corners]
        for frame in sorted(corners[0]):
            marker = plane.markers.insert_frame(frame)
            marker.corners = [positions[frame] for positions in corners]
            marker.mute = frame not in seen
        for frame in [marker.frame for marker in plane.markers if marker.frame not in corners[0]]:
            plane.markers.delete_frame(frame)

    def create_plane_track(self, tracks: list[Any]) -> Any:
        """Only an operator can, and it works on what is selected in a clip editor. So an area is one for a moment."""
        for track in self.tracking.tracks:
            track.select = track in tracks
        window = bpy.context.window_manager.windows[0]
        area = window.screen.areas[0]
        earlier_type, area.ui_type = area.ui_type, "CLIP_EDITOR"
        try:
            area.spaces.active.clip = self.clip
            with bpy.context.temp_override(window=window, area=area):
                bpy.ops.clip.create_plane_track()
        finally:
            area.ui_type = earlier_type
        return self.tracking.plane_tracks[-1]
