"""What is drawn, as --screenshot saves it. These need no display."""

import numpy as np
import pytest
from harness import ffmpeg, run, tracks
from scenes import (
    FRESH,
    HEIGHT,
    MATCHED,
    MOTION,
    NO_FEATURES,
    WEIGHTS,
    WIDTH,
    bars,
    inked,
    moving_spot,
    ring_around,
    screenshot,
    shows_bars,
    spot_position,
    write_y4m,
)

BELOW_READOUT = np.s_[150:]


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


def test_a_picture_at_its_own_size_is_not_resampled(backend):
    noise = np.dstack([np.random.default_rng(0).integers(0, 256, (HEIGHT, WIDTH))] * 3)
    pixels, _ = screenshot(write_y4m([noise], full=True), "--backend", backend, *NO_FEATURES)
    assert np.abs(pixels - noise)[BELOW_READOUT].max() <= 1


def test_a_shrunken_picture_does_not_alias():
    stripes = np.zeros((600, 5760, 3))
    stripes[:, 1::3] = 240  # all that one sample for each screen pixel would see
    pixels, _ = screenshot(write_y4m([stripes]), *NO_FEATURES)
    assert pixels.shape == (200, 1920, 3)
    assert np.abs(pixels[BELOW_READOUT] - 80).max() < 10


def test_wide_pixels_stretch_the_picture_and_its_marks():
    pixels, _ = screenshot(write_y4m(moving_spot(1), aspect=2), "--max-features", 1)
    x, y = spot_position(0)
    assert pixels.shape == (HEIGHT, 2 * WIDTH, 3)
    assert ring_around(pixels, FRESH, 2 * x + 0.5, y)


@pytest.mark.parametrize(("ground", "spot"), [(40, 200), (215, 50)])
def test_marks_show_scale_orientation_and_motion(backend, ground, spot):
    arguments = write_y4m(moving_spot(3, ground, spot)), "--backend", backend, "--max-features", 1
    pixels, _ = screenshot(*arguments)
    point = tracks(*arguments)[-1]
    (before, _), (x, y) = spot_position(1), spot_position(2)

    radius = ring_around(pixels, MATCHED, x, y)
    assert radius == pytest.approx(np.sqrt(2) * point["scale"], abs=1.5)
    tick = 0.6 * radius * np.exp(1j * point["angle"])
    assert abs(tick.imag) > 5
    assert inked(pixels, MATCHED)[round(y + tick.imag), round(x + tick.real)]
    assert not inked(pixels, MATCHED)[round(y - tick.imag), round(x - tick.real)]

    rows, columns = np.nonzero(inked(pixels, MOTION))
    assert np.abs(rows - y).max() <= 1
    assert (columns.min(), columns.max()) == pytest.approx((before, x), abs=1)


def test_looping_ends_every_track():
    pixels, _ = screenshot(write_y4m(moving_spot(2)), "--loop", "--frames", 3, "--max-features", 1)
    assert ring_around(pixels, FRESH, *spot_position(0))
    assert not inked(pixels, MOTION).any()


def test_a_change_of_size_is_letterboxed(backend):
    with open("clip.ppm", "wb") as file:
        for width, height in [(WIDTH, HEIGHT), (420, 720)]:
            file.write(f"P6\n{width} {height}\n255\n".encode() + bars(width, height).astype(np.uint8).tobytes())
    pixels, _ = screenshot("clip.ppm", "--backend", backend, *NO_FEATURES)
    assert shows_bars(pixels[:, 215:425])
    assert not pixels[:, 425:].any()


def test_the_readout_is_light_text_on_a_dark_panel():
    pixels, _ = screenshot(write_y4m([np.full((HEIGHT, WIDTH, 3), 128)]))
    panel = pixels[20:130, 20:160].mean(axis=2)
    assert np.median(panel) < 50
    text_rows = (panel > 80).any(axis=1).astype(int)
    assert np.count_nonzero(np.diff(text_rows) == 1) == 6


@pytest.mark.parametrize("backend", ["cuda"], indirect=True)
def test_interop_shows_what_upload_shows(backend):
    def demo(name, *arguments):
        pixels, messages = screenshot("demo", "--frames", 12, "--backend", name, *arguments)
        assert ("by CUDA-GL interop" if name == "cuda" else "by upload") in messages
        return pixels[BELOW_READOUT]

    bare = demo("cpu", *NO_FEATURES)
    assert np.array_equal(demo(backend, *NO_FEATURES), bare)
    marks, reference = (np.abs(demo(name) - bare).max(axis=2) > 20 for name in (backend, "cpu"))
    assert marks.mean() > 0.05
    assert (marks & reference).sum() > 0.8 * (marks | reference).sum()


def test_the_demo_is_rich_but_not_buried():
    bare, _ = screenshot("demo", "--frames", 2, *NO_FEATURES)
    marked, messages = screenshot("demo", "--frames", 2)
    assert "4000 features" in messages
    assert 0.02 < np.mean(np.abs(marked - bare).max(axis=2) > 60) < 0.15


def test_offscreen_draws_when_asked_to(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "offscreen")
    messages = run("play", write_y4m([bars()]), "--backend", "cpu").stderr
    assert "1 shown and 0 dropped" in messages
    assert "by upload" in messages
