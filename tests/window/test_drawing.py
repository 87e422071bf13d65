"""What is drawn, as --screenshot saves it. These need no display."""

import numpy as np
import pytest
from harness import ffmpeg, run, tracks, write_png
from looks import (
    BELOW_READOUT,
    CYAN,
    FEW_FEATURES,
    HEIGHT,
    NO_FEATURES,
    ORANGE,
    PAN,
    PINK,
    RED,
    SPOT,
    WEIGHTS,
    WIDTH,
    YELLOW,
    bars,
    inked,
    outline_of,
    panning,
    ring_around,
    screenshot,
    share_marked,
    shows_bars,
    spot,
    write_y4m,
)


def last_points(*arguments):
    rows = tracks(*arguments)
    return rows[rows["frame"] == rows["frame"].max()]


@pytest.mark.parametrize(("full", "chroma"), [(False, (2, 2)), (True, (1, 2)), (False, (1, 1))])
def test_colours_in_each_range_and_subsampling(backend, full, chroma):
    clip = write_y4m([bars(645, 363)], full=full, chroma=chroma)
    pixels, _ = screenshot(clip, "--backend", backend, *NO_FEATURES)
    assert pixels.shape == (363, 645, 3)
    assert shows_bars(pixels)


@pytest.mark.parametrize("matrix", WEIGHTS)
def test_colours_by_each_matrix(matrix):
    clip = ffmpeg("-i", write_y4m([bars()], matrix=matrix), "-c:v", "ffv1", "-colorspace", matrix, "tagged.mkv")
    assert shows_bars(screenshot(clip, *NO_FEATURES)[0])


def pq(nits):
    power = (nits / 10000) ** 0.1593017578125
    return ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375


def hlg(nits):
    luminance = (nits @ [0.2627, 0.678, 0.0593] / 1000)[..., None]
    scene = nits / 1000 * luminance ** (1 / 1.2 - 1)
    return np.where(
        scene < 1 / 12, np.sqrt(3 * scene), 0.17883277 * np.log(np.abs(12 * scene - 0.28466892)) + 0.55991073
    )


@pytest.mark.parametrize(("name", "encode"), [("smpte2084", pq), ("arib-std-b67", hlg)])
def test_hdr_keeps_its_mid_tones_and_tells_highlights_apart(name, encode):
    # In 8 bits, the rounding of most colours would by itself move them by several levels.
    mid_tones = np.array([(176, 66, 52), (66, 155, 83), (61, 64, 183), (118, 118, 118)])
    to_bt2020 = np.array([(0.6274, 0.3293, 0.0433), (0.0691, 0.9195, 0.0114), (0.0164, 0.088, 0.8956)])
    nits = np.vstack([203 * (mid_tones / 255) ** 2.2 @ to_bt2020.T, [[203] * 3, [400] * 3, [1000] * 3]])
    picture = np.tile(255 * encode(nits).repeat(92, axis=0), (HEIGHT, 1, 1))
    tags = "-colorspace", "bt2020nc", "-color_primaries", "bt2020", "-color_trc", name
    clip = ffmpeg("-i", write_y4m([picture], matrix="bt2020nc"), "-c:v", "ffv1", *tags, "hdr.mkv")
    shown = screenshot(clip, *NO_FEATURES)[0][300, 46::92]
    assert np.abs(shown[:4] - mid_tones).max() <= 3
    white, bright, peak = shown[4:, 1]
    assert 215 < white < bright - 5 < peak - 10


def test_a_picture_at_its_own_size_is_not_resampled(backend):
    noise = np.dstack([np.random.default_rng(0).integers(0, 256, (HEIGHT, WIDTH))] * 3)
    pixels, _ = screenshot(write_y4m([noise], full=True), "--backend", backend, *NO_FEATURES)
    assert np.abs(pixels - noise)[BELOW_READOUT].max() <= 1


def test_a_shrunken_picture_does_not_alias():
    stripes = np.zeros((720, 5760, 3))
    stripes[:, 1::3] = 240  # all that one sample for each screen pixel would see
    pixels, _ = screenshot(write_y4m([stripes]), *NO_FEATURES)
    assert pixels.shape == (240, 1920, 3)
    assert np.abs(pixels[BELOW_READOUT] - 80).max() < 10


def test_wide_pixels_stretch_the_picture_and_its_marks():
    pixels, _ = screenshot(write_y4m([spot()], aspect=2), "--max-features", 1, "--view", "keypoints")
    assert pixels.shape == (HEIGHT, 2 * WIDTH, 3)
    assert ring_around(pixels, PINK, 2 * SPOT[0] + 0.5, SPOT[1])


@pytest.mark.parametrize(("ground", "middle"), [(40, 200), (215, 50)])
def test_rings_show_scale_and_orientation(backend, ground, middle):
    arguments = write_y4m([spot(ground, middle)]), "--backend", backend, "--max-features", 1
    pixels, _ = screenshot(*arguments, "--view", "keypoints")
    (point,), (x, y) = tracks(*arguments), SPOT

    radius = ring_around(pixels, PINK, x, y)
    assert radius == pytest.approx(np.sqrt(2) * point["scale"], abs=2)
    tick = 0.6 * radius * np.exp(1j * point["angle"])
    assert abs(tick.imag) > 5
    assert inked(pixels, PINK)[round(y + tick.imag), round(x + tick.real)]
    assert not inked(pixels, PINK)[round(y - tick.imag), round(x - tick.real)]


def test_vectors_show_motion_and_what_does_not_follow_the_camera(backend):
    arguments = write_y4m(panning(3, with_card=True)), "--backend", backend, "--max-features", 200, "--upscale", "off"
    pixels, _ = screenshot(*arguments, "--view", "matches")
    points = last_points(*arguments)
    ground = points[points["background"] == 1]
    assert share_marked(pixels, CYAN, ground["x"] + 4 * PAN - 1, ground["y"]) > 0.9
    assert share_marked(pixels, CYAN, ground["x"] + 4 * PAN + 3, ground["y"]) < 0.3
    card = points[(abs(points["x"] - 480) < 68) & (abs(points["y"] - 250) < 58)]
    assert share_marked(pixels, ORANGE, card["x"], card["y"]) > 0.8


@pytest.mark.parametrize(("age", "ink"), [(2, PINK), (10, ORANGE), (30, YELLOW)])
def test_trails_lead_back_and_take_the_colour_of_their_age(backend, age, ink):
    arguments = write_y4m(panning(age + 1), fps=500), "--backend", backend, *FEW_FEATURES
    pixels, _ = screenshot(*arguments)
    points = last_points(*arguments)
    old = points[points["track"] < 60]
    for back in (0, age * PAN / 2):
        assert share_marked(pixels, ink, old["x"] + back, old["y"]) > 0.85
    assert share_marked(pixels, ink, old["x"] + age * PAN + 4, old["y"]) < 0.4


def test_trails_go_on_after_blank_frames(backend):
    pictures = panning(11)
    pictures[7:9] = [np.zeros((HEIGHT, WIDTH, 3))] * 2
    arguments = write_y4m(pictures, fps=500), "--backend", backend, *FEW_FEATURES
    points = last_points(*arguments)
    old = points[points["track"] < 60]
    assert share_marked(screenshot(*arguments)[0], ORANGE, old["x"] + 6 * PAN, old["y"]) > 0.85


def test_every_one_of_many_trails_is_its_own(backend):
    arguments = write_y4m(panning(3), fps=500), "--backend", backend, "--max-features", 500, "--upscale", "off"
    points = last_points(*arguments)
    late = points[(points["track"] > 300) & (points["track"] < 500)]
    assert share_marked(screenshot(*arguments)[0], PINK, late["x"] + 1.5 * PAN, late["y"]) > 0.85


def test_unproven_tracks_are_not_drawn(backend):
    arguments = write_y4m(panning(14), fps=500), "--backend", backend, "--max-features", 600, "--upscale", "off"
    rows = tracks(*arguments)
    points = rows[(rows["frame"] == 13) & (rows["y"] > 120)]  # clear of the panels
    proven = np.isin(points["track"], rows["track"][rows["frame"] <= 3])
    assert (~proven).sum() >= 10
    marked = np.ptp(screenshot(*arguments)[0], axis=2) > 25
    drawn = marked[np.round(points["y"]).astype(int), np.round(points["x"]).astype(int)]
    assert drawn[proven].mean() > 0.9 and drawn[~proven].mean() < 0.3


def test_looping_ends_every_trail():
    clip = write_y4m(panning(4))
    first, again = (screenshot(clip, "--loop", "--frames", frames, *FEW_FEATURES)[0] for frames in (1, 5))
    assert np.array_equal(first[BELOW_READOUT], again[BELOW_READOUT])


def test_the_locked_view_holds_the_picture_still(backend):
    arguments = write_y4m(panning(10), fps=500), "--backend", backend, "--view", "locked", *FEW_FEATURES
    first, last = (screenshot(*arguments, "--frames", frames)[0][200:320] for frames in (1, 10))
    assert np.percentile(np.abs(last - first)[:, 100:570], 90) <= 2
    assert last[:, 70:88].mean() < 0.6 * first[:, 70:88].mean()  # only the pinned frame is there, dimmed
    assert last[:, 582:600].min() > 0 and not first[:, 582:600].any()


def test_the_pyramids_blur_a_spot_and_find_it(backend):
    arguments = write_y4m([spot()], full=True), "--backend", backend, "--upscale", "off"
    bottom_row = np.s_[190:275]
    tiles = np.array_split(screenshot(*arguments, "--view", "gaussian")[0][bottom_row], 3, axis=1)
    finest, middle, coarsest = (tile.max() for tile in tiles)
    assert 200 > finest > middle > coarsest > 170

    red, _, blue = np.moveaxis(screenshot(*arguments, "--view", "dog")[0][bottom_row, 430:], 2, 0)
    peak = np.unravel_index(np.argmax(red - blue), red.shape)
    assert peak == pytest.approx(np.unravel_index(np.argmax(tiles[2][:, 3:, 0]), red.shape), abs=3)
    assert (red - blue).max() > 50


def test_masked_areas_are_dimmed(backend):
    mask = np.full((HEIGHT, WIDTH), 255, np.uint8)
    mask[:, 400:] = 0
    clip = write_y4m([np.full((HEIGHT, WIDTH, 3), 200)], full=True)
    pixels = screenshot(clip, "--mask", write_png("mask.png", mask), "--backend", backend)[0][BELOW_READOUT]
    assert (pixels[:, :400] == 200).all()
    assert 60 < pixels[:, 400:].min() < pixels[:, 400:].max() < 100


def test_a_target_is_outlined(backend):
    pictures = panning(2, with_card=True)
    target = write_png("card.png", pictures[0][180:320, 400:560, 0])
    pixels, _ = screenshot(write_y4m(pictures), "--target", target, "--backend", backend, "--upscale", "off")
    assert outline_of(pixels) == pytest.approx((400, 180, 560, 320), abs=2)


def test_a_change_of_size_is_letterboxed(backend):
    with open("clip.ppm", "wb") as file:
        for width, height in [(WIDTH, HEIGHT), (420, 720)]:
            file.write(f"P6\n{width} {height}\n255\n".encode() + bars(width, height).astype(np.uint8).tobytes())
    pixels, _ = screenshot("clip.ppm", "--backend", backend, *NO_FEATURES)
    assert shows_bars(pixels[:, 215:425])
    assert not pixels[50:, 425:].any()


def test_the_readout_is_light_text_on_a_dark_panel():
    pixels, _ = screenshot(write_y4m([np.full((HEIGHT, WIDTH, 3), 128)]))
    panel = pixels[16:110, 20:175].mean(axis=2)
    assert np.median(panel) < 50
    text_rows = (panel > 80).any(axis=1).astype(int)
    assert np.count_nonzero(np.diff(text_rows) == 1) == 5


def test_the_readout_warns_of_a_lost_frame():
    clip = write_y4m([*panning(2), np.zeros((HEIGHT, WIDTH, 3))])
    warned = [
        inked(screenshot(clip, "--frames", n, "--view", "gaussian")[0], RED)[70:92, 140:175].any() for n in (2, 3)
    ]
    assert warned == [False, True]


@pytest.mark.parametrize("backend", ["cuda"], indirect=True)
def test_interop_shows_what_upload_shows(backend):
    def demo(name, *arguments):
        pixels, messages = screenshot(
            "demo", "--frames", 6, "--backend", name, "--max-features", 1000, "--upscale", "off", *arguments
        )
        assert ("by CUDA-GL interop" if name == "cuda" else "by upload") in messages
        return pixels[BELOW_READOUT]

    bare = demo("cpu", *NO_FEATURES)
    assert np.array_equal(demo(backend, *NO_FEATURES), bare)
    marks, reference = (np.abs(demo(name) - bare).max(axis=2) > 20 for name in (backend, "cpu"))
    assert marks.mean() > 0.05
    assert (marks & reference).sum() > 0.8 * (marks | reference).sum()


@pytest.mark.parametrize("view", ["trails", "keypoints", "matches"])
def test_4000_points_do_not_bury_the_demo(view):
    bare, _ = screenshot("demo", "--frames", 4, *NO_FEATURES)
    marked, messages = screenshot("demo", "--frames", 4, "--max-features", 4000, "--view", view)
    assert "4000 points" in messages
    assert 0.02 < np.mean(np.abs(marked - bare).max(axis=2) > 60) < 0.15


def test_offscreen_draws_when_asked_to(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "offscreen")
    messages = run("play", write_y4m([bars()]), "--backend", "cpu").stderr
    assert "1 shown and 0 dropped" in messages
    assert "by upload" in messages
