"""Damage is counted, never crashes or hangs the program, and never costs footage in silence."""

import os
import random
import re
import subprocess
from pathlib import Path

import pytest
from harness import PROGRAM, ffmpeg, run, write_clip

FRAMES = 60
QUICK = ["--upscale", "off", "--max-features", "5", "--threads", "1"]
SEEDS = range(*map(int, os.environ.get("SIFTCU_DAMAGE_SEEDS", "36").split("-")))  # COUNT, or FIRST-END

X264 = "-c:v libx264 -preset veryfast -g 12"
X265 = "-c:v libx265 -preset ultrafast -g 12 -x265-params log-level=none"
FOR_NVDEC = {
    "h264.mp4": f"{X264} -movflags faststart",
    "h264.mkv": X264,
    "h264.ts": X264,
    "hevc.ts": X265,
    "hevc.mp4": f"{X265} -movflags faststart",
}
CLIPS = FOR_NVDEC | {
    "fragments.mp4": f"{X264} -movflags frag_keyframe+empty_moov",
    "raw.h264": X264,
    "h264.flv": X264,
    "wmv2.wmv": "-c:v wmv2 -q:v 2",
    "camera.mjpg": "-c:v mjpeg -f mpjpeg",
    "mjpeg.avi": "-c:v mjpeg",
    "mpeg2.mpg": "-c:v mpeg2video -bf 2",
    "mpeg2.mxf": "-c:v mpeg2video",
    "vp9.webm": "-c:v libvpx-vp9 -g 12 -deadline realtime -cpu-used 8",
    "theora.ogv": "-c:v libtheora",
    "png.apng": "-pix_fmt gray -compression_level 1",
}


@pytest.fixture(scope="module")
def clip_bytes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sound")
    raw = write_clip(folder / "raw.y4m", FRAMES, 160, 144)

    def read(name):
        if not (folder / name).exists():
            ffmpeg("-i", raw, *CLIPS[name].split(), folder / name)
        return (folder / name).read_bytes()

    return read


def track(name, data, through_pipe, *options):
    """The status and the messages."""
    Path(name).write_bytes(data)
    command = [PROGRAM, "track", "-" if through_pipe else name, *QUICK, *options]
    result = subprocess.run(command, input=data if through_pipe else b"", capture_output=True, timeout=120)
    return result.returncode, result.stderr.decode()


def kept_and_lost(messages):
    return [int(re.search(rf"(\d+) frames? {word}", messages)[1]) for word in ("in", "lost")]


def flip(data, chance):
    data = bytearray(data)
    reach = chance.choice([1024, len(data)])  # headers get their share
    for _ in range(chance.choice([1, 5, 50])):
        data[chance.randrange(reach)] ^= chance.randrange(1, 256)
    return bytes(data)


def zero(data, chance):
    start, length = chance.randrange(len(data)), chance.choice([8, 200, 4000])
    return data[:start] + bytes(length) + data[start + length :]


def cut(data, chance):
    return data[: chance.randrange(len(data))]


def splice(data, chance):
    unit = chance.choice([1, 188])
    end, start = (chance.randrange(0, len(data), unit) for _ in range(2))
    return data[:end] + data[start:]


def survive(seed, names, clip_bytes, *options):
    chance = random.Random(seed)
    name = list(names)[seed % len(names)]
    data = chance.choice([flip, zero, cut, splice])(clip_bytes(name), chance)
    start, decoders = chance.choice([[], ["--start", "1.3"]]), chance.choice([[], ["--decoders", "3"]])
    status, messages = track(name, data, chance.random() < 0.5, *options, *start, *decoders)
    assert status in (0, 1, 3), messages
    assert messages
    assert all(line.startswith("siftcu: ") for line in messages.splitlines()), messages


@pytest.mark.parametrize("seed", SEEDS)
def test_seeded_corruption(seed, clip_bytes):
    survive(seed, CLIPS, clip_bytes, "--backend", "cpu")


@pytest.mark.usefixtures("cuda")
@pytest.mark.parametrize("seed", SEEDS[::4])
def test_seeded_corruption_on_nvdec(seed, clip_bytes):
    survive(seed // 4, FOR_NVDEC, clip_bytes, "--decoder", "nvdec")


def test_half_a_file_bad_bytes_and_an_empty_file(clip_bytes, decoding):
    data = clip_bytes("h264.mp4")
    middle = len(data) // 2
    for damaged in (data[:middle], data[:middle] + random.Random(0).randbytes(2000) + data[middle + 2000 :]):
        status, messages = track("clip.mp4", damaged, False, *decoding)
        assert (status, sum(kept_and_lost(messages))) == (3, FRAMES)
    assert track("clip.mp4", b"", False, *decoding) == (1, "siftcu: clip.mp4: the file is empty\n")


@pytest.mark.parametrize(("name", "decoder"), [("h264.mp4", "software"), ("h264.mp4", "nvdec"), ("hevc.mp4", "nvdec")])
def test_wrong_bytes_within_pictures_are_reported(name, decoder, clip_bytes, request):
    if decoder == "nvdec":
        request.getfixturevalue("cuda")
        if b"libavcodec.so.59" not in Path(PROGRAM).read_bytes():
            pytest.skip("NVDEC can be asked only through FFmpeg 5.1")
    decoding = ["--decoder", decoder]
    data = bytearray(clip_bytes(name))
    assert track(name, data, False, *decoding)[0] == 0
    start = data.index(b"mdat") + 4
    while start < len(data):
        length = int.from_bytes(data[start : start + 4], "big")
        if length > 100 and data[start + 4] in (0x41, 0x65, 0x02, 0x2A):  # a slice, whose header is spared
            data[start + length // 2] ^= 0x55
        start += 4 + length
    status, messages = track(name, data, False, *decoding)
    assert status == 3
    assert f"{FRAMES} frames in" in messages


def test_hevc_picture_that_is_cut_short_is_reported():
    grain = ["-f", "lavfi", "-i", "testsrc2=s=640x360:d=0.04,noise=alls=20"]
    data = Path(ffmpeg(*grain, *X265.split(), "whole.hevc")).read_bytes()
    assert track("clip.hevc", data, False)[0] == 0
    assert track("clip.hevc", data[: len(data) // 2], False)[0] == 3


def test_packet_missing_from_a_wmv(clip_bytes):
    data, size = clip_bytes("wmv2.wmv"), 3200
    middle = data.index(b"\x82\0\0", 500) + 12 * size
    assert track("clip.wmv", data[:middle] + bytes(size) + data[middle + size :], False)[0] == 3


@pytest.mark.parametrize("through_pipe", [False, True])
def test_zeros_in_an_flv_are_damage_only_before_its_end(through_pipe, clip_bytes):
    data = clip_bytes("h264.flv")
    assert track("clip.flv", data + bytes(4096), through_pipe)[0] == 0
    tag = 13
    while tag < len(data) // 2:
        tag += int.from_bytes(data[tag + 1 : tag + 4], "big") + 15
    assert track("clip.flv", data[:tag] + bytes(100) + data[tag:], through_pipe)[0] == 3
    assert track("clip.flv", data[: tag + 20] + bytes(len(data)), through_pipe)[0] == 3


def test_mxf_with_sound_is_whole_through_a_pipe():
    clip = ffmpeg("-i", write_clip(), "-f", "lavfi", "-i", "sine=d=0.2:r=48000", "whole.mxf")
    assert track("clip.mxf", Path(clip).read_bytes(), True)[0] == 0


@pytest.mark.parametrize("name", ["hevc.ts", "theora.ogv", "png.apng", "mpeg2.mxf", "h264.flv", "camera.mjpg"])
def test_missing_end_is_noticed_through_a_pipe(name, clip_bytes):
    data = clip_bytes(name)
    assert track(name, data, True)[0] == 0
    status, messages = track(name, data[: len(data) * 7 // 10 | 1], True)
    assert status == 3
    assert "at least" in messages or sum(kept_and_lost(messages)) == pytest.approx(FRAMES, abs=3)


@pytest.mark.parametrize("through_pipe", [False, True])
def test_whole_frames_missing_from_an_avi(through_pipe, clip_bytes):
    data = clip_bytes("mjpeg.avi")
    chunks = [match.start() for match in re.finditer(rb"00dc....\xff\xd8", data, re.DOTALL)]
    wiped = data[: chunks[20]] + bytes(chunks[27] - chunks[20]) + data[chunks[27] :]
    status, messages = track("clip.avi", wiped, through_pipe)
    assert (status, kept_and_lost(messages)) == (3, [FRAMES - 7, 7])


def test_loss_that_cannot_be_counted_is_a_lower_bound(clip_bytes):
    data = clip_bytes("raw.h264")
    middle = len(data) // 2
    assert "at least" in track("raw.h264", data[:middle] + bytes(3000) + data[middle + 3000 :], False)[1]


@pytest.mark.parametrize("order", ["ab", "ba", "aba"])
def test_recording_on_another_pid_is_counted_as_unread(order, clip_bytes):
    moved = ffmpeg("-i", write_clip(frames=120, width=64, height=48), *X264.split(), "-streamid", "0:300", "b.ts")
    parts = {"a": clip_bytes("h264.ts"), "b": Path(moved).read_bytes()}
    status, messages = track("joined.ts", b"".join(parts[part] for part in order), False)
    assert status == 3
    assert "another recording" in messages
    assert sum(kept_and_lost(messages)) == FRAMES * order.count("a") + 120


@pytest.mark.parametrize("name", ["h264.mp4", "h264.mkv", "h264.flv", "h264.ts", "png.apng"])
@pytest.mark.parametrize("through_pipe", [False, True])
def test_joined_files_are_read_or_named(name, through_pipe, clip_bytes):
    status, messages = track(name, clip_bytes(name) * 3, through_pipe)
    cause = "damaged" if through_pipe and name == "h264.flv" else "another recording"
    assert (f"{3 * FRAMES} frames in" if status == 0 else cause) in messages


def test_longer_track_beside_the_chosen_one_is_no_loss():
    clip = write_clip(frames=10, width=64, height=48)
    both = ffmpeg("-i", clip, "-t", 0.2, "-i", clip, "-map", 0, "-map", 1, "-s:v:0", "32x24", "two.avi")
    assert "5 frames" in run("track", both, *QUICK).stderr


@pytest.mark.parametrize("frames", [2, 150])
def test_programme_beside_the_chosen_one_is_no_loss(frames):
    clip = write_clip(frames=frames, width=64, height=48)
    codecs = ["-c:v:0", "libx264", "-c:v:1", "mpeg2video"]
    assert (
        f"{frames} frames" in run("track", ffmpeg("-i", clip, "-map", 0, "-map", 0, *codecs, "two.ts"), *QUICK).stderr
    )
