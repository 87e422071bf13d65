"""Keys and the mouse, in the real window."""

import os

import numpy as np
import pytest
from harness import tracks
from looks import (
    BARS,
    CYAN,
    FEW_FEATURES,
    NO_FEATURES,
    PAN,
    PINK,
    inked,
    is_dark,
    number_shown,
    numbered,
    outline_of,
    pan_shown,
    panning,
    shows_bars,
    write_y4m,
)

PICTURES = panning(12)


def at_frame(number):
    return lambda pixels: number_shown(pixels) == number


def at_pan(frame):
    return lambda pixels: pan_shown(pixels, PICTURES) == frame


@pytest.fixture
def counter(play):
    """Paused at the start of 100 seconds at 2 fps."""
    player = play("play", numbered(200, fps=2), *NO_FEATURES)
    player.pause()
    player.press("Home")
    player.shows(at_frame(0))
    return player


@pytest.fixture
def pan(play):
    """Paused at the first frame, with every track new."""
    player = play("play", write_y4m(PICTURES, fps=1), *FEW_FEATURES)
    player.pause()
    player.press("Home")
    player.shows(at_pan(0))
    return player


def test_keys_step_and_seek(counter):
    steps = [("period", 1), ("--delay 0 period period period", 4), ("comma", 3), ("comma comma", 1), ("Right", 11)]
    seeks = [("Right Right", 31), ("shift+Left", 29), ("Up", 149), ("Left", 139), ("Down", 19), ("Down", 0)]
    the_end = [("Up Up", 199), ("period period comma", 198)]
    for keys, frame in steps + seeks + the_end:
        counter.press(*keys.split())
        counter.shows(at_frame(frame))


def test_the_seek_bar_seeks_and_shows_the_place(counter):
    left, right, y = 111, 549, 334
    counter.drag((left + 20, y), ((left + right) / 2, y))
    counter.shows(lambda pixels: abs(number_shown(pixels) - 100) <= 1)
    filled = np.nonzero(inked(counter.still_pixels(), CYAN)[y])[0]
    assert (filled[0], filled[-1]) == pytest.approx((left, (left + right) / 2 - 5), abs=4)


def test_speed_shortens_playback(counter):
    counter.press(*["braceright"] * 6, "space")
    counter.finish()  # which waits for far less than the clip's length


def test_loop_can_be_turned_on_at_the_last_frame(counter):
    counter.press("Up", "Up")
    counter.shows(at_frame(199))
    counter.press("L", "space")
    counter.shows(lambda pixels: 0 <= number_shown(pixels) < 100)


def test_help_and_the_readout_come_and_go(bars_player):
    pixels = bars_player.pause()
    bars_player.press("question")
    bars_player.shows(lambda now: is_dark(now[150:250, 250:400]) and inked(now, CYAN)[200:300].any())
    bars_player.press("Escape", "i")
    bars_player.shows(lambda now: shows_bars(now) and np.ptp(now[:190, 5:85], axis=(0, 1)).max() <= 1)
    bars_player.press("i")
    bars_player.shows(lambda now: np.array_equal(now, pixels))


def test_stage_times_are_behind_a_key(bars_player):
    beside_graph = np.s_[100:200, 205:211]
    assert not is_dark(bars_player.pause()[beside_graph])
    bars_player.press("I")
    bars_player.shows(lambda pixels: is_dark(pixels[beside_graph]))


def test_escape_leaves_the_full_screen_before_it_quits(bars_player):
    bars_player.press("f", "Escape", "s", "Escape")
    assert "saved" in bars_player.finish()


def test_the_wheel_zooms_about_the_pointer_and_a_right_drag_pans(bars_player):
    def span(pixels, bar):
        columns = np.nonzero(np.abs(pixels[210] - BARS[bar]).max(axis=1) <= 2)[0]
        return (columns[0], columns[-1]) if len(columns) else (0, 0)

    bars_player.pause()
    bars_player.point(274, 210, "click", "--repeat", 3, "--delay", 10, 4)
    width = 640 / len(BARS) * 1.25**3
    bars_player.shows(lambda pixels: span(pixels, 3) == pytest.approx((274, 274 + width), abs=5))
    bars_player.drag((300, 210), (250, 210), button=3)
    bars_player.shows(lambda pixels: span(pixels, 3) == pytest.approx((224, 224 + width), abs=5))
    bars_player.press("0")
    bars_player.shows(shows_bars)


def test_each_view_has_a_key_and_tab_goes_round(pan):
    pan.press("period", "i")
    pan.shows(lambda pixels: at_pan(1)(pixels) and not is_dark(pixels[20:150, 20:200]))
    trails = pan.still_pixels()
    pan.press("8", "1")  # which starts the tracks afresh, once
    pan.shows(lambda pixels: at_pan(1)(pixels) and not np.array_equal(pixels, trails))
    seen = [pan.still_pixels()]
    for key in "23456789v":
        pan.press(key)
        pan.shows(lambda pixels: not any(np.array_equal(pixels, other) for other in seen))
        seen.append(pan.still_pixels())
    pan.press("Tab")
    pan.shows(lambda pixels: np.array_equal(pixels, seen[0]))


def test_a_pyramid_asked_for_in_a_pause_is_of_the_frame_shown(play):
    player = play("play", numbered(100, fps=2), *NO_FEATURES)
    player.pause()
    player.press("5")
    player.shows(lambda pixels: not pixels[150, 600].any())
    level = player.still_pixels()[230, 320, 0] - 40
    player.press("1")
    player.shows(lambda pixels: pixels[150, 600].any())
    assert level == number_shown(player.still_pixels())


def test_a_pinned_frame_stays_beside_the_current_one(pan):
    def halves_show(left, right):
        def judge(pixels):
            halves = np.split(pixels[90:270].repeat(2, axis=0).repeat(2, axis=1), 2, axis=1)
            return [pan_shown(half, PICTURES) for half in halves] == [left, right] and inked(pixels, CYAN)[:, 320].any()

        return judge

    pan.press("i", "4", "k", *["period"] * 4)
    pan.shows(halves_show(0, 4))
    pan.press("k")
    pan.shows(halves_show(3, 4))


def test_the_budget_changes_at_once_on_the_same_frame(pan):
    def ink(pixels):
        return inked(pixels, PINK)[50:260, 230:].sum()

    before = ink(pan.still_pixels())
    pan.press("plus", "plus")
    pan.shows(lambda pixels: ink(pixels) > 2.5 * before and at_pan(0)(pixels))
    pan.press("minus", "minus")
    pan.shows(lambda pixels: ink(pixels) == before)


def test_hovering_describes_the_nearest_point(pan):
    rows = tracks("clip.y4m", "--frames", 1, *FEW_FEATURES)
    point = rows[np.argmin(np.hypot(rows["x"] - 420, rows["y"] - 180))]
    x, y = round(point["x"]), round(point["y"])
    pan.point(x + 3, y + 3)
    pan.shows(lambda pixels: is_dark(pixels[y - 36 : y - 16, x - 80 : x + 80]) and (pixels[y, x] == 255).all())
    pan.desktop.xdotool("mousemove", 0, 0)
    pan.shows(lambda pixels: not is_dark(pixels[y - 36 : y - 16, x - 80 : x + 80]))


def test_a_dragged_box_is_followed_through_a_change_of_budget(pan):
    def outlined_at(frame):
        box = 300 - PAN * frame, 70, 560 - PAN * frame, 250
        return lambda pixels: outline_of(pixels) == pytest.approx(box, abs=3)

    pan.press("plus", "plus", "plus")
    pan.drag((560, 250), (300, 70))
    pan.press(*["period"] * 4)
    pan.shows(outlined_at(4))
    pan.press("plus", "period")
    pan.shows(outlined_at(5))
    pan.press("t", *["period"] * 4)
    pan.shows(lambda pixels: at_pan(9)(pixels) and not outline_of(pixels))


def test_a_box_with_no_detail_is_refused_and_playback_goes_on(counter):
    counter.drag((300, 70), (560, 250))
    counter.shows(lambda pixels: (pixels[285:305, 250:390] > 200).any())
    counter.press("period")
    counter.shows(at_frame(1))


def test_seeking_works_with_nowhere_to_keep_the_tracks(play):
    player = play("play", numbered(20, fps=2), *NO_FEATURES, environment=os.environ | {"TMPDIR": "missing"})
    player.pause()
    player.press("Home", "period", "period", "comma")
    player.shows(at_frame(1))
    player.press("q")
    assert player.finish().count("TMPDIR") == 1
