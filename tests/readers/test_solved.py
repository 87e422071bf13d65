"""What `solve` writes, in the programs that it is for. Each must see a point at the same pixel."""

import json
import os
import struct
import subprocess
from pathlib import Path

import cv2
import numpy as np
import pytest
from evo.core import metrics
from evo.core.lie_algebra import se3
from evo.core.trajectory import PosePath3D
from evo.tools.file_interface import read_tum_trajectory_file
from harness import ffmpeg, piped, run, with_exif
from pxr import Gf, Usd, UsdGeom
from scenes import write_frames
from solved import FRAMES, MODELS, ORBIT, TRIPOD, Solution, film, solve_with, write_calibration
from test_blender import BLENDER

KINDS = ["estimated", "zoom", *MODELS]
ROWS = 0, 7, FRAMES - 1


def test_evo_reads_the_path():
    solution = solve_with("estimated")
    path = read_tum_trajectory_file("solved/path.txt")
    assert path.check()[0] and np.array(path.poses_se3)[:, :3, :3] == pytest.approx(solution.poses.rotations, abs=1e-6)
    truth = PosePath3D(poses_se3=list(map(se3, *ORBIT.pose(np.arange(FRAMES)))))
    path.align(truth, correct_scale=True)
    error = metrics.APE(metrics.PoseRelation.translation_part)
    error.process_data((truth, path))
    assert error.get_statistic(metrics.StatisticsType.rmse) < 0.005 * truth.path_length


def test_evo_reads_a_live_path_with_a_cut():
    run("track", write_frames([*film(TRIPOD)[:6], *film(ORBIT)[:6]]), "--path", "path.txt")
    assert "#" in Path("path.txt").read_text() and read_tum_trajectory_file("path.txt").num_poses == 12


@pytest.mark.parametrize("kind", KINDS)
def test_opencv_reads_the_camera(kind):
    solution = solve_with(kind)
    file = cv2.FileStorage("solved/camera.yaml", cv2.FILE_STORAGE_READ)
    assert (file.getNode("image_width").real(), file.getNode("image_height").real()) == solution.size
    matrix, terms = file.getNode("camera_matrix").mat(), file.getNode("distortion_coefficients").mat()
    if kind == "zoom":
        matrix[:2, :2] *= file.getNode("zoom").mat()[7, 0]
    project = (cv2.fisheye if file.getNode("distortion_model").string() == "equidistant" else cv2).projectPoints
    to_camera, probes = solution.poses.rotations[7].T, solution.probes(7)
    pixels, _ = project(
        probes[None], cv2.Rodrigues(to_camera)[0], -to_camera @ solution.poses.centres[7], matrix, terms
    )
    assert pixels.reshape(-1, 2) == pytest.approx(solution.project(7, probes), abs=1e-3)


@pytest.mark.parametrize("ending", [".yaml", ".json"])
def test_a_file_that_opencv_wrote_is_read(ending):
    matrix, terms = np.array([[270.25, 0, 159.5], [0, 270, 89.5], [0, 0, 1]]), np.array([MODELS["plumb_bob"]])
    file = cv2.FileStorage("lens" + ending, cv2.FILE_STORAGE_WRITE)
    for name, value in {"image_width": 320, "image_height": 180, "cameraMatrix": matrix, "distCoeffs": terms}.items():
        file.write(name, value)
    file.release()
    run("solve", write_frames(film(ORBIT)[:2]), "-o", "solved", "--camera", "lens" + ending)
    camera = Solution.read("solved").camera
    assert [*camera["camera_matrix"], *camera["distortion_coefficients"]] == [*matrix.flat, *terms.flat]


@pytest.mark.parametrize("kind", KINDS)
def test_usd(kind):
    solution = solve_with(kind)
    stage = Usd.Stage.Open(os.path.abspath("solved/scene.usda"))
    assert UsdGeom.GetStageUpAxis(stage) == "Z" and stage.GetEndTimeCode() == FRAMES - 1
    for row in ROWS:
        time = round(solution.poses.times[row] * stage.GetTimeCodesPerSecond())
        frustum = UsdGeom.Camera.Get(stage, "/Scene/Camera").GetCamera(time).frustum
        to_screen, probes = frustum.ComputeViewMatrix() * frustum.ComputeProjectionMatrix(), solution.probes(row)
        screen = np.array([to_screen.Transform(Gf.Vec3d(*probe)) for probe in probes])[:, :2]
        pixels = (screen * (1, -1) + 1) / 2 * solution.size - 0.5
        assert pixels == pytest.approx(solution.project(row, probes, distorted=False), abs=1e-3)
    if kind != "zoom":
        cloud = UsdGeom.Points.Get(stage, "/Scene/Points")
        assert np.array(cloud.GetPointsAttr().Get()) == pytest.approx(solution.points["xyz"], rel=1e-6)
        assert len(cloud.GetDisplayColorAttr().Get()) == len(solution.points)


def in_blender(solution, mirror=1):
    probes = {row + 1: (solution.probes(row) * (mirror, 1, 1)).tolist() for row in ROWS}
    Path("probes.json").write_text(json.dumps(probes))
    result = subprocess.run([*BLENDER, Path(__file__).with_name("inside_scene.py")], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return json.loads(Path("found.json").read_text())


def check_camera(solution, found, to_upright=lambda pixels: pixels):
    for row, pixels in zip(ROWS, found["pixels"], strict=True):
        wanted = solution.project(row, solution.probes(row), distorted=False)
        assert to_upright(np.array(pixels)) == pytest.approx(wanted, abs=0.01)


def check_background(solution, frame, upright=lambda picture: picture):
    """The footage that Blender has undistorted, against the frame at the pixels where the lens sends each ray."""
    shown = upright(cv2.imread("shown.png", cv2.IMREAD_GRAYSCALE)).astype(float)
    fx, _, cx, _, fy, cy, *_ = solution.camera["camera_matrix"]
    y, x = np.indices(shown.shape).reshape(2, -1)
    rays = np.stack([(x - cx) / fx, (y - cy) / fy, np.ones(len(x))], 1) + 1e-9
    pixels = solution.project(7, rays @ solution.poses.rotations[7].T + solution.poses.centres[7])
    pixels = pixels.reshape(*shown.shape, 2).astype(np.float32)

    def mismatch(shift):
        wanted = cv2.remap(frame, pixels + np.float32(shift), None, cv2.INTER_LINEAR)
        return np.std((shown - wanted)[4:-4, 4:-4])

    assert mismatch((0, 0)) < min(4, *map(mismatch, [(0.3, 0), (-0.3, 0), (0, 0.3), (0, -0.3)]))


@pytest.mark.parametrize("kind", KINDS)
def test_blender(kind):
    solution = solve_with(kind)
    found = in_blender(solution)
    check_camera(solution, found)
    assert (found["frames"], found["rate"], found["clip"]) == ([1, FRAMES], 25, os.path.abspath("frames.y4m"))
    assert np.reshape(found["points"], (-1, 3)) == pytest.approx(solution.points["xyz"], rel=1e-6)
    if kind != "zoom":
        check_background(solution, film(ORBIT)[7][10:, :300] if kind in MODELS else film(ORBIT)[7])


def test_blender_with_pixels_that_are_not_square():
    clip = ffmpeg("-i", write_frames(film(ORBIT)), "-vf", "scale=240:180,crop=230:170:0:0,setsar=4/3", "narrow.y4m")
    lens = write_calibration(size=(230, 170), focal=(202.5, 270), centre=(119.5, 89.5))
    run("solve", clip, "-o", "solved", "--camera", lens)
    solution = Solution.read("solved")
    check_camera(solution, in_blender(solution))
    check_background(solution, cv2.imread(ffmpeg("-i", clip, "-vf", "select=eq(n\\,7)", "7.png"), cv2.IMREAD_GRAYSCALE))


@pytest.mark.parametrize("orientation", [6, 2])
def test_blender_with_footage_that_it_shows_turned_or_mirrored(orientation):
    """Blender heeds no orientation in EXIF."""
    tags = b"MM\0*\0\0\0\x08\0\x01" + struct.pack(">HHIHHI", 0x112, 3, 1, orientation, 0, 0)
    frames = [frame[10:, :300] for frame in film(ORBIT)]
    for number, frame in enumerate(frames):
        stored = np.rot90(frame) if orientation == 6 else frame[:, ::-1]
        jpeg = cv2.imencode(".jpg", stored, [cv2.IMWRITE_JPEG_QUALITY, 100])[1].tobytes()
        Path(f"{number + 1:02}.jpg").write_bytes(with_exif(jpeg, tags))
    lens = write_calibration(MODELS["plumb_bob"], size=(300, 170), centre=(159.5, 79.5))
    run("solve", "%02d.jpg", "-o", "solved", "--camera", lens)
    solution = Solution.read("solved")
    if orientation == 6:
        check_camera(solution, in_blender(solution), lambda pixels: pixels[:, ::-1] * (-1, 1) + (299, 0))
        check_background(solution, frames[7], lambda picture: np.rot90(picture, -1))
    else:
        check_camera(solution, in_blender(solution, mirror=-1), lambda pixels: pixels * (-1, 1) + (299, 0))
        check_background(solution, frames[7], lambda picture: picture[:, ::-1])


def test_blender_without_the_footage():
    run("solve", "-", "-o", "solved", stdin=piped(write_frames(film(ORBIT))))
    solution = Solution.read("solved")
    found = in_blender(solution)
    assert found["clip"] is None
    check_camera(solution, found)
