"""--mask and --target as inputs. The tests that take a back end need no ffmpeg command."""

import json
import struct
from pathlib import Path

import numpy as np
import pytest
from harness import features, ffmpeg, key_text, read_csv, refusal, run, texture, tracks, write_png, write_pnm
from scenes import HEIGHT, WIDTH, blank, column, pan, tracks_and_motion, write_frames
from stills import write_tiff

ROWS, COLUMNS = np.indices((HEIGHT, WIDTH))
KEPT = np.hypot(COLUMNS - 90, ROWS - 70) < 60
WHITE = KEPT.astype(np.uint8) * np.uint8(255)
LABELS = (KEPT * np.where(COLUMNS % 7, 1 + (ROWS + COLUMNS) % 3, 200)).astype(np.uint8)


def pixels_under(mask, x, y):
    return mask[np.round(y).astype(int), np.round(x).astype(int)]


def write_masks(masks, folder="masks"):
    """Named so that only natural order is right."""
    Path(folder).mkdir()
    for i, mask in enumerate(masks):
        write_png(f"{folder}/mask{i + 1}.png", mask.astype(np.uint8))
    return folder


def check_half_mask(clip, kept, backend):
    mask = write_png("mask.png", kept.astype(np.uint8) * np.uint8(255))
    points, motion, _ = tracks_and_motion(clip, "--mask", mask, "--max-features", 60, "--backend", backend)
    assert pixels_under(kept, points["x"], points["y"]).all()
    assert set(np.bincount(points["frame"].astype(int))) == {60}
    assert set(column(motion[1:], "status")) == {"ok"}
    assert 60 < len(set(points["track"])) < 180, "tracks last until the pan takes them into the mask"


def test_mask_does_not_leak_and_leaves_the_budget_whole(backend):
    check_half_mask(write_frames(pan(12)), COLUMNS >= WIDTH // 2, backend)


def write_rotated_clip(frames):
    """H.264, which the program records with no points on it, tagged to be turned a quarter anticlockwise."""
    run("track", write_frames(frames), "--video", "clip.mp4", "--contrast", 1)
    data = bytearray(Path("clip.mp4").read_bytes())
    struct.pack_into(">5i", data, data.rindex(b"tkhd") + 44, 0, -1 << 16, 0, 1 << 16, 0)
    Path("clip.mp4").write_bytes(data)
    return "clip.mp4"


def test_mask_fits_the_upright_picture_of_a_rotated_clip(backend):
    clip = write_rotated_clip(pan(12))
    check_half_mask(clip, np.rot90(COLUMNS >= WIDTH // 2), backend)
    assert "240x160, but frame 0 is 160x240" in refusal("track", clip, "--mask", write_png("m.png", WHITE), "--quiet")


def test_a_track_ends_where_it_enters_the_mask(backend):
    kept = abs(COLUMNS - 120) > 6
    points = tracks(write_frames(pan(16)), "--mask", write_png("bar.png", kept.astype(np.uint8)), "--backend", backend)
    left, right = set(points["track"][points["x"] < 120]), set(points["track"][points["x"] > 120])
    assert min(len(left), len(right)) > 50
    assert not left & right


@pytest.mark.parametrize(
    ("options", "frames"), [([], range(12)), (["--loop", "--frames", 15], range(12)), (["--start", 0.2], range(5, 12))]
)
def test_each_frame_takes_its_own_mask(backend, options, frames):
    masks = [abs(COLUMNS - 15 * i - 45) > 25 for i in range(12)]
    points = tracks(write_frames(pan(12)), "--mask", write_masks(masks), "--backend", backend, *options)
    assert set(points["frame"]) == set(frames)
    for frame in frames:
        own = points[points["frame"] == frame]
        assert pixels_under(masks[frame], own["x"], own["y"]).all()
        assert not pixels_under(masks[frame - 1], own["x"], own["y"]).all()


def test_extract_takes_the_mask_of_the_frame_at_the_start():
    found = features(write_frames(pan(2)), "--mask", write_masks([~KEPT, KEPT]), "--start", 0.04)
    assert len(found) > 30
    assert pixels_under(KEPT, found[:, 1], found[:, 0]).all()


def test_a_video_of_masks_serves_as_a_folder_does():
    clip, masks = write_frames(pan(3)), [np.roll(WHITE, 30 * i, axis=1) for i in range(3)]
    video = ffmpeg("-i", write_frames(masks, "masks.y4m"), "-pix_fmt", "yuv420p", "masks.mp4")
    assert np.array_equal(tracks(clip, "--mask", video), tracks(clip, "--mask", write_masks(masks)))


def test_a_black_mask_loses_its_frame(backend):
    folder = write_masks([blank(1), blank(1), blank(0), blank(1)])
    points, motion, _ = tracks_and_motion(write_frames(pan(4)), "--mask", folder, "--backend", backend)
    assert set(points["frame"]) == {0, 1, 3}
    assert column(motion, "status")[:3] == ["first", "ok", "lost"]


def test_extract_and_match_take_masks(backend):
    first, second = (write_pnm(f"{i}.pgm", frame) for i, frame in enumerate(pan(2)))
    found = features(first, "--mask", write_png("mask.png", WHITE), "--max-features", 50, "--backend", backend)
    assert len(found) == 50
    assert pixels_under(KEPT, found[:, 1], found[:, 0]).all()
    for mask, kept in [("mask.png", [KEPT, KEPT]), (write_masks([KEPT, ROWS < 70]), [KEPT, ROWS < 70])]:
        rows = read_csv(run("match", first, second, "--mask", mask, "-o", "-", "--backend", backend).stdout)
        assert len(rows) > 20
        assert pixels_under(kept[0], rows["x1"], rows["y1"]).all()
        assert pixels_under(kept[1], rows["x2"], rows["y2"]).all()


def converted(name, *options):
    return ffmpeg("-i", write_png("source.png", WHITE), *options, name)


def labels_as(name, *options):
    return ffmpeg("-i", write_png("source.png", LABELS), *options, name)


def labels_in_luma():
    Path("m.y4m").write_bytes(b"YUV4MPEG2 W240 H160 F25:1 C444\nFRAME\n" + LABELS.tobytes() + blank(128).tobytes() * 2)
    return "m.y4m"


def with_alpha(colour, alpha):
    return write_png("m.png", np.dstack([colour, colour, colour, alpha]))


KINDS = {
    "ones": lambda: write_png("m.png", KEPT.astype(np.uint8)),
    "labels": lambda: write_png("m.png", (KEPT * np.choose(COLUMNS // 60, [1, 2, 255, 0])).astype(np.uint8)),
    "blue": lambda: write_png("m.png", np.dstack([blank(0), blank(0), WHITE // 255])),
    "deep": lambda: write_png("m.png", KEPT.astype(np.uint16) * np.uint16(65535)),
    "deep ones": lambda: write_png("m.png", KEPT.astype(np.uint16)),
    "palette": lambda: write_png("m.png", (~KEPT).astype(np.uint8), np.array([128, 0, 0, 0, 0, 0], np.uint8)),
    "opaque": lambda: with_alpha(WHITE, blank(255)),
    "alpha unused": lambda: with_alpha(WHITE, blank(0)),
    "white on clear": lambda: with_alpha(blank(255), WHITE),
    "black on clear": lambda: with_alpha(blank(0), ~WHITE),
    "grey and alpha": lambda: write_png("m.png", np.dstack([blank(255), WHITE])),
    "one bit": lambda: converted("m.png", "-pix_fmt", "monob"),
    "pbm": lambda: converted("m.pbm"),
    "bmp": lambda: converted("m.bmp", "-pix_fmt", "bgra"),
    "gif": lambda: converted("m.gif"),
    "fine jpeg": lambda: converted("m.jpg", "-q:v", 2),
    "coarse jpeg": lambda: converted("m.jpg", "-q:v", 8),
    "lossy webp": lambda: converted("m.webp", "-quality", 90),
    "thin labels": lambda: write_png("m.png", LABELS),
    "deep colours": lambda: write_png("m.png", np.dstack([blank(0), blank(0), LABELS]).astype(np.uint16)),
    "pgm": lambda: write_pnm("m.pgm", LABELS),
    "tiff": lambda: write_tiff("m.tif", LABELS),
    "floats": lambda: write_tiff("m.tif", LABELS.astype("<f4") ** 8 * np.float32(1e-9)),
    "signed": lambda: write_tiff("m.tif", -LABELS.astype("<i4")),
    "lossless webp": lambda: labels_as("m.webp", "-lossless", 1, "-pix_fmt", "bgra"),
    "jpeg 2000": lambda: labels_as("m.jp2", "-c:v", "jpeg2000", "-pred", "dwt53"),
    "y4m": labels_in_luma,
    "ffv1": lambda: labels_as("m.mkv", "-c:v", "ffv1", "-pix_fmt", "yuv420p"),
    "lossless h264": lambda: labels_as("m.mp4", "-qp", 0, "-pix_fmt", "yuv420p"),
    "lossless vp9": lambda: labels_as("m.webm", "-lossless", 1, "-pix_fmt", "yuv420p"),
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_way_to_save_a_mask_means_the_same(kind):
    image = write_pnm("image.pgm", texture(WIDTH, HEIGHT))
    assert key_text(image, "--mask", KINDS[kind]()) == key_text(image, "--mask", write_png("plain.png", WHITE))


def test_a_lossy_mask_keeps_its_dim_areas():
    mask = ffmpeg("-i", write_png("a.png", np.where(COLUMNS < 90, WHITE // 4, WHITE)), "-q:v", 5, "m.jpg")
    found = features(write_pnm("image.pgm", texture(WIDTH, HEIGHT)), "--mask", mask)
    assert pixels_under(KEPT, found[:, 1], found[:, 0]).all()
    assert 0.4 < np.mean(found[:, 1] < 90) < 0.6


def write_numbered(folder, numbers, pictures):
    Path(folder).mkdir()
    for number, picture in zip(numbers, pictures, strict=False):
        write_png(f"{folder}/cam1_{number}.png", picture)
    return folder


@pytest.mark.parametrize("name", ["masks", "masks/cam1_%d.png", "masks/*.png"])
@pytest.mark.parametrize("numbers", [(0, 1, 3, 4), (0, 10, 30, 40), (8, 9, 11)])
def test_a_gap_in_the_masks_fails_the_run(name, numbers):
    write_numbered("masks", numbers, [WHITE] * 4)
    told = f"between cam1_{numbers[1]}.png and cam1_{numbers[2]}.png"
    assert told in refusal("track", write_frames(pan(3)), "--mask", name, "--quiet")


@pytest.mark.parametrize(
    ("frames", "masks"), [((0, 1, 2), (5, 10, 15)), ((0, 1, 2), (0, 33, 67)), ((3, 4, 40), (3, 4, 40))]
)
def test_masks_may_be_numbered_in_steps_or_like_the_frames(frames, masks):
    folder = write_numbered("masks", masks, [WHITE, blank(0), WHITE])
    assert set(tracks(write_numbered("frames", frames, pan(3)), "--mask", folder)["frame"]) == {0, 2}


def test_a_frame_that_is_missing_does_not_shift_the_masks():
    masks, frames = write_numbered("masks", range(4), [WHITE] * 4), write_numbered("frames", (0, 1, 3), pan(3))
    assert "between cam1_1.png and cam1_3.png" in refusal("track", frames, "--mask", masks, "--quiet")


@pytest.mark.parametrize("option", ["--mask", "--target"])
def test_images_of_a_wildcard_after_an_option_are_not_taken_for_frames(option):
    masks = sorted(Path(write_numbered("masks", range(3), [WHITE] * 3)).iterdir())
    frames = sorted(Path(write_numbered("frames", range(3), pan(3))).iterdir())
    for words in ([*frames, option, *masks], [option, *masks, *frames]):
        assert "quote its wildcard" in refusal("track", *words, status=2)
    assert "3 frames" in run("track", "--mask", masks[0], *frames).stderr


def test_bench_and_play_take_a_mask_and_a_target():
    frames = pan(3)
    clip, target = write_frames(frames), write_pnm("target.pgm", frames[0][20:120, 40:140])
    options = ["--mask", write_png("mask.png", WHITE), "--target", target]
    figures = json.loads(run("bench", clip, "--json", *options).stdout)
    assert 0 < figures["features"] < 0.5 * len(features(clip))
    assert "found in 3 of 3 frames" in run("play", clip, *options, env={"SDL_VIDEODRIVER": "none"}).stderr


@pytest.mark.parametrize(
    ("option", "make", "told"),
    [
        ("--mask", lambda: write_png("m.png", WHITE[1:]), "m.png: the mask is 240x159, but frame 0 is 240x160"),
        ("--mask", lambda: write_masks([KEPT, KEPT, KEPT.T]), "the mask is 160x240, but frame 2 is 240x160"),
        ("--mask", lambda: write_masks([KEPT, KEPT]), "masks: too few masks: there is none for frame 2"),
        ("--mask", lambda: write_masks([KEPT]), "none for frame 1"),
        ("--mask", lambda: write_masks([]), "masks: "),
        ("--mask", lambda: "missing.png", "missing.png: No such file"),
        ("--target", lambda: "missing.png", "missing.png: No such file"),
        ("--target", lambda: write_png("flat.png", blank(99)), "flat.png: "),
    ],
)
def test_bad_masks_and_targets_are_named(option, make, told):
    assert told in refusal("track", write_frames(pan(3)), option, make(), "--tracks", "out.csv", "--quiet")
    assert not Path("out.csv").exists()


def test_a_damaged_mask_does_not_shift_the_others():
    folder = write_masks([KEPT] * 4)
    Path(folder, "mask2.png").write_bytes(Path(folder, "mask2.png").read_bytes()[:60])
    assert "damaged: mask2.png" in refusal("track", write_frames(pan(3)), "--mask", folder, "--quiet")


def test_an_output_never_overwrites_an_image_in_an_input_folder():
    clip = write_frames(pan(1))
    Path("images").mkdir()
    Path("link.csv").symlink_to(write_png("images/1.png", blank(255)))
    for inputs in (["images"], [clip, "--mask", "images"]):
        assert "overwrite an input" in refusal("track", *inputs, "--tracks", "link.csv", "--quiet")
        run("track", *inputs, "--tracks", "images/tracks.csv")
