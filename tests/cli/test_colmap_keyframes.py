"""siftcu colmap: which frames of a video it takes, and their pictures."""

import numpy as np
import pytest
from boards import HEIGHT, QUICK, WIDTH, keyframes, keypoints, names, render, walk, write_video
from harness import ffmpeg, piped, run, texture
from scenes import write_frames

EXACT = ("-sws_flags", "accurate_rnd+full_chroma_int")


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
