"""Files that are missing, not video, or damaged."""

import os
from pathlib import Path

import numpy as np
import pytest
from harness import ffmpeg, frame_count, read_csv, refusal, run, tracks, write_clip, write_png

TEXT = "These are words, not pictures.\n" * 200
QUICK = ["--upscale", "off", "--max-features", 10]


@pytest.mark.parametrize("command", ["track", "bench", "extract -o -", "match demo"])
@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("missing.mp4", None, "No such file"),
        ("empty.mp4", "", "empty"),
        ("notes.txt", TEXT, "not a video"),
        ("notes.mp4", TEXT, "not a video"),
        ("notes.png", TEXT, "not a video"),
    ],
    ids=["missing", "empty", "txt", "mp4", "png"],
)
def test_one_line_names_the_file_and_the_cause(command, name, content, cause):
    if content is not None:
        Path(name).write_text(content)
    prefix, _, told = refusal(*command.split(), name).partition(f"{name}: ")
    assert prefix == "siftcu: "
    assert cause in told


def test_name_cannot_break_the_line():
    assert "two?lines" in refusal("track", "two\nlines")


def test_folder_without_images():
    os.mkdir("frames")
    assert "no images" in refusal("track", "frames")


def test_sound_alone():
    assert "no video" in refusal("track", ffmpeg("-f", "lavfi", "-i", "sine=d=0.2", "sound.mp4"))


def test_picture_past_the_limit():
    assert "megapixels" in refusal("track", write_png("huge.png", np.zeros((1, 1), np.uint8), None, (15000, 15000)))


@pytest.mark.parametrize(
    ("name", "playlist"),
    [
        ("list.mp4", "ffconcat version 1.0\nfile other.ts\n"),
        ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nother.ts\n#EXT-X-ENDLIST\n"),
    ],
    ids=["concat", "hls"],
)
def test_playlist_opens_no_other_file(name, playlist):
    assert frame_count(tracks(ffmpeg("-i", write_clip(), "other.ts"))) == 5
    Path(name).write_text(playlist)
    assert name in refusal("track", name)


def encoded(name, *options):
    return Path(ffmpeg("-i", write_clip(frames=40), "-g", 10, *options, name))


@pytest.mark.parametrize("name", ["clip.mp4", "clip.mkv", "clip.avi"])
def test_file_cut_in_half_keeps_its_results(name):
    clip = encoded(name, "-movflags", "faststart")
    clip.write_bytes(clip.read_bytes()[: clip.stat().st_size * 6 // 10])
    said = run("track", clip, "--tracks", "out.csv", status=3).stderr
    kept = frame_count(read_csv(Path("out.csv").read_text()))
    assert 5 < kept < 40
    assert f"damaged: {40 - kept} frames lost" in said


@pytest.mark.parametrize("name", ["clip.mp4", "clip.ts"])
def test_bad_bytes_are_passed_over(name):
    clip = encoded(name)
    data = bytearray(clip.read_bytes())
    middle = len(data) // 2
    data[middle : middle + 1500] = bytes(1500)
    clip.write_bytes(data)
    assert tracks(clip, status=3)["time"].max() == pytest.approx(39 / 25)


def test_transport_packet_lost():
    clip = encoded("clip.ts", "-c:v", "libx265", "-g", 100, "-x265-params", "log-level=none:scenecut=0")
    data = clip.read_bytes()
    middle = len(data) // 188 * 3 // 4 * 188
    clip.write_bytes(data[:middle] + data[middle + 6 * 188 :])
    assert len(np.unique(tracks(clip, status=3)["frame"])) > 20


def test_mp4_without_its_index():
    clip = encoded("clip.mp4")
    clip.write_bytes(clip.read_bytes()[:5000])
    assert "damaged" in refusal("track", clip)


def test_jpeg_cut_short(photo):
    still = Path(ffmpeg("-i", photo, "still.jpg"))
    still.write_bytes(still.read_bytes()[: still.stat().st_size // 2])
    assert "damaged" in run("extract", still, "-o", "out.key", status=3).stderr


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("cut.y4m", "wrapped_avframe"),
        ("cut.gif", "gif"),
        ("cut.ts", "libx265"),
        ("cut.m2ts", "libx264"),
        ("cut.webm", "libvpx"),
        ("cut.flv", "libx264"),
    ],
)
def test_missing_end_is_noticed(name, codec):
    clip = encoded(name, "-c:v", codec, "-x265-params", "log-level=none")
    assert frame_count(tracks(clip, *QUICK)) == 40
    clip.write_bytes(clip.read_bytes()[: clip.stat().st_size * 7 // 10 | 1])
    assert "damaged" in run("track", clip, *QUICK, status=3).stderr
