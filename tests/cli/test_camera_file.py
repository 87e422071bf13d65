"""--camera, on files as people save them. `solve` shows what it has read by writing it again."""

import re
from pathlib import Path

import pytest
from harness import refusal, run, write_clip
from solved import calibration, read_camera

MATRIX = [200, 0, 80.5, 0, 201, 59, 0, 0, 1]
TERMS = [-0.2, 0.05, 0.001, -0.002, 0.01]


def ros(terms=TERMS, model="plumb_bob"):
    return calibration(terms, model, (160, 120), (200, 201), (80.5, 59))


def matrix(name, values):
    data = ",\n       ".join(f"{value:.16e}" if value else "0." for value in values)
    return f"{name}: !!opencv-matrix\n   rows: {len(values)}\n   cols: 1\n   dt: d\n   data: [ {data} ]\n"


def opencv(terms=TERMS, rest="image_width: 160\nimage_height: 120\n", names="camera_matrix distortion_coefficients"):
    first, second = names.split()
    return f'%YAML:1.0\n---\ncalibration_time: "Mon Jan  4 2027"\n{rest}{matrix(first, MATRIX)}{matrix(second, terms)}'


def command_for(content):
    Path("lens.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return (
        "solve",
        write_clip(frames=2),
        "-o",
        "solved",
        "--camera",
        "lens.yaml",
        "--upscale",
        "off",
        "--backend",
        "cpu",
    )


FISHEYE, RATIONAL = [0.1, -0.2, 0.3, -0.05], [*TERMS, 0.1, 0.2, 0.3]
SOUND = {
    "ROS": (ros(), "plumb_bob", TERMS),
    "ROS rational": (ros(RATIONAL, "rational_polynomial"), "rational_polynomial", RATIONAL),
    "ROS fisheye": (ros(FISHEYE, "equidistant"), "equidistant", FISHEYE),
    "ROS message": (
        f"height: 120\nwidth: 160\ndistortion_model: plumb_bob\nD: []\nK: {MATRIX}\n---\n",
        "plumb_bob",
        [0] * 5,
    ),
    "OpenCV": (opencv(), "plumb_bob", TERMS),
    "OpenCV 2": (
        opencv(rest="image_Width: 160\nimage_Height: 120\n", names="Camera_Matrix Distortion_Coefficients").replace(
            "---\n", ""
        ),
        "plumb_bob",
        TERMS,
    ),
    "interactive": (
        opencv(rest="cameraResolution: [ 160, 120 ]\n", names="cameraMatrix dist_coeffs"),
        "plumb_bob",
        TERMS,
    ),
    "fisheye mark": (opencv(FISHEYE) + "fisheye_model: 1\n", "equidistant", FISHEYE),
    "4 terms": (opencv(TERMS[:4]), "plumb_bob", [*TERMS[:4], 0]),
    "14 terms": (opencv(RATIONAL + [0] * 6), "rational_polynomial", RATIONAL),
    "Python": (f"camera_matrix: {[MATRIX[:3], MATRIX[3:6], MATRIX[6:]]}\ndist_coeff: {[TERMS]}\n", "plumb_bob", TERMS),
    "Windows": ("\ufeff" + opencv().replace("\n", "\r\n"), "plumb_bob", TERMS),
    "UTF-16": (opencv().encode("utf-16"), "plumb_bob", TERMS),
    "comment": ("# Étalonnage\n" + opencv(), "plumb_bob", TERMS),
}


@pytest.mark.parametrize("name", SOUND)
def test_a_calibration_is_read_and_so_is_what_solve_writes_of_it(name):
    content, model, terms = SOUND[name]
    run(*command_for(content))
    camera, written = read_camera("solved/camera.yaml"), Path("solved/camera.yaml").read_text()
    assert camera["camera_matrix"].tolist() == MATRIX and camera["lens_source"] == "given"
    assert (camera["distortion_model"], camera["distortion_coefficients"].tolist()) == (model, terms)
    run(*command_for(written), "--overwrite")
    assert Path("solved/camera.yaml").read_text() == written


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "it is empty"),
        ("fx 200 fy 200", "no calibration file"),
        (b"\x89PNG\r\n", "not text"),
        ('<?xml version="1.0"?>\n<opencv_storage>\n</opencv_storage>', "it is XML"),
        (ros()[:-8], "bad YAML"),
        (ros().replace("  ", "\t"), "line 5: bad YAML: .*not tabs"),
        (opencv(names="M1 D1"), "no camera_matrix"),
        (opencv(names="K lens"), "no distortion_coefficients"),
        (ros() + f"K: {MATRIX}", "line 13: camera_matrix is given twice"),
        (ros().replace("80.5", "80,5"), "line 5: camera_matrix needs 9 numbers, not 10"),
        (ros().replace("80.5", ".nan"), "line 7: camera_matrix needs a number, not '.nan'"),
        (ros().replace("200, 0", "-200, 0"), "must read fx, 0, cx"),
        (ros().replace("200, 0", "200, 5"), "must read fx, 0, cx"),
        ("K: &loop [*loop]", "needs a number"),
        ("K: " + "[" * 200_000, "nest over 100 deep"),
        (f"row: &row {[1] * 100}\nK: [{'*row, ' * 100}]", "has over 1000 numbers"),
        ("#" * (8 << 20), "smaller than 8 MiB"),
        (ros().replace("200", "4.2").replace("201", "4.2"), "4.2, is too short for any lens at 160x120"),
        (ros().replace("80.5", "159.5"), "at or past the edge of a picture of 160x120"),
        (ros().replace("image_height: 120", ""), "must both be whole numbers"),
        (ros().replace("160", "320"), "size of 320x120, but the input's is 160x120"),
        (opencv(rest="").replace("8.05", "4.05"), "does not suit the input's size"),
        (ros(model="omni"), "line 8: unknown distortion_model 'omni'"),
        (ros() + "model_type: MEI", "unknown camera_model 'MEI'"),
        (ros(TERMS[:3]), "4, 5, 8, 12 or 14 numbers, not 3"),
        (ros([*RATIONAL, 0.1, 0, 0, 0]), "no thin prism"),
        (ros(model="equidistant"), "a fisheye has no more"),
        (opencv(FISHEYE), "if the lens is a fisheye, add"),
    ],
    ids=lambda value: repr(value[-24:]),
)
def test_a_fault_is_named(content, cause):
    assert re.match(f"siftcu: lens.yaml: .*{cause}", refusal(*command_for(content)))
    assert not Path("solved").exists()


def test_a_calibration_may_come_through_a_pipe():
    run("solve", write_clip(frames=2), "-o", "solved", "--camera", "/dev/stdin", input=ros())
    assert read_camera("solved/camera.yaml")["camera_matrix"].tolist() == MATRIX


def test_a_missing_file_fails_track_too():
    told = refusal("track", write_clip(), "--path", "path.txt", "--camera", "none.yaml", "--quiet")
    assert "none.yaml: No such file" in told and not Path("path.txt").exists()
