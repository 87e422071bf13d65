"""siftcu colmap, on a scene with real depth whose cameras are known."""

import os
import shutil
import signal
import sqlite3
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import PROGRAM, ffmpeg, piped, refusal, run, snapshot, texture, with_exif, write_png, write_pnm
from scenes import write_frames
from stills import tiffcp, write_heic, write_tiff

WIDTH, HEIGHT, FOCAL = 320, 240, 300.0
# Upright boards, from far to near: depth, half width, half height, x of the centre, and texture pixels in a unit.
BOARDS = [(9, 14, 7, 0, 36), (6, 1.2, 1.5, -1.6, 50), (5, 0.9, 1.1, 1.3, 60), (4, 0.5, 0.5, 0, 75)]
PAINTS = [texture(1024, 512, seed).astype(float) for seed in range(len(BOARDS))]
QUICK = ("--quiet", "--max-features", 600)
EXACT = ("-sws_flags", "accurate_rnd+full_chroma_int")


def centre_at(x):
    return np.array([x, 0.3 * np.sin(2 * x), 0.2 * x * x])


def render(x, focal=FOCAL, principal_x=WIDTH / 2, pan=0, bend=0, boards=4):
    """From centre_at(x), turned towards the boards."""
    centre, yaw = centre_at(x), pan - x / 6
    u, v = np.meshgrid((np.arange(WIDTH) + 0.5 - principal_x) / focal, (np.arange(HEIGHT) + 0.5 - HEIGHT / 2) / focal)
    u, v = (side * (1 + bend * (u * u + v * v) ** 2) for side in (u, v))
    across, ahead = u * np.cos(yaw) + np.sin(yaw), np.cos(yaw) - u * np.sin(yaw)
    picture = np.zeros((HEIGHT, WIDTH))
    for (depth, half_width, half_height, middle, density), paint in zip(BOARDS[:boards], PAINTS, strict=False):
        reach = (depth - centre[2]) / ahead
        right, down = centre[0] + reach * across - middle, centre[1] + reach * v
        hit = (abs(right) < half_width) & (abs(down) < half_height)
        column, row = (right[hit] + half_width) * density, (down[hit] + half_height) * density
        left, top = column.astype(int), row.astype(int)
        picture[hit] = sum(
            (1 - abs(column - left - i)) * (1 - abs(row - top - j)) * paint[top + j, left + i]
            for i in (0, 1)
            for j in (0, 1)
        )
    return np.round(picture).astype(np.uint8)


def walk(count=40):
    return np.linspace(-1.2, 1.2, count)


def write_video(frames=None):
    return write_frames(frames or [render(x) for x in walk(12)])


def write_pictures(pictures, folder="photos"):
    Path(folder).mkdir(parents=True)
    for number, picture in enumerate(pictures):
        write_png(f"{folder}/{number}.png", picture)
    return folder


def write_photographs(places=(-0.4, 0, 0.4), folder="photos"):
    return write_pictures(map(render, places), folder)


def query(sql, folder="out"):
    database = sqlite3.connect(f"{folder}/database.db")
    database.text_factory = os.fsdecode
    rows = database.execute(sql).fetchall()
    database.close()
    return rows


def names(folder="out"):
    return [name for (name,) in query("SELECT name FROM images ORDER BY image_id", folder)]


def keyframes(folder="out"):
    assert sorted(path.name for path in Path(folder, "images").iterdir()) == names(folder)
    return [int(name[6:12]) for name in names(folder)]


def keypoints(folder="out"):
    return [np.frombuffer(data, "f4").reshape(-1, 4) for (data,) in query("SELECT data FROM keypoints", folder)]


def verified_pairs():
    rows = query("SELECT pair_id, data, iif(config = 6, H, F) FROM two_view_geometries WHERE rows > 0")
    return {
        (pair // 2147483647 - 1, pair % 2147483647 - 1): (np.frombuffer(data, "u4").reshape(-1, 2), np.frombuffer(f))
        for pair, data, f in rows
    }


def cameras():
    rows = query("SELECT model, width, height, params, prior_focal_length FROM cameras")
    return [(model, width, height, list(np.frombuffer(params)), known) for model, width, height, params, known in rows]


def read_centres(model):
    subprocess.run(
        ["colmap", "model_converter", "--input_path", model, "--output_path", model, "--output_type", "TXT"], check=True
    )
    centres = {}
    for line in [line for line in Path(model, "images.txt").read_text().splitlines() if line[:1] != "#"][::2]:
        w, *rest = map(float, line.split()[1:8])
        axis, shift = -np.array(rest[:3]), -np.array(rest[3:])
        centres[line.split()[9]] = shift + 2 * np.cross(axis, np.cross(axis, shift) + w * shift)
    return centres


def error_after_alignment(found, true):
    found, true = found - found.mean(axis=0), true - true.mean(axis=0)
    left, sizes, right = np.linalg.svd(found.T @ true)
    return np.linalg.norm(found @ left @ right * sizes.sum() / (found**2).sum() - true, axis=1).max()


def run_printed_command(*arguments):
    command = run("colmap", *arguments, *QUICK, errors="surrogateescape").stdout
    subprocess.run(["bash", "-c", command], check=True, stdout=subprocess.DEVNULL, timeout=110)


def test_the_mapper_registers_every_keyframe():
    folder = "it's a $cene"
    video = write_video([render(x) for x in walk()])
    run_printed_command(video, "-o", folder, "--max-frames", 8, "--focal", FOCAL)
    centres = read_centres(f"{folder}/sparse/0")
    assert sorted(centres) == names(folder) and len(centres) == 8
    true = np.array([centre_at(walk()[frame]) for frame in keyframes(folder)])
    assert error_after_alignment(np.array([centres[name] for name in names(folder)]), true) < 0.02


def test_the_mapper_registers_every_photograph_whatever_its_name():
    odd = ["a'); DROP TABLE images; --", 'b "$(touch run)" `touch run`', "c\n\\ %s", os.fsdecode(b"d\xff\xfe")]
    folder, wanted = "-" + "".join(odd), [f"{name}.png" for name in odd]
    for picture, name in zip(sorted(Path(write_photographs(walk(4))).iterdir()), wanted, strict=True):
        picture.rename(picture.with_name(name))
    run_printed_command("photos", "-o", folder, "--focal", FOCAL)
    assert sorted(os.listdir()) == [folder, "photos"]
    assert names(folder) == wanted == sorted(os.listdir(f"{folder}/images"))
    registered = Path(folder, "sparse/0/images.bin").read_bytes()
    assert all(os.fsencode(name) + b"\0" in registered for name in wanted)


@pytest.mark.parametrize("make_input", [write_video, write_photographs])
def test_inliers_fit_their_matrix(backend, make_input):
    run("colmap", make_input(), "-o", "out", "--backend", backend, "--max-frames", 4, *QUICK)
    points, pairs = keypoints(), verified_pairs()
    assert len(pairs) == len(points) * (len(points) - 1) // 2 >= 3
    for (first, second), (inliers, matrix) in pairs.items():
        assert len(set(inliers[:, 0])) == len(set(inliers[:, 1])) == len(inliers) > 50
        a, b = (np.insert(points[i][inliers[:, k], :2], 2, 1, axis=1) for k, i in enumerate((first, second)))
        lines = a @ matrix.reshape(3, 3).T
        assert np.median(abs((lines * b).sum(axis=1)) / np.hypot(lines[:, 0], lines[:, 1])) < 0.3


def test_a_camera_that_only_turns_gives_a_homography(backend):
    run("colmap", write_pictures([render(0), render(0, pan=0.1), render(1)]), "-o", "out", "--backend", backend, *QUICK)
    assert query("SELECT config FROM two_view_geometries") == [(6,), (3,), (3,)]
    inliers, matrix = verified_pairs()[0, 1]
    first, second = (points[inliers[:, k], :2] for k, points in enumerate(keypoints()[:2]))
    moved = np.insert(first, 2, 1, axis=1) @ matrix.reshape(3, 3).T
    assert len(inliers) > 200 and abs(moved[:, :2] / moved[:, 2:] - second).max() < 1.5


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


@pytest.mark.parametrize("step", [0, 0.04])
def test_video_without_parallax_is_named(backend, step):
    video = write_video([render(step * i, pan=0.015 * i) for i in range(16)])
    messages = run("colmap", video, "-o", "out", "--backend", backend, "--images", 3).stderr
    assert ("no parallax" in messages) == (step == 0) and len(keyframes()) == 3


def test_a_short_move_has_many_keyframes():
    run("colmap", write_video([render(x) for x in walk(60) / 4]), "-o", "out", *QUICK)
    assert len(keyframes()) >= 15 and max(np.diff([0, *keyframes(), 60])) <= 5


def test_keyframes_are_doubled_as_photographs_are():
    ground = texture(1120, 512, 3)
    video = write_frames([ground[:, :1024], ground[:, -1024:]])
    run("colmap", video, "-o", "out", "--quiet")
    run("colmap", video, "-o", "single", "--upscale", "off", "--quiet")
    assert keypoints()[0][:, 2].min() < 1.3 < keypoints("single")[0][:, 2].min()


@pytest.mark.parametrize(("wanted", "count"), [(5, 5), (20, 20), ("all", 30), (31, 30)])
@pytest.mark.parametrize("name", ["frames.y4m", "-"])
def test_so_many_images_are_spread_over_the_motion(name, wanted, count):
    video = write_video([render(x) for x in walk(30) / 8])
    with piped(video) as stdin:
        result = run("colmap", name, "-o", "out", "--images", wanted, "--max-features", 200, stdin=stdin)
    assert len(keyframes()) == count and max(np.diff([0, *keyframes(), 29])) <= 1 + 1.5 * 30 / count
    assert ("only 30" in result.stderr) == (wanted == 31)


def test_the_way_back_has_its_share_of_the_images():
    video = write_video([render(0.3 - abs(x)) for x in walk(30) / 4])
    run("colmap", video, "-o", "out", "--images", 8, *QUICK)
    assert sum(frame > 15 for frame in keyframes()) >= 3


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


def test_keyframes_are_sharp_and_skip_a_pause(backend):
    places = [*np.linspace(-0.5, 0, 20), *[0] * 20, *np.linspace(0, 0.5, 20)]
    frames = [render(x) for x in places]
    for odd in range(1, len(frames), 2):
        frames[odd] = (sum(np.roll(frames[odd], i, axis=1).astype(int) for i in (-1, 0, 1)) // 3).astype(np.uint8)
    run("colmap", write_video(frames), "-o", "out", "--backend", backend, *QUICK)
    chosen = keyframes()
    assert 12 <= len(chosen) <= 21
    assert all(frame % 2 == 0 for frame in chosen)
    assert sum(20 <= frame < 40 for frame in chosen) <= 1


def as_pq(light):
    power = (light * 203 / 10000) ** 0.1593018
    return ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375


def as_hlg(light):
    shown = light * 203 / 1000
    scene = shown * np.maximum(shown @ [0.2627, 0.678, 0.0593], 1e-9)[..., None] ** (1 / 1.2 - 1)
    return np.where(scene < 1 / 12, np.sqrt(3 * scene), 0.178833 * np.log(abs(12 * scene - 0.284669)) + 0.559911)


@pytest.mark.parametrize(("transfer", "encode"), [("bt709", None), ("smpte2084", as_pq), ("arib-std-b67", as_hlg)])
def test_keyframes_have_the_colours_of_the_video(transfer, encode):
    shown = np.array([render(x)[..., None] * [0.7, 0.5, 0.2] for x in walk(12)])  # darker than HDR's highlights
    to_bt2020 = [[0.6274, 0.0691, 0.0164], [0.3293, 0.9195, 0.088], [0.0433, 0.0114, 0.8956]]
    coded = encode((shown / 255) ** 2.2 @ to_bt2020) if encode else shown / 255
    np.round(65535 * coded).astype("<u2").tofile("frames.rgb")
    space, matrix = ("bt2020", "bt2020nc") if encode else ("bt709", "bt709")
    source = ["-f", "rawvideo", "-pix_fmt", "rgb48le", "-s", f"{WIDTH}x{HEIGHT}", "-i", "frames.rgb"]
    tags = ["-colorspace", matrix, "-color_primaries", space, "-color_trc", transfer]
    video = ffmpeg(*source, "-vf", f"scale=out_color_matrix={space},format=yuv420p10", *tags, "-c:v", "ffv1", "in.mkv")
    run("colmap", video, "-o", "out", "--max-frames", 2, *QUICK)
    ffmpeg("-i", f"out/images/{names()[0]}", *EXACT, "-pix_fmt", "rgb24", "-f", "rawvideo", "written.rgb")
    written = np.fromfile("written.rgb", np.uint8).reshape(HEIGHT, WIDTH, 3)
    assert np.mean(abs(written - shown[keyframes()[0]])) < 3


LOGO = texture(72, 56, 20)
LETTERS = [np.kron(np.random.default_rng(seed).integers(0, 2, (4, 4)), np.full((3, 3), 255)) for seed in range(40)]


def with_logo(picture, x, y):
    picture = picture.copy()
    picture[y:, x:][: LOGO.shape[0], : LOGO.shape[1]] = LOGO
    return picture


def with_captions(picture, seed=0):
    """Two lines, each of which has its own letters in an order that the seed gives."""
    picture, order = picture.copy(), np.random.default_rng(seed).permutation(20)
    for top, letters in ((4, LETTERS[:20]), (HEIGHT - 30, LETTERS[20:])):
        picture[top : top + 18] = 0
        for column, letter in enumerate(order):
            picture[top + 3 : top + 15, 16 * column + 2 : 16 * column + 14] = letters[letter]
    return picture


def stationary_inliers():
    points = keypoints()
    return {
        (a, b): (np.linalg.norm(points[a][inliers[:, 0], :2] - points[b][inliers[:, 1], :2], axis=1) < 1).sum()
        for (a, b), (inliers, _) in verified_pairs().items()
    }


WATERMARKS = {
    "a logo in the middle": lambda picture, _: with_logo(picture, 120, 90),
    "a logo that wanders": lambda picture, i: with_logo(picture, 20 + 70 * i, 150 - 40 * i),
    "a logo on pictures of several sizes": lambda picture, i: with_logo(picture[20 * i :, 30 * i :], -80, -64),
    "a logo that is repeated": lambda picture, _: with_logo(with_logo(with_logo(picture, 10, 10), 120, 90), 230, 170),
    "captions": lambda picture, _: with_captions(picture),
    "captions that change": with_captions,
}


@pytest.mark.parametrize("kind", WATERMARKS)
def test_a_watermark_joins_no_unrelated_pictures(kind):
    write_pictures(WATERMARKS[kind](texture(WIDTH, HEIGHT, 10 + i), i) for i in range(3))
    assert "no two of the 3 images" in refusal("colmap", "photos", "-o", "out", "--quiet")


@pytest.mark.parametrize("kind", ["a logo in the middle", "captions"])
def test_the_scene_is_matched_without_its_watermark(backend, kind):
    write_pictures(WATERMARKS[kind](render(x), 0) for x in (-0.8, 0, 0.8))
    run("colmap", "photos", "-o", "out", "--backend", backend, "--quiet")
    assert stationary_inliers() == {(0, 1): 0, (0, 2): 0, (1, 2): 0}
    assert min(len(inliers) for inliers, _ in verified_pairs().values()) > 50


def test_a_watermark_does_not_make_the_camera_seem_to_stand_still():
    ground = texture(1024, HEIGHT, 3) // 4 + 100
    ground[:, np.arange(1024) % 64 > 24] = 130  # so that the captions have most of the tracks
    frames = [with_captions(ground[:, 8 * i :][:, :WIDTH]) for i in range(40)]
    run("colmap", write_video(frames), "-o", "out", *QUICK)
    assert max(np.diff([*keyframes(), len(frames)])) <= 6
    assert set(stationary_inliers().values()) == {0}


@pytest.mark.parametrize("distant_rows", [HEIGHT, HEIGHT // 2])
def test_a_scene_that_stays_in_place_is_no_watermark(distant_rows):
    first = texture(WIDTH, HEIGHT, 10)
    second = np.vstack([first[:distant_rows], np.roll(first[distant_rows:], 12, axis=1)])
    run("colmap", write_pictures([first, second]), "-o", "out", *QUICK)
    assert stationary_inliers()[0, 1] > 400 * distant_rows / HEIGHT


def test_a_revisited_place_is_matched(backend):
    write_photographs([0])
    for number in range(1, 6):
        write_png(f"photos/{number}.png", texture(WIDTH, HEIGHT, 10 + number))
    write_png("photos/6.png", render(0.3))
    messages = run("colmap", "photos", "-o", "out", "--backend", backend).stderr
    assert list(verified_pairs()) == [(0, 6)]
    assert "only 2 of the images are joined" in messages


def test_more_images_than_are_held_at_once_are_matched():
    """There is room for about 54 of the largest, so the first has left the memory when the last needs it."""
    scene, strangers = texture(700, 600), [texture(96, 96, 10 + number) for number in range(70)]
    folder = write_pictures([scene[:, :-40], *strangers, scene[:, 40:]])
    run("colmap", folder, "-o", "out", "--backend", "cpu", "--max-features", 8000)
    assert len(keypoints()[0]) == 8000
    assert list(verified_pairs()) == [(0, 71)]


@pytest.mark.parametrize("make_input", [write_video, write_photographs])
def test_a_mask_is_honoured(backend, make_input):
    mask = np.full((HEIGHT, WIDTH), 255, np.uint8)
    mask[:, :100] = 0
    write_pnm("mask.pgm", mask)
    run("colmap", make_input(), "-o", "out", "--mask", "mask.pgm", "--max-frames", 3, "--backend", backend, *QUICK)
    assert all(100 <= points[:, 0].min() < 110 for points in keypoints())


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


def test_colmap_opens_every_image_that_is_exported():
    pictures = [render(x) for x in walk(6)]
    Path("photos").mkdir()
    write_heic("photos/0.heic", np.rot90(pictures[0]), turns=3)
    write_png("photos/1.png", pictures[1].astype(np.uint16) * 12)
    write_tiff("photos/2.tif", np.rot90(pictures[2]).copy(), {274: 6})
    write_tiff("photos/3.tif", pictures[3])
    write_tiff("photos/4.tif", pictures[4].astype("<f4"))
    ffmpeg("-i", write_png("5.png", pictures[5]), "-pix_fmt", "rgb24", "photos/5.qoi")
    run_printed_command("photos", "-o", "out", "--focal", FOCAL)
    wanted = ["0.heic.jpg", "1.png.jpg", "2.tif.jpg", "3.tif", "4.tif.jpg", "5.qoi.jpg"]
    assert names() == wanted
    assert {camera[1:3] for camera in cameras()} == {(WIDTH, HEIGHT)}
    undistort = "colmap image_undistorter --image_path out/images --input_path out/sparse/0 --output_path dense"
    subprocess.run(undistort.split(), check=True, capture_output=True)
    assert sorted(os.listdir("dense/images")) == wanted
    for name, picture in zip(wanted, pictures, strict=True):
        shown = np.fromfile(ffmpeg("-i", f"out/images/{name}", "-pix_fmt", "gray", "shown.yuv"), np.uint8)
        assert np.corrcoef(shown, picture.ravel())[0, 1] > 0.99


def test_a_heic_gives_its_focal_length():
    Path("photos").mkdir()
    tags = b"MM" + struct.pack(">HIHHHIIIHHHIHHI", 42, 8, 1, 0x8769, 4, 1, 26, 0, 1, 0xA405, 3, 1, 32, 0, 0)
    for x in (0, 0.4):
        write_heic(f"photos/{x}.heic", render(x), exif=tags)
    run("colmap", "photos", "-o", "out", *QUICK)
    assert cameras() == [(2, WIDTH, HEIGHT, pytest.approx([32 / 43.267 * 400, 160, 120, 0]), 1)]


def gps_tags(latitude, longitude, altitude, status=b"A"):
    """An angle is in degrees, or is the six numbers of its three fractions."""

    def fractions(angle):
        if isinstance(angle, tuple):
            return angle
        minutes, thousandths = divmod(round(abs(angle) * 3600_000), 60_000)
        return minutes // 60, 1, minutes % 60, 1, thousandths, 1000

    def side(angle, letters):
        return letters[1:] if not isinstance(angle, tuple) and angle < 0 else letters[:1]

    start = 26 + 2 + 7 * 12 + 4
    entries = [
        (1, 2, 2, side(latitude, b"NS")),
        (2, 5, 3, start),
        (3, 2, 2, side(longitude, b"EW")),
        (4, 5, 3, start + 24),
    ]
    entries += [(5, 1, 1, int((altitude or 0) < 0)), (6, 5, 1, start + 48), (9, 2, 2, status)]
    tags = b"II*\0" + struct.pack("<IHHHIIIH", 8, 1, 0x8825, 4, 1, 26, 0, len(entries))
    tags += b"".join(struct.pack("<HHI4s" if entry[1] == 2 else "<HHII", *entry) for entry in entries) + bytes(4)
    height = (0, 0) if altitude is None else (round(abs(altitude) * 1000), 1000)
    return tags + struct.pack("<14I", *fractions(latitude), *fractions(longitude), *height)


def write_placed_jpeg(name, picture, tags):
    plain = Path(ffmpeg("-i", write_pnm("plain.pgm", picture), "-q:v", 2, "plain.jpg")).read_bytes()
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(with_exif(plain, tags))


def place_of(centre):
    """The scene lies south-west of Greenwich, with x east, z north, and ten metres to its unit."""
    east, down, north = 10 * centre
    return -33.5 + north / 110_913, -70.25 + east / 92_922, -2 - down


def write_survey(places, folder="photos"):
    for x in places:
        write_placed_jpeg(f"{folder}/{x + 5:.2f}.jpg", render(x), gps_tags(*place_of(centre_at(x))))
    return folder


def test_gps_tags_become_priors():
    tags = [gps_tags(48.5, -2.125, 30.25), gps_tags((10, 1, 4530, 100, 0, 0), 170.5, -4)]
    unsound = [(0, 0, 0), (10, 10, None), (10, 10, 5, b"V"), (91, 10, 5), ((0, 0, 0, 0, 0, 0), 10, 5)]
    for number, block in enumerate(tags + [gps_tags(*place) for place in unsound]):
        write_placed_jpeg(f"photos/{number}.jpg", render(0), block)
    write_heic("photos/7.heic", render(0.4), exif=gps_tags(-1.5, 2.5, 3.5))
    run("colmap", "photos", "-o", "out", *QUICK)
    wanted = np.array([(1, 48.5, -2.125, 30.25), (2, 10.755, 170.5, -4), (8, -1.5, 2.5, 3.5)])
    in_rows = query("SELECT image_id, prior_tx, prior_ty, prior_tz FROM images WHERE prior_tx NOTNULL")
    in_table = [(id, *np.frombuffer(position)) for id, position in query("SELECT image_id, position FROM pose_priors")]
    assert np.array(in_rows) == pytest.approx(wanted) and in_table == in_rows


def test_colmap_aligns_a_model_to_the_gps_tags():
    run_printed_command(write_survey(walk(5)), "-o", "out", "--focal", FOCAL)
    align = "colmap model_aligner --database_path out/database.db --input_path out/sparse/0 --output_path out"
    subprocess.run([*align.split(), "--alignment_type", "enu", "--robust_alignment_max_error", "1"], check=True)
    found = np.array([centre for _, centre in sorted(read_centres("out").items())])
    true = np.array([10 * centre_at(x)[[0, 2, 1]] * [1, 1, -1] for x in walk(5)])
    assert found - found[0] == pytest.approx(true - true[0], abs=0.2)


def test_each_camera_is_a_rig_and_each_image_a_frame():
    run("colmap", write_pictures([render(0), render(0.2)[:200], render(0.4)]), "-o", "out", *QUICK)
    assert query("SELECT * FROM rigs") == [(1, 1, 0), (2, 2, 0)]
    assert query("SELECT * FROM frames") == query("SELECT image_id, camera_id FROM images") == [(1, 1), (2, 2), (3, 1)]
    assert query("SELECT * FROM frame_data") == [(1, 1, 1, 0), (2, 2, 2, 0), (3, 3, 1, 0)]


def test_every_page_of_a_stack_is_a_photograph():
    run("colmap", tiffcp("", *(write_tiff(f"{x}.tif", render(x)) for x in (0, 0.01, 0.4))), "-o", "out", *QUICK)
    assert keyframes() == [0, 1, 2]


def test_photographs_of_several_folders_may_share_a_name():
    run("colmap", *(f"{write_photographs([x], f'at{x}')}/0.png" for x in (0, 1)), "-o", "out", *QUICK)
    assert names() == ["0.png", "000001-0.png"]
    assert Path("out/images/000001-0.png").read_bytes() == Path("at1/0.png").read_bytes()


@pytest.mark.parametrize("name", ["out/images", "out/images/*"])
def test_photographs_in_place_are_converted_into_a_subfolder(name):
    write_heic(f"{write_photographs([0], 'out/images')}/1.heic", render(0.4))
    for again in ([], ["--overwrite"]):
        run("colmap", name, "-o", "out", *QUICK, *again)
        assert names() == ["0.png", "siftcu-converted/1.heic.jpg"]
        assert Path("out/images", names()[1]).read_bytes().startswith(b"\xff\xd8")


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


def test_max_frames_spreads_over_the_whole_input():
    run("colmap", write_photographs(walk(23)), "-o", "out", "--max-frames", 3, *QUICK)
    assert names() == ["0.png", "12.png", "22.png"]


def test_results_are_replaced_only_when_asked_and_only_on_success():
    run("colmap", write_video(), "-o", "out", "--max-frames", 4, *QUICK)
    for name in ("out/images/mine.jpg", "out/database.db-wal"):
        Path(name).write_text("old")
    write_frames([render(0)] * 5, "fixed.y4m")
    before = snapshot()
    assert "--overwrite" in refusal("colmap", "frames.y4m", "-o", "out", *QUICK)
    assert "a camera that moves" in refusal("colmap", "fixed.y4m", "-o", "out", "--overwrite", *QUICK)
    assert "No such file" in refusal("colmap", "missing.mp4", "-o", "new", *QUICK)
    assert "standard output" in refusal("colmap", "frames.y4m", "-o", "-", status=2)
    assert snapshot() == before

    run("colmap", "frames.y4m", "-o", "out", "--max-frames", 2, "--overwrite", *QUICK)
    assert sorted(path.name for path in Path("out").iterdir()) == ["database.db", "images", "sparse"]
    Path("out/images/mine.jpg").unlink()
    assert len(keyframes()) == 2


def test_photographs_may_be_in_place_but_no_input_is_replaced():
    write_photographs(folder="out/images")
    before = snapshot()
    run("colmap", "out/images", "-o", "out", *QUICK)
    assert len(names()) == 3 and before.items() <= snapshot().items()

    shutil.copytree("out/images", "others")
    assert "an input" in refusal("colmap", "others", "-o", "out", "--mask", "out/images/0.png", "--overwrite")


def test_unrelated_photographs_are_refused():
    write_png(f"{write_photographs([0])}/1.png", np.zeros((HEIGHT, WIDTH), np.uint8))
    assert "no two of the 2 images" in refusal("colmap", "photos", "-o", "out", *QUICK)
    assert not Path("out").exists()


def test_a_damaged_photograph_is_left_out():
    Path(write_photographs(), "1.png").write_text("not a picture")
    assert "1.png" in run("colmap", "photos", "-o", "out", *QUICK, status=3).stderr
    assert names() == ["0.png", "2.png"]


def test_an_interrupted_run_writes_beside():
    clip = Path(write_video([render(x) for x in walk()])).read_bytes()
    with subprocess.Popen([PROGRAM, "colmap", "-", "-o", "out", "--quiet"], stdin=subprocess.PIPE) as process:
        process.stdin.write(clip)  # a pipe holds less than a frame, so most have been tracked
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 128 + signal.SIGINT
    assert not Path("out").exists()
    assert len(query("SELECT * FROM two_view_geometries", "out.partial")) == len(keyframes("out.partial")) - 1 > 0
