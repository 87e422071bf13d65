"""`solve`: its files, its summary and its folder. tests/readers gives the files to the programs too large for CI."""

import ast
import json
import os
import re
import signal
from pathlib import Path

import numpy as np
import pytest
from every_command import PATIENCE, started, wait_for
from harness import ffmpeg, piped, refusal, run, snapshot, write_png, write_pnm
from scenes import write_frames
from solved import (
    FRAMES,
    LENS,
    MODELS,
    ORBIT,
    SCENE_FILES,
    TRIPOD,
    Solution,
    colmap,
    distort,
    film,
    rotation_of,
    solve_with,
    write_calibration,
    zoomed,
)

QUICK = "--upscale", "off"
MODEL_FILES = {f"sparse/0/{name}.bin" for name in ("cameras", "images", "points3D")}


def files_in(folder):
    return {name for name, content in snapshot(Path(folder)).items() if content is not False}


def solve(frames, *arguments):
    return run("solve", write_frames(frames), "-o", "solved", *QUICK, *arguments).stderr


def test_an_orbit_gives_its_path_and_lens_and_the_same_bytes_again(backend):
    summary = run("solve", write_frames(film(ORBIT)), "-o", "solved", "--backend", backend).stderr
    poses, camera, points = Solution.read("solved")
    assert files_in("solved") == SCENE_FILES
    assert poses.times == pytest.approx(np.arange(FRAMES) / 25)
    assert np.less(poses.errors(ORBIT), (0.01, 0.4)).all()
    assert camera["camera_matrix"][0] == pytest.approx(LENS.focal, rel=0.03)
    assert f"solved/: frames 0 to 19: 20 of 20 posed, {len(points)} points, reprojection error 0." in summary
    assert "measured, the focal length to about" in summary and len(points) > 300
    run("solve", "frames.y4m", "-o", "again", "--backend", backend)
    assert snapshot(Path("again")) == snapshot(Path("solved"))


def test_a_wrong_calibration_is_doubted():
    for fx, is_doubted in (LENS.focal, False), (LENS.focal / 3, True):
        summary = solve(film(ORBIT), "--camera", write_calibration(focal=(fx, LENS.focal)), "--overwrite")
        assert ("do not fit; is the calibration" in summary) == is_doubted, summary


def test_points_and_images_have_the_colours_of_their_frames(backend):
    for number, frame in enumerate(film(ORBIT)):
        write_pnm(f"{number:02}.ppm", np.dstack([frame, frame // 2, 255 - frame]))
    run("solve", ffmpeg("-i", "%02d.ppm", "-pix_fmt", "yuv444p", "clip.y4m"), "-o", "solved", "--images", "all",
        "--backend", backend, *QUICK)  # fmt: skip
    solution = Solution.read("solved")
    pixels = np.round(solution.project(10, solution.points["xyz"])).astype(int)
    inside = LENS.contains(pixels)
    grey = film(ORBIT)[10][pixels[inside, 1], pixels[inside, 0]].astype(int)
    assert np.median(abs(solution.points["rgb"][inside] - np.stack([grey, grey // 2, 255 - grey], 1)), 0).max() < 8
    red = ffmpeg("-i", "solved/images/frame-000010.jpg", "-f", "rawvideo", "-pix_fmt", "rgb24", "image.raw")
    assert abs(np.fromfile(red, np.uint8)[::3] - film(ORBIT)[10].ravel().astype(int)).mean() < 8


def rows_of(name):
    return [line.split() for line in Path(name).read_text().splitlines() if not line.startswith("#")]


def check_transforms(solution):
    """As nerfstudio reads it."""
    data = json.loads(Path("solved/transforms.json").read_text())
    is_fisheye = data["camera_model"] == "OPENCV_FISHEYE"
    names = ["k1", "k2", "k3", "k4"] if is_fisheye else ["k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6"]
    assert (data["w"], data["h"]) == solution.size
    for frame in data["frames"]:
        row, lens = int(re.search(r"\d+", frame["file_path"])[0]), frame | data
        probes = solution.probes(row)
        rays = np.c_[probes, np.ones(len(probes))] @ np.linalg.inv(frame["transform_matrix"]).T[:, :3] * (1, -1, -1)
        pixels = distort(rays, [data.get(name, 0) for name in names], is_fisheye) * (lens["fl_x"], lens["fl_y"])
        assert pixels + np.array([data["cx"], data["cy"]]) - 0.5 == pytest.approx(
            solution.project(row, probes), abs=1e-3
        )
    return {frame["file_path"] for frame in data["frames"]}


def check_observations(solution):
    """By the text that COLMAP makes of the model. Gives the root-mean-square error of each coordinate."""
    colmap("model_converter", input_path="solved/sparse/0", output_path=".", output_type="TXT")
    points = {row[0]: row for row in rows_of("points3D.txt")}
    images, errors = rows_of("images.txt"), []
    for (image, w, x, y, z, *shift, _, name), seen in zip(images[::2], images[1::2], strict=True):
        row = int(re.search(r"\d+", name)[0])
        to_world = rotation_of(*map(float, (x, y, z, w))).T
        assert -to_world @ np.array(shift, float) == pytest.approx(solution.poses.centres[row], abs=1e-4)
        for index, point in enumerate(seen[2::3]):
            assert (image, str(index)) in zip(points[point][8::2], points[point][9::2], strict=True)
        xyz = np.array([points[point][1:4] for point in seen[2::3]], float)
        errors += [*(solution.project(row, xyz) + 0.5 - np.array(seen, float).reshape(-1, 3)[:, :2])]
    assert abs(np.mean(errors, axis=0)).max() < 0.05
    return np.sqrt(np.mean(np.square(errors)))


@pytest.mark.parametrize("kind", ["estimated", *MODELS])
def test_a_data_set_reprojects_to_the_same_pixels(kind):
    solution = solve_with(kind, "--images", 6, *QUICK)
    images = check_transforms(solution)
    assert len(images) == 6 and files_in("solved") == SCENE_FILES | MODEL_FILES | images | {"transforms.json"}
    error = check_observations(solution)
    options = {"BundleAdjustment.max_num_iterations": 1}
    report = colmap("bundle_adjuster", input_path="solved/sparse/0", output_path=".", **options)
    cost = float(re.search(r"Initial cost : (\S+)", report)[1])  # the root of half the mean square
    assert error < 0.4 and cost * np.sqrt(2) == pytest.approx(error, rel=0.01)


def test_a_tripod_shot_has_rotations_alone():
    assert "a tripod shot" in solve(film(TRIPOD))
    poses, _, points = Solution.read("solved")
    assert not poses.centres.any() and len(points) == 0 and poses.errors(TRIPOD)[1] < 1


def test_a_zoom_has_a_focal_length_for_each_frame():
    assert "a zoom, between" in solve(zoomed(film(TRIPOD)), "--images", 3)
    solution = Solution.read("solved")
    zooms = solution.camera["zoom"]
    assert zooms / zooms[0] == pytest.approx(np.exp(0.02 * np.arange(FRAMES)), rel=0.03)
    assert len(check_transforms(solution)) == 3
    colmap("model_converter", input_path="solved/sparse/0", output_path=".", output_type="TXT")
    assert len({row[4] for row in rows_of("cameras.txt")}) == 3


def test_a_still_camera_keeps_the_focal_length_that_it_is_told():
    summary = solve([film(ORBIT)[0]] * 4, "--focal", 333)
    assert "a still camera" in summary and re.search("focal length 333.0 px.*: assumed", summary)
    assert "--focal" not in summary


@pytest.mark.parametrize("command", [("solve", "-o", "solved"), ("track", "--path", "path.txt")])
def test_a_focal_length_in_millimetres_is_refused(command):
    clip = write_frames(film(ORBIT)[:2])
    assert "in pixels, not millimetres" in refusal(*command, clip, "--focal", 26, "--quiet")
    assert not Path(command[-1]).exists()


def test_pixels_that_are_not_square():
    clip = ffmpeg("-i", write_frames(film(ORBIT)), "-vf", "scale=240:180,setsar=4/3", "narrow.y4m")
    run("solve", clip, "-o", "solved", *QUICK)
    fx, _, _, _, fy, *_ = Solution.read("solved").camera["camera_matrix"]
    assert fy / fx == pytest.approx(4 / 3)


def two_shots():
    return [*film(TRIPOD)[:6], *[np.zeros_like(film(ORBIT)[0])] * 2, *film(ORBIT)[:12]]


def test_each_shot_has_a_folder_and_gaps_are_named():
    summary = solve(two_shots(), "--images", 2)
    assert "solved/: frames 8 to 19, after a " in summary and "solved/from-0/: frames 0 to 5: 6 of 6" in summary
    assert "frames with no pose: 6 to 7\n" in summary and "18 of 20 frames posed, in 2 shots" in summary
    assert Solution.read("solved").poses.times[0] == 8 / 25 and len(Solution.read("solved/from-0").poses.times) == 6
    assert len(os.listdir("solved/images")) == len(os.listdir("solved/from-0/images")) == 2


def test_nothing_stale_stays_and_nothing_else_goes():
    solve(two_shots(), "--images", 2)
    Path("solved/notes.txt").write_text("mine")
    Path("solved/sparse/0/points3D.ply").write_text("what a trainer derived")
    before = snapshot()
    assert "exists; --overwrite replaces" in refusal("solve", "frames.y4m", "-o", "solved")
    assert "overwrite an input" in refusal("solve", "solved/images", "-o", "solved", "--overwrite")
    assert "add to the input" in refusal("solve", "solved/images", "-o", "solved", "--overwrite", "--images", 2)
    assert "overwrite an input" in refusal(
        "solve", "demo", "-o", "solved", "--overwrite", "--camera", "solved/camera.yaml"
    )
    assert snapshot() == before
    solve(film(ORBIT)[:3], "--overwrite")
    assert set(os.listdir("solved")) == SCENE_FILES | {"notes.txt"}


def test_a_reconstruction_of_another_program_stays():
    theirs = {"images/frame-000000.jpg", "sparse/0/cameras.bin", "transforms.json"}
    for name in theirs:
        Path("solved", name).parent.mkdir(parents=True, exist_ok=True)
        Path("solved", name).write_text("theirs")
    assert "--overwrite" in refusal("solve", "demo", "-o", "solved", "--images", 2)
    solve(film(ORBIT)[:3], "--overwrite")
    assert files_in("solved") == SCENE_FILES | theirs


def test_a_stretch_of_the_input_and_a_mask():
    mask = np.full((LENS.height, LENS.width), 255, np.uint8)
    mask[:, :160] = 0
    options = "--start", 0.2, "--frames", 12, "--images", "all", "--camera", write_calibration()
    solve(film(ORBIT), *options, "--mask", write_png("mask.png", mask))
    solution = Solution.read("solved")
    assert solution.poses.times == pytest.approx(np.arange(5, 17) / 25)
    assert sorted(os.listdir("solved/images")) == [f"frame-{number:06}.jpg" for number in range(5, 17)]
    assert np.percentile(solution.project(6, solution.points["xyz"])[:, 0], 5) > 150


def test_a_pipe_is_solved_but_cannot_give_images():
    clip = write_frames(film(ORBIT)[:4])
    assert "reads the input twice" in refusal("solve", "-", "-o", "solved", "--images", 2, "--quiet", stdin=piped(clip))
    assert not Path("solved").exists()
    run("solve", "-", "-o", "solved", *QUICK, stdin=piped(clip))
    assert len(Solution.read("solved").poses.times) == 4


def test_a_signal_solves_the_frames_so_far():
    clip = Path(write_frames(film(ORBIT))).read_bytes()
    os.mkfifo("pipe")
    with started("solve", "pipe", "-o", "solved", *QUICK, "--backend", "cpu") as process, open("pipe", "wb", 0) as pipe:
        wait_for(process, lambda: list(Path("solved").glob(".siftcu-*")))
        pipe.write(clip + 4 * clip[clip.index(b"FRAME") :])  # more than any queue holds
        process.send_signal(signal.SIGTERM)
        assert process.wait(PATIENCE) == 128 + signal.SIGTERM
    assert not Path("solved").exists() and len(Solution.read("solved.partial").poses.times) > 1


def test_a_blank_video_is_refused():
    clip = write_frames([np.zeros((90, 160), np.uint8)] * 3)
    assert "no two frames share enough points" in refusal("solve", clip, "-o", "solved", "--quiet")
    assert not Path("solved").exists()


def test_the_name_of_the_footage_stays_text():
    name = write_frames(film(ORBIT)[:2], 'a"""\nimport os # é.y4m')
    run("solve", name, "-o", "solved", *QUICK)
    footage = ast.parse(Path("solved/blender.py").read_text()).body[-2].value
    assert footage.keywords[0].value.value == bytes(Path(name).resolve())
