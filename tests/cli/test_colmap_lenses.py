"""siftcu colmap: the cameras in its database."""

import struct
from pathlib import Path

import numpy as np
import pytest
from boards import (
    FOCAL,
    HEIGHT,
    QUICK,
    WIDTH,
    cameras,
    keyframes,
    keypoints,
    names,
    query,
    read_centres,
    render,
    run_printed_command,
    verified_pairs,
    walk,
    write_photographs,
    write_pictures,
    write_video,
)
from harness import ffmpeg, refusal, run, texture, with_exif, write_pnm
from stills import write_heic


@pytest.mark.parametrize("principal_x", [WIDTH / 2, WIDTH / 2 + 6])
def test_the_lens_is_calibrated(backend, principal_x):
    pictures = [render(x, principal_x=principal_x, pan=0.1 * (-1) ** i) for i, x in enumerate(2 * walk(8))]
    run("colmap", write_pictures(pictures), "-o", "out", "--backend", backend, "--quiet")
    ((*_, (focal, x, y, _), known),) = cameras()
    assert focal == pytest.approx(FOCAL, rel=0.02) and not known
    assert (x, y) == pytest.approx((principal_x, HEIGHT / 2), abs=1.5)


def test_a_lens_that_needs_a_second_radial_term_gets_it():
    run("colmap", write_pictures(render(x, bend=0.2, pan=x / 4) for x in walk(6)), "-o", "out", "--quiet")
    assert [(model, len(params)) for model, _, _, params, _ in cameras()] == [(3, 5)]


def test_distortion_over_flat_ground_is_taken_for_no_zoom():
    run("colmap", write_pictures(render(x, bend=0.5, pan=x / 4, boards=1) for x in walk(6)), "-o", "out", *QUICK)
    assert (3,) in query("SELECT config FROM two_view_geometries")
    assert cameras() == [(2, WIDTH, HEIGHT, [384, 160, 120, 0], 0)]


def test_a_zoomed_picture_gets_its_own_camera(backend):
    pictures = [render(x, focal=FOCAL * (1.3 if i == 0 else 1)) for i, x in enumerate(walk(9))]
    run("colmap", write_pictures(pictures), "-o", "out", "--backend", backend, *QUICK)
    assert query("SELECT camera_id FROM images ORDER BY image_id") == [(1,)] + [(2,)] * 8


def test_a_picture_that_the_lens_fails_does_not_move_the_principal_point():
    pictures = [render(x, focal=FOCAL * (1.05 if i == 0 else 1), pan=0.1 * (-1) ** i) for i, x in enumerate(walk(9))]
    run("colmap", write_pictures(pictures), "-o", "out", "--backend", "cpu", "--quiet")
    assert [params[1:3] for _, _, _, params, _ in cameras()] == [[WIDTH / 2, HEIGHT / 2]] * 2


def test_video_keeps_its_principal_point_at_the_centre():
    frames = [render(x, principal_x=WIDTH / 2 + 6, pan=0.1 * np.sin(3 * x)) for x in 2 * walk(16)]
    run("colmap", write_video(frames), "-o", "out", "--backend", "cpu", "--max-frames", 8, "--quiet")
    ((*_, (focal, x, y, _), _),) = cameras()
    assert focal == pytest.approx(FOCAL, rel=0.03) and (x, y) == (WIDTH / 2, HEIGHT / 2)


@pytest.mark.parametrize(("zoom", "shake", "count"), [(0.2, 0, 8), (0, 12, 1)])
def test_a_zoom_parts_all_views_but_a_stabiliser_does_not(zoom, shake, count):
    pictures = [
        render(x, FOCAL * (1 + zoom * (-1) ** i * i / 8), WIDTH / 2 + shake * (-1) ** i, pan=0.1 * np.sin(3 * x))
        for i, x in enumerate(2 * walk(8))
    ]
    run("colmap", write_pictures(pictures), "-o", "out", "--backend", "cpu", *QUICK)
    assert len(cameras()) == count


def test_video_that_zooms_has_a_camera_for_each_keyframe():
    focals = np.linspace(FOCAL, 1.4 * FOCAL, 30)
    frames = [render(x, focal, pan=0.1 * np.sin(3 * x)) for x, focal in zip(walk(30), focals, strict=True)]
    run("colmap", write_video(frames), "-o", "out", *QUICK)
    assert len(cameras()) == len(keyframes()) > 5


@pytest.mark.parametrize("focals", [[FOCAL], [FOCAL, 1.4 * FOCAL]])
def test_shots_share_a_camera_unless_their_lenses_differ(focals):
    first, second = ([render(x, focal, pan=0.1 * np.sin(3 * x)) for x in walk(20)] for focal in (FOCAL, focals[-1]))
    run("colmap", write_video(first + [255 - frame[::-1] for frame in second]), "-o", "out", "--images", 8, *QUICK)
    assert [params[0] for *_, params, _ in cameras()] == pytest.approx(focals, rel=0.03)


def write_lens(terms, model="plumb_bob", size=(WIDTH, HEIGHT), matrix=(FOCAL, FOCAL, 159.5, 119.5)):
    fx, fy, cx, cy = matrix
    Path("lens.yaml").write_text(
        f"image_width: {size[0]}\nimage_height: {size[1]}\ndistortion_model: {model}\n"
        f"camera_matrix: {{rows: 3, cols: 3, data: {[fx, 0, cx, 0, fy, cy, 0, 0, 1]}}}\n"
        f"distortion_coefficients: {{rows: 1, cols: {len(terms)}, data: {terms}}}\n"
    )
    return "lens.yaml"


@pytest.mark.parametrize(
    ("kind", "fy", "terms", "model", "params"),
    [
        ("plumb_bob", 300, [0, 0, 0, 0, 0], 1, [300, 300, 150.5, 110.5]),
        ("plumb_bob", 300, [0.1, 0, 0, 0, 0], 2, [300, 150.5, 110.5, 0.1]),
        ("plumb_bob", 300, [0.1, 0.2, 0, 0, 0], 3, [300, 150.5, 110.5, 0.1, 0.2]),
        ("plumb_bob", 301, [0.1, 0.2, 0.01, 0.02, 0], 4, [300, 301, 150.5, 110.5, 0.1, 0.2, 0.01, 0.02]),
        ("plumb_bob", 300, [0.1, 0.2, 0, 0, 0.3], 6, [300, 300, 150.5, 110.5, 0.1, 0.2, 0, 0, 0.3, 0, 0, 0]),
        ("equidistant", 300, [0.1, 0.2, 0.3, 0.4], 5, [300, 300, 150.5, 110.5, 0.1, 0.2, 0.3, 0.4]),
    ],
)
def test_a_calibration_becomes_the_model_that_holds_it(kind, fy, terms, model, params):
    lens = write_lens(terms, kind, matrix=(300, fy, 150, 110))
    run("colmap", write_photographs(), "-o", "out", "--camera", lens, "--images", 2, *QUICK)
    assert cameras() == [(model, WIDTH, HEIGHT, params, 1)] and names() == ["0.png", "2.png"]


def test_the_mapper_keeps_a_calibration():
    lens = write_lens([1.5, 0, 0, 0, 0, 1.5, 0, 0], "rational_polynomial")  # large terms, which cancel
    run_printed_command(write_video(), "-o", "out", "--camera", lens, "--images", 4)
    assert len(read_centres("out/sparse/0")) == 4
    written = Path("out/sparse/0/cameras.txt").read_text().splitlines()[-1]
    assert written == "1 FULL_OPENCV 320 240 300 300 160 120 1.5 0 0 0 0 1.5 0 0"


@pytest.mark.parametrize("make_input", [write_video, write_photographs])
def test_a_calibration_of_another_size_is_refused(make_input):
    lens = write_lens([0] * 5, size=(640, 480))
    assert "640x480" in refusal("colmap", make_input(), "-o", "out", "--camera", lens, *QUICK)
    assert not Path("out").exists()


def write_jpeg(name, upright, orientation, focal_35mm):
    stored = {1: upright, 3: upright[::-1, ::-1], 6: np.rot90(upright), 8: np.rot90(upright, -1)}[orientation]
    plain = Path(ffmpeg("-i", write_pnm("plain.pgm", stored), "-q:v", 2, "plain.jpg")).read_bytes()
    tags = b"II*\0" + struct.pack("<IH" + "HHII" * 2 + "I", 8, 2, 0x112, 3, 1, orientation, 0x8769, 4, 1, 38, 0)
    tags += struct.pack("<HHHIII", 1, 0xA405, 3, 1, focal_35mm, 0)
    Path(name).write_bytes(with_exif(plain, tags))


@pytest.mark.parametrize("orientation", [3, 6, 8])
def test_exif_gives_the_focal_length_and_points_stay_with_the_stored_pixels(orientation):
    Path("photos").mkdir()
    write_jpeg("photos/a'; --.jpg", render(0), 1, 32)
    write_jpeg("photos/b.jpg", np.rot90(render(0), {3: 2, 6: -1, 8: 1}[orientation]), orientation, 32)
    run("colmap", "photos", "-o", "out", *QUICK)
    assert names() == ["a'; --.jpg", "b.jpg"]
    assert Path("out/images/b.jpg").read_bytes() == Path("photos/b.jpg").read_bytes()
    assert cameras() == [(2, WIDTH, HEIGHT, pytest.approx([32 / 43.267 * 400, 160, 120, 0]), 1)]
    inliers = verified_pairs()[0, 1][0]
    first, second = keypoints()
    assert np.median(abs(first[inliers[:, 0]] - second[inliers[:, 1]]), axis=0).max() < 0.1


def test_a_calibration_of_upright_photographs_turns_with_them():
    Path("photos").mkdir()
    for x in (0, 0.4):
        write_jpeg(f"photos/{x}.jpg", render(x), 6, 32)
    lens = write_lens([0.1, 0.2, 0.01, 0.02], matrix=(300, 301, 150, 110))
    run("colmap", "photos", "-o", "out", "--camera", lens, *QUICK)
    assert cameras() == [(4, HEIGHT, WIDTH, [301, 300, 110.5, WIDTH - 150.5, 0.1, 0.2, -0.02, 0.01], 1)]


def test_a_heic_gives_its_focal_length():
    Path("photos").mkdir()
    tags = b"MM" + struct.pack(">HIHHHIIIHHHIHHI", 42, 8, 1, 0x8769, 4, 1, 26, 0, 1, 0xA405, 3, 1, 32, 0, 0)
    for x in (0, 0.4):
        write_heic(f"photos/{x}.heic", render(x), exif=tags)
    run("colmap", "photos", "-o", "out", *QUICK)
    assert cameras() == [(2, WIDTH, HEIGHT, pytest.approx([32 / 43.267 * 400, 160, 120, 0]), 1)]


def test_the_focal_length_is_guessed_or_given():
    ground = texture(1024, HEIGHT, 3)
    run(
        "colmap",
        write_video([ground[:, 8 * i :][:, :WIDTH] for i in range(12)]),
        "-o",
        "out",
        "--max-frames",
        2,
        *QUICK,
    )
    assert cameras() == [(2, WIDTH, HEIGHT, [384, 160, 120, 0], 0)]
    wide = ffmpeg("-i", "frames.y4m", "-vf", "setsar=2", "wide.y4m")
    run("colmap", wide, "-o", "out", "--max-frames", 2, "--focal", 500, "--overwrite", *QUICK)
    assert cameras() == [(4, WIDTH, HEIGHT, [250, 500, 160, 120, 0, 0, 0, 0], 1)]


@pytest.mark.parametrize("make_input", [write_video, write_photographs])
def test_a_focal_length_in_millimetres_is_refused(make_input):
    assert "not millimetres" in refusal("colmap", make_input(), "-o", "out", "--focal", 26, *QUICK)
