"""siftcu colmap: which pairs it verifies, and their matches."""

import numpy as np
import pytest
from boards import (
    HEIGHT,
    QUICK,
    WIDTH,
    keyframes,
    keypoints,
    query,
    render,
    verified_pairs,
    write_photographs,
    write_pictures,
    write_video,
)
from harness import refusal, run, texture, write_png, write_pnm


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
