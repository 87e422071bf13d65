"""The scene and markers views, against the truth of the three-dimensional scene."""

from pathlib import Path

import numpy as np
import pytest
from desktop import eventually
from harness import ffmpeg, refusal, run, texture
from looks import BLUE, CYAN, ORANGE, YELLOW, in_grey, inked, is_dark, screenshot, write_y4m
from scene3d import Lens, Scene, sideways
from test_camera import DEVICE, driver, plug_in  # noqa: F401
from x11 import drop_file

FRAMES = 26
LENS = Lens(640, 360, 520)
SCENE = Scene(sideways, seed=3, lens=LENS, shutter=0)
TRACKING = "--max-features", 500, "--upscale", "off"
NEAR, FAR, SOON_HIDDEN = (235, 215), (450, 110), (318, 110)  # spots of frame 0: on a pillar, and two on the far wall
CONE_OFFSET = 7  # pixels, which allows for a cone that leans
NOTICE = np.s_[245:267, 200:440]
READOUT, LEGEND, INSET = np.s_[:170, :185], np.s_[:45], np.s_[214:312, 463:631]


@pytest.fixture(scope="module")
def pictures():
    return [in_grey(frame) for frame in SCENE.film(FRAMES)]


@pytest.fixture(scope="module")
def clip(pictures, tmp_path_factory):
    return write_y4m(pictures, tmp_path_factory.mktemp("space") / "hall.y4m")


def true_lens():
    """The arguments that give it. A sideways move leaves it open."""
    Path("lens.yaml").write_text(
        f"camera_matrix: {{rows: 3, cols: 3, data: [{LENS.focal}, 0, 319.5, 0, {LENS.focal}, 179.5, 0, 0, 1]}}\n"
        f"distortion_coefficients: {{rows: 1, cols: 4, data: [{LENS.k1}, {LENS.k2}, 0, 0]}}\n"
    )
    return "--camera", "lens.yaml"


def true_place(spot, frame):
    return SCENE.project(frame, SCENE.locate(0, [spot]))[0][0]


def distance_of_cone(pixels, ink, place):
    """From its foot, which is in the middle if it points this way and at the bottom if it is upright."""
    rows, columns = np.nonzero(inked(pixels, ink))
    if len(rows) < 40:
        return np.inf
    return min(np.hypot(np.median(columns) - place[0], y - place[1]) for y in np.percentile(rows, [50, 95]))


def has_cone(pixels):
    return inked(pixels, ORANGE).sum() > 40


def recording(source, *arguments):
    run("track", source, *TRACKING, *arguments, "--video", "out.mp4")
    ffmpeg("-i", "out.mp4", "-pix_fmt", "rgb24", "-f", "rawvideo", "all.rgb")
    return np.fromfile("all.rgb", np.uint8).reshape(-1, LENS.height, LENS.width, 3)


def show_frame(player, pictures, frame, *keys):
    player.press(*keys)
    part = np.s_[200:240:2, 200::2]
    player.shows(lambda pixels: np.median(np.abs(pixels[part] - pictures[frame][part])) < 1)


def shows_cone(player, place):
    player.shows(lambda pixels: distance_of_cone(pixels, ORANGE, place) < CONE_OFFSET)


def test_recorded_markers_stay_on_their_points_though_these_are_hidden(clip, backend):
    Path("points.csv").write_text("frame,x,y\n" + "".join(f"0,{x},{y}\n" for x, y in (NEAR, SOON_HIDDEN)))
    video = recording(clip, "--view", "markers", "--points", "points.csv", *true_lens(), "--backend", backend)
    assert not SCENE.project(20, SCENE.locate(0, [SOON_HIDDEN]))[1][0]
    for frame in range(10, FRAMES, 5):
        for spot, ink in (NEAR, ORANGE), (SOON_HIDDEN, BLUE):
            assert distance_of_cone(video[frame], ink, true_place(spot, frame)) < CONE_OFFSET, frame


def test_markers_are_scattered_for_a_recording_and_end_with_their_shot(pictures):
    other, blank = in_grey(texture(LENS.width, LENS.height)), np.full_like(pictures[0], 128)
    video = recording(write_y4m(pictures[:20] + [other] * 3 + [blank] * 2), "--view", "markers")
    assert [has_cone(video[frame]) for frame in (0, 19, 22, 24)] == [False, True, False, False]
    assert [is_dark(video[frame][NOTICE]) for frame in (0, 19, 22, 24)] == [True, False, True, True]


def test_the_scene_has_a_cloud_a_path_a_camera_and_the_picture(pictures, backend):
    reddened = write_y4m([picture * (1, 0.5, 0.5) for picture in pictures[:24]], fps=100)
    pixels, _ = screenshot(reddened, "--view", "scene", "--backend", backend, *TRACKING)
    scene = pixels.copy()
    for panel in READOUT, LEGEND, INSET:
        scene[panel] = 0
    assert is_dark(pixels)
    assert inked(scene, (255, 128, 128)).sum() > 500
    assert inked(scene, CYAN).sum() > 20
    assert inked(scene, YELLOW).sum() > 20
    inset, picture = pixels[218:308, 467:627, 0], pictures[23][..., 0].reshape(90, 4, 160, 4).mean(axis=(1, 3))
    assert np.median(np.abs(inset - picture)) < 4


def test_a_marker_outlasts_going_back_and_a_new_budget_until_it_is_deleted(play, pictures, backend):
    player = play("play", write_y4m(pictures[:24], fps=1), "--backend", backend, *true_lens(), *TRACKING)
    player.pause()
    show_frame(player, pictures, 0, "Home")
    show_frame(player, pictures, 12, "9", *["period"] * 12)
    player.point(*true_place(NEAR, 12), "click", 1)
    shows_cone(player, true_place(NEAR, 12))
    for frame, keys in (20, ["period"] * 8), (17, ["comma"] * 3), (0, ["Home"]):
        show_frame(player, pictures, frame, *keys)
        shows_cone(player, true_place(NEAR, frame))

    player.point(*FAR, "click", 1)  # in a frame that came again, and that had no depth at first
    show_frame(player, pictures, 21, *["period"] * 21)
    player.shows(lambda pixels: distance_of_cone(pixels, BLUE, true_place(FAR, 21)) < CONE_OFFSET)
    show_frame(player, pictures, 23, "plus", "period", "period")
    shows_cone(player, true_place(NEAR, 23))

    player.point(*true_place(NEAR, 23), "key", "x")
    player.shows(lambda pixels: not has_cone(pixels) and inked(pixels, BLUE).sum() > 40)
    player.press("q")
    player.finish()
    assert not list(Path().glob("siftcu-*"))


def test_a_frame_that_was_tracked_ahead_is_posed_after_going_back(play, pictures):
    player = play("play", write_y4m(pictures[:12], fps=1), "--view", "markers", *true_lens(), *TRACKING)
    player.pause()
    show_frame(player, pictures, 0, "Home")
    show_frame(player, pictures, 10, *["period"] * 10)
    player.point(*true_place(NEAR, 10), "click", 1)
    shows_cone(player, true_place(NEAR, 10))


def test_the_mouse_turns_and_zooms_the_scene(play, clip):
    def cloud_of(pixels):
        return pixels[50:215, 190:].min(axis=2) > 70

    player = play("play", clip, "--view", "scene", "--loop", *TRACKING)
    player.shows(lambda pixels: cloud_of(pixels).sum() > 500 and not is_dark(pixels[230:300, 480:600]))
    player.point(300, 200)
    framed = cloud_of(player.pause())
    for gesture in lambda: player.drag((300, 200), (380, 220)), lambda: player.point(300, 200, "click", 4):
        gesture()
        player.shows(lambda pixels: (cloud_of(pixels) & framed).sum() < 0.5 * framed.sum() < cloud_of(pixels).sum())
        player.press("0")
        player.shows(lambda pixels: np.array_equal(cloud_of(pixels), framed))


def test_a_still_camera_asks_to_be_moved_and_takes_a_marker(play, plug_in):  # noqa: F811
    plug_in()
    player = play("camera", DEVICE, "--view", "markers")
    player.shows(lambda pixels: is_dark(pixels[-115:-93, 200:440]))
    player.point(400, 200, "click", 1)
    shows_cone(player, (400, 200))


def test_a_bad_calibration_is_refused_before_any_view_needs_it():
    Path("lens.yaml").write_text("camera_matrix: 1\n")
    assert "lens.yaml" in refusal("play", "demo", "--camera", "lens.yaml", "--screenshot", "shot.png", "--quiet")
    assert not Path("shot.png").exists()


def test_a_dropped_file_has_a_scene_of_its_own(play, desktop, clip):
    player = play("play", clip, "--view", "markers", "--loop", *true_lens(), *TRACKING)
    eventually(lambda: player.point(*FAR, "click", 1, "sleep", 0.6) or has_cone(player.pixels()))
    still = in_grey(texture(LENS.width // 2, LENS.height // 2))  # which that lens would not suit
    drop_file(desktop, player.window, Path(write_y4m([still] * 50, "other.y4m")))
    player.shows(lambda pixels: is_dark(pixels[NOTICE]) and not has_cone(pixels))
    player.press("q")
    player.finish()
