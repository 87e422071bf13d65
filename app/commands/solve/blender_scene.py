# Adds a scene with the camera, the points, and the footage behind them.
#
# A line of poses has the clip's frame, the camera's centre, its quaternion with w first, and its zoom. That camera has
# x right, y down and z forward in the upright picture. A line of points has a position and a colour in sRGB.

from typing import TYPE_CHECKING, Any, NamedTuple

import bpy  # type: ignore[import-not-found]
import numpy as np
from mathutils import Color, Matrix, Quaternion, Vector  # type: ignore[import-not-found]

if TYPE_CHECKING:
    from blender_footage import Footage, Orientation

SENSOR_WIDTH = 36  # millimetres
CLIPPING = 0.01, 100000
FROM_BLENDER_CAMERA = Matrix.Diagonal((1, -1, -1))  # which has y up, and looks down -z
RADIAL_POWERS = 3, 5, 7, 9  # of Blender's Brown model
FITTED_RADII = 64
NODE_SPACING = 280
FIRST_TO_ENLARGE_UNDISTORTED = (4, 0, 0)
FIRST_TO_COMPOSITE_IN_GROUPS = (5, 0, 0)

Numbers = np.ndarray[Any, Any]


def read_rows(text: str, columns: int) -> Numbers:
    return np.array(text.split(), float).reshape(-1, columns)


class Lens(NamedTuple):
    """OpenCV's, but in pixels from the top-left corner."""

    size: tuple[int, int]
    focal: tuple[float, float]
    centre: tuple[float, float]
    is_fisheye: bool
    distortion: tuple[float, ...]

    def tangential(self) -> tuple[float, float]:
        """The terms that push along x and along y."""
        return (0, 0) if self.is_fisheye else (self.distortion[3], self.distortion[2])

    def distort(self, radii: Numbers) -> Numbers:
        """Radii are in focal lengths."""
        series = np.polynomial.Polynomial
        if self.is_fisheye:
            angles = np.arctan(radii)
            return np.asarray(angles * series([1, *self.distortion[:4]])(angles**2))
        k1, k2, _, _, k3, *divisor = self.distortion
        return np.asarray(radii * series([1, k1, k2, k3])(radii**2) / series([1, *divisor])(radii**2))

    def radial(self) -> Numbers:
        """Brown's terms. They are exact for a polynomial, and otherwise the best fit over what the camera shows."""
        corner = np.maximum(self.centre, np.subtract(self.size, self.centre)) / self.focal
        radii = np.linspace(0, np.hypot(*corner), FITTED_RADII)
        return np.asarray(np.linalg.lstsq(radii[:, None] ** RADIAL_POWERS, self.distort(radii) - radii, rcond=None)[0])


class View:
    """The lens as it is in the picture that Blender shows, which may be turned or mirrored."""

    def __init__(self, lens: Lens, orientation: Orientation) -> None:
        flips = np.diag([-1 if orientation.flip_x else 1, -1 if orientation.flip_y else 1])
        from_upright = flips[::-1] if orientation.transpose else flips
        self.size = abs(from_upright) @ lens.size
        self.focal = abs(from_upright) @ lens.focal
        self.shift = from_upright @ (lens.centre - np.divide(lens.size, 2))  # of the principal point, with y down
        self.tangential = from_upright @ lens.tangential()
        self.radial = lens.radial()
        self.pixel_aspect = self.focal[1] / self.focal[0]
        self.millimetres = SENSOR_WIDTH * self.focal[0] / self.size[0]
        self.to_upright = Matrix(from_upright.T.tolist()).to_3x3()
        # A mirrored picture shows a mirrored world.
        self.to_world = Matrix.Diagonal((self.to_upright.determinant(), 1, 1))


def add_scene(view: View, rate: float, frames: Numbers) -> Any:
    scene = bpy.data.scenes.new("siftcu")
    scene.world = bpy.context.scene.world
    bpy.context.window_manager.windows[0].scene = scene
    scene.frame_end, scene.frame_start = int(frames.max()), int(frames.min())
    scene.view_settings.view_transform = "Standard"  # which leaves the footage as it is
    render = scene.render
    render.resolution_x, render.resolution_y = view.size.tolist()
    render.pixel_aspect_x, render.pixel_aspect_y = max(view.pixel_aspect, 1), max(1 / view.pixel_aspect, 1)
    render.fps = max(round(rate), 1)
    render.fps_base = render.fps / rate
    return scene


def add_object(scene: Any, data: Any) -> Any:
    added = bpy.data.objects.new(data.name, data)
    scene.collection.objects.link(added)
    return added


def add_camera(scene: Any, view: View, poses: Numbers) -> None:
    scene.camera = camera = add_object(scene, bpy.data.cameras.new("Solved camera"))
    optics = camera.data
    optics.sensor_fit, optics.sensor_width = "HORIZONTAL", SENSOR_WIDTH
    optics.shift_x, optics.shift_y = view.shift * (-1, 1 / view.pixel_aspect) / view.size[0]
    optics.clip_start, optics.clip_end = CLIPPING
    camera.rotation_mode = "QUATERNION"
    zooms = np.ptp(poses[:, -1]) > 0
    for frame, x, y, z, *quaternion, zoom in reversed(poses.tolist()):  # of two at one time, the first stays
        turn = view.to_world @ Quaternion(quaternion).to_matrix() @ view.to_upright @ FROM_BLENDER_CAMERA
        rotation = turn.to_quaternion()
        rotation.make_compatible(camera.rotation_quaternion)
        camera.location, camera.rotation_quaternion = view.to_world @ Vector((x, y, z)), rotation
        camera.keyframe_insert("location", frame=frame)
        camera.keyframe_insert("rotation_quaternion", frame=frame)
        optics.lens = view.millimetres * zoom
        if zooms:
            optics.keyframe_insert("lens", frame=frame)


def add_points(scene: Any, view: View, points: Numbers) -> None:
    """They are loose vertices, which can be snapped to and do not render."""
    mesh = bpy.data.meshes.new("Solved points")
    mesh.from_pydata((points[:, :3] @ np.array(view.to_world)).tolist(), [], [])
    colours = mesh.attributes.new("Color", "FLOAT_COLOR", "POINT").data
    for colour, srgb in zip(colours, (points[:, 3:] / 255).tolist(), strict=True):
        colour.color = (*Color(srgb).from_srgb_to_scene_linear(), 1)
    add_object(scene, mesh)


def calibrate(clip: Any, view: View) -> None:
    """A clip's y is up."""
    camera = clip.tracking.camera
    camera.sensor_width, camera.pixel_aspect = SENSOR_WIDTH, view.pixel_aspect
    camera.focal_length = view.millimetres
    principal_point = "principal_point_pixels" if hasattr(camera, "principal_point_pixels") else "principal"
    setattr(camera, principal_point, view.size / 2 + view.shift * (1, -1))
    camera.distortion_model = "BROWN"
    camera.brown_k1, camera.brown_k2, camera.brown_k3, camera.brown_k4 = view.radial
    camera.brown_p1, camera.brown_p2 = view.tangential * (1, -1)


def show_behind(scene: Any, clip: Any) -> None:
    scene.active_clip = clip
    scene.camera.data.show_background_images = True
    background = scene.camera.data.background_images.new()
    background.source, background.clip, background.alpha = "MOVIE_CLIP", clip, 1
    background.clip_user.use_render_undistorted = True


def add_compositor(scene: Any) -> tuple[Any, Any]:
    """Its tree, and the node that takes the result."""
    if bpy.app.version < FIRST_TO_COMPOSITE_IN_GROUPS:
        scene.use_nodes = True
        scene.node_tree.nodes.clear()
        return scene.node_tree, scene.node_tree.nodes.new("CompositorNodeComposite")
    scene.compositing_node_group = tree = bpy.data.node_groups.new(scene.name, "CompositorNodeTree")
    tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
    return tree, tree.nodes.new("NodeGroupOutput")


def add_undistortion_map(view: View) -> Any:
    """For each pixel of the render, where the footage shows it: from 0 to 1, from the bottom left."""
    width, height = view.size.tolist()
    centre = view.size / 2 + view.shift
    rays = (np.stack(np.meshgrid(np.arange(width), np.arange(height)), -1) + 0.5 - centre) / view.focal
    squares = np.sum(rays**2, -1, keepdims=True)
    gain = np.polynomial.Polynomial([1, *view.radial])(squares) + 2 * (rays @ view.tangential)[..., None]
    places = ((gain * rays + squares * view.tangential) * view.focal + centre) / view.size
    pixels = np.ones((height, width, 4), np.float32)
    pixels[::-1, :, :2] = places * (1, -1) + (0, 1)
    image = bpy.data.images.new("Undistortion", width, height, float_buffer=True, is_data=True)
    image.pixels.foreach_set(pixels.ravel())
    image.pack()
    return image


def add_undistortion(tree: Any, clip: Any, view: View) -> Any:
    """Later versions of Movie Distortion enlarge the picture and centre it again, which shifts it by pixels."""
    if bpy.app.version < FIRST_TO_ENLARGE_UNDISTORTED:
        node = tree.nodes.new("CompositorNodeMovieDistortion")
        node.clip = clip
        return node
    places, node = tree.nodes.new("CompositorNodeImage"), tree.nodes.new("CompositorNodeMapUV")
    places.image, places.location.x = add_undistortion_map(view), -NODE_SPACING
    tree.links.new(places.outputs[0], node.inputs[1])
    return node


def render_over(scene: Any, clip: Any, view: View) -> None:
    """The compositor lays the render over the undistorted footage."""
    scene.render.film_transparent = True
    tree, result = add_compositor(scene)
    footage, render, over = (tree.nodes.new(f"CompositorNode{kind}") for kind in ("MovieClip", "RLayers", "AlphaOver"))
    undistorted = add_undistortion(tree, clip, view)
    for column, node in enumerate([footage, undistorted, render, over, result]):
        node.location.x = NODE_SPACING * column
    footage.clip, render.scene = clip, scene
    behind, in_front = (socket for socket in over.inputs if socket.type == "RGBA")
    tree.links.new(footage.outputs[0], undistorted.inputs[0])
    tree.links.new(undistorted.outputs[0], behind)
    tree.links.new(render.outputs[0], in_front)
    tree.links.new(over.outputs[0], result.inputs[0])


def look_through_camera() -> None:
    for area in bpy.context.window_manager.windows[0].screen.areas:
        if area.type == "VIEW_3D":
            area.spaces.active.region_3d.view_perspective = "CAMERA"


def set_up_scene(footage: Footage, rate: float, lens: Lens, poses: str, points: str) -> None:
    try:
        clip, orientation = footage.load()
    except RuntimeError as error:
        print(f"siftcu: the scene has no background: {error}")
        clip, orientation = None, Orientation()
    view, keys = View(lens, orientation), read_rows(poses, 9)
    scene = add_scene(view, rate, keys[:, 0])
    add_camera(scene, view, keys)
    if points.strip():
        add_points(scene, view, read_rows(points, 6))
    if clip:
        calibrate(clip, view)
        show_behind(scene, clip)
        render_over(scene, clip, view)
    scene.frame_set(scene.frame_start)
    look_through_camera()
