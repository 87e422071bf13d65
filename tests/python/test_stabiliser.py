"""Stabilising from Python, on crops of one picture whose shake is known."""

import numpy as np
import pytest
import siftcu

WIDTH, HEIGHT = 200, 160
OFFSETS = np.random.default_rng(1).integers(17, 24, (24, 2))


@pytest.fixture(scope="module")
def shaky(scene):
    return [scene[y:, x:][:HEIGHT, :WIDTH] for x, y in OFFSETS]


def shifted(x, y):
    """A frame whose warp shows the picture from (x, y) on."""
    grid = np.meshgrid(np.linspace(0, WIDTH - 1, 21) + x, np.linspace(0, HEIGHT - 1, 21) + y)
    return siftcu.SteadyFrame(np.dstack(grid), 0, 0.0, (WIDTH, HEIGHT), 1.0, True, False)


def test_a_locked_video_shows_one_picture(context, shaky):
    def reuse_one_buffer():
        buffer = np.empty((HEIGHT, WIDTH, 3), np.uint8)
        for image in shaky:
            buffer[:] = image[..., None]
            yield buffer

    steady = np.array(list(siftcu.stabilise(reuse_one_buffer(), 30, context, lock=True)), float)
    assert steady.shape == (len(shaky), HEIGHT, WIDTH, 3)
    assert steady.std(axis=0).mean() < 0.05 * np.std(shaky, axis=0).mean()


def test_warps_come_after_the_look_ahead_and_follow_the_shake(context, shaky):
    stabiliser = siftcu.Stabiliser(context, look_ahead=0.5, keep=0.7)
    given = [stabiliser.add(image, number / 30) for number, image in enumerate(shaky)]
    assert list(map(len, given)) == [0] * 15 + [1] * 9
    frames = [frame for some in [*given, stabiliser.flush()] for frame in some]
    assert [(frame.frame, frame.time, frame.starts_shot) for frame in frames] == [
        (i, i / 30, i == 0) for i in range(24)
    ]
    assert all(frame.size == (WIDTH, HEIGHT) and 0.7 <= frame.kept < 0.73 for frame in frames)
    middles = np.array([frame.mesh[10, 10] for frame in frames]) + OFFSETS
    assert np.abs(np.diff(middles, 2, axis=0)).max() < 0.2


def test_tracked_frames_give_the_same_warps_as_images(context, shaky):
    tracker = siftcu.Tracker(context, max_features=300, contrast=0.0005)
    first, second = siftcu.Stabiliser(context, max_features=300), siftcu.Stabiliser(context)
    for number, image in enumerate(shaky[:6]):
        first.add(image, number / 30)
        second.add_tracked(tracker.track(image), (WIDTH, HEIGHT), number / 30)
    meshes = [[frame.mesh for frame in stabiliser.flush()] for stabiliser in (first, second)]
    assert len(meshes[0]) == 6 and np.array_equal(*meshes)


@pytest.mark.parametrize(("kind", "channels"), [(np.uint8, ()), (np.uint8, (4,)), (np.uint16, (3,))])
def test_a_shift_by_whole_pixels_copies_them(context, kind, channels):
    image = np.random.default_rng(2).integers(0, 256, (HEIGHT, WIDTH, *channels), kind)[::-1]
    warped = siftcu.Warper(context).warp(image, shifted(4, 2))
    assert warped.dtype == kind and np.array_equal(warped[:-2, :-4], image[2:, 4:])


def test_a_smaller_plane_covers_the_same_picture(context, scene):
    half, out = scene[: HEIGHT // 2, : WIDTH // 2], np.zeros((HEIGHT // 2, WIDTH // 2), np.uint8)
    assert siftcu.Warper(context).warp(half, shifted(4, 2), out) is out
    assert np.array_equal(out[:-1, :-2], half[1:, 2:])


def test_a_tensor_is_warped_where_it_is(gpu, shaky):
    torch = pytest.importorskip("torch")
    warper, tensor = siftcu.Warper(gpu), torch.tensor(shaky[0], device="cuda")
    out = warper.warp(tensor, shifted(1.5, 2.25), torch.empty_like(tensor))
    assert np.array_equal(out.cpu().numpy(), warper.warp(shaky[0], shifted(1.5, 2.25)))
    with pytest.raises(TypeError, match="give an `out`"):
        warper.warp(tensor, shifted(0, 0))


def test_mistakes_are_named(context, shaky):
    warp, image, still = siftcu.Warper(context).warp, shaky[0], shifted(0, 0)
    coarse = shifted(0, 0)
    coarse.mesh = coarse.mesh[::2, ::2]
    for error, words, call in [
        (ValueError, "keep must be", lambda: siftcu.Stabiliser(context, keep=1.5)),
        (TypeError, "smothing", lambda: siftcu.Stabiliser(context, smothing=1)),
        (ValueError, "fps must be", lambda: siftcu.stabilise(shaky, 0, context)),
        (ValueError, "time cannot be", lambda: siftcu.Stabiliser(context).add(image, np.nan)),
        (TypeError, "uint8 or uint16", lambda: warp(image / 255, still)),
        (ValueError, "shape and type", lambda: warp(image, still, np.zeros((3, 3), np.uint8))),
        (ValueError, "contiguous", lambda: warp(image, still, np.zeros((WIDTH, HEIGHT), np.uint8).T)),
        (ValueError, "wrong size", lambda: warp(image, coarse)),
        (ValueError, "not finite", lambda: warp(image, shifted(np.inf, 0))),
    ]:
        with pytest.raises(error, match=words):
            call()


def test_a_faint_scene_is_steadied(context, shaky):
    faint = [(128 + (image - image.mean()) * 1.2 / image.std()).round().astype(np.uint8) for image in shaky]
    stabiliser = siftcu.Stabiliser(context, upscale="off")
    for number, image in enumerate(faint):
        stabiliser.add(image, number / 30)
    middles = np.array([frame.mesh[10, 10] for frame in stabiliser.flush()]) + OFFSETS
    assert np.abs(np.diff(middles, 2, axis=0)).max() < 0.5
