"""Damage is reported, and never crashes or hangs the program."""

import json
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
DECLARE_THEIR_LENGTH = ["h264.mp4", "hevc.mp4", "h264.mkv", "vp9.webm", "mjpeg.avi"]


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
    """A file that says how long it is gives all its frames, or does not succeed."""
    chance = random.Random(seed)
    name = list(names)[seed % len(names)]
    harm = chance.choice([flip, zero, cut, splice])
    data = harm(clip_bytes(name), chance)
    start, decoders = chance.choice([[], ["--start", "1.3"]]), chance.choice([[], ["--decoders", "3"]])
    status, messages = track(name, data, chance.random() < 0.5, *options, *start, *decoders)
    assert all(line.startswith("siftcu: ") for line in messages.splitlines()), messages
    if status == 1:
        assert re.search(rf"siftcu: (-|{name}): \w", messages), messages
    elif status == 3:
        assert "damaged" in messages
    else:
        assert status == 0, messages
        assert "damaged" not in messages
        if name in DECLARE_THEIR_LENGTH and harm is not flip:  # which may change what is declared
            frames, declared = int(re.search(r"(\d+) frames? in", messages)[1]), 27 if start else FRAMES
            repeats_a_part = len(data) > len(clip_bytes(name))
            assert frames == declared or (repeats_a_part and frames > declared), messages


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


def test_wrong_bytes_within_pictures_are_reported(clip_bytes):
    name, decoding = "h264.mp4", ["--decoder", "software"]
    data = bytearray(clip_bytes(name))
    assert track(name, data, False, *decoding)[0] == 0
    start = data.index(b"mdat") + 4
    while start < len(data):
        length = int.from_bytes(data[start : start + 4], "big")
        if length > 100 and data[start + 4] in (0x41, 0x65):  # a slice, whose header is spared
            data[start + length // 2] ^= 0x55
        start += 4 + length
    status, messages = track(name, data, False, *decoding)
    assert status == 3
    assert f"{FRAMES} frames in" in messages


@pytest.mark.parametrize("name", ["h264.mp4", "hevc.mp4"])
def test_zeros_within_a_picture_are_reported(name, clip_bytes, decoding):
    data = clip_bytes(name)
    first = data.index(b"mdat") + 4
    while data[first + 4] not in (0x65, 0x26, 0x28):  # a key frame's slice
        first += 4 + int.from_bytes(data[first : first + 4], "big")
    assert track(name, data[: first + 200] + bytes(100) + data[first + 300 :], False, *decoding)[0] == 3


def packets(name, stream):
    """The place and the size of each."""
    command = f"ffprobe -v error -select_streams {stream} -show_entries packet=pos,size -of json {name}"
    listed = json.loads(subprocess.check_output(command.split()))["packets"]
    return [(int(packet["pos"]), int(packet["size"])) for packet in listed if "pos" in packet]


@pytest.mark.parametrize("through_pipe", [False, True])
@pytest.mark.parametrize(
    ("name", "options"), [("a.mp4", "-movflags frag_keyframe+empty_moov"), ("a.mkv", "-live 1"), ("a.ts", "")]
)
def test_cut_within_the_sound(name, options, through_pipe):
    clip = ffmpeg("-i", write_clip(frames=30), "-f", "lavfi", "-i", "sine=d=1.2", *X264.split(), *options.split(), name)
    data = Path(clip).read_bytes()
    assert track(name, data, through_pipe)[0] == 0
    sound = packets(name, "a")
    place, size = sound[len(sound) // 2]
    assert track(name, data[: place + (10 * 188 if name == "a.ts" else size // 2)], through_pipe)[0] == 3


@pytest.mark.parametrize("name", ["h264.mp4", "h264.mkv", "h264.flv", "mjpeg.avi", "mpeg2.mxf"])
def test_cut_between_packets_leaves_fewer_frames_than_are_declared(name, clip_bytes):
    Path(name).write_bytes(clip_bytes(name))
    place = packets(name, "v")[12][0] - (8 if name == "mjpeg.avi" else 0)
    status, messages = track(name, clip_bytes(name)[:place], False)
    assert status == 3
    assert kept_and_lost(messages) == pytest.approx([12, FRAMES - 12], abs=2)


@pytest.mark.parametrize("name", ["a.flv", "a.avi", "a.mov"])
def test_cut_within_sound_that_outlasts_the_video(name):
    sound = ["-f", "lavfi", "-i", "sine=d=12", "-c:a", "libmp3lame", "-movflags", "faststart"]
    data = Path(ffmpeg("-i", write_clip(frames=FRAMES), *sound, name)).read_bytes()
    place, size = packets(name, "a")[-2]
    assert track(name, data, False)[0] == 0
    status, messages = track(name, data[: place + size // 2], False)
    assert status == 3
    assert "frames lost" not in messages


def test_webcam_tags_that_ffmpeg_cannot_read_are_no_damage():
    jpegs = Path(ffmpeg("-i", write_clip(), "plain.mjpeg")).read_bytes()
    Path("tagged.mjpeg").write_bytes(jpegs.replace(b"\xff\xd8\xff", b"\xff\xd8\xff\xe0\0\4\0\0\xff"))
    assert "5 frames" in run("track", ffmpeg("-i", "tagged.mjpeg", "-c", "copy", "webcam.avi"), *QUICK).stderr


@pytest.mark.parametrize("name", ["cut.mp4", "cut.mkv", "cut.ts"])
def test_copy_from_within_an_open_gop_is_whole(name, decoding):
    open_gop = ["-x264-params", "open-gop=1:bframes=4:b-adapt=0:scenecut=0"]
    whole = ffmpeg("-i", write_clip(frames=FRAMES, height=144), *X264.split(), *open_gop, "whole.ts")
    assert "damaged" not in run("track", ffmpeg("-i", whole, "-ss", 0.7, "-c", "copy", name), *QUICK, *decoding).stderr


def test_avi_with_empty_ticks_is_whole_through_a_pipe(clip_bytes):
    Path("clip.mp4").write_bytes(clip_bytes("h264.mp4"))
    assert track("clip.avi", Path(ffmpeg("-i", "clip.mp4", "-c", "copy", "copy.avi")).read_bytes(), True)[0] == 0


def test_mxf_with_sound_is_whole_through_a_pipe():
    clip = ffmpeg("-i", write_clip(), "-f", "lavfi", "-i", "sine=d=0.2:r=48000", "whole.mxf")
    assert track("clip.mxf", Path(clip).read_bytes(), True)[0] == 0


@pytest.mark.parametrize("name", ["hevc.ts", "png.apng", "mpeg2.mxf", "h264.flv", "camera.mjpg"])
def test_missing_end_is_noticed_through_a_pipe(name, clip_bytes):
    data = clip_bytes(name)
    assert track(name, data, True)[0] == 0
    status, messages = track(name, data[: len(data) * 7 // 10 | 1], True)
    assert status == 3
    assert "damaged" in messages
    assert int(re.search(r"(\d+) frames in", messages)[1]) == pytest.approx(0.7 * FRAMES, abs=12)


@pytest.mark.parametrize("through_pipe", [False, True])
def test_whole_frames_missing_from_an_avi(through_pipe, clip_bytes):
    data = clip_bytes("mjpeg.avi")
    chunks = [match.start() for match in re.finditer(rb"00dc....\xff\xd8", data, re.DOTALL)]
    wiped = data[: chunks[20]] + bytes(chunks[27] - chunks[20]) + data[chunks[27] :]
    status, messages = track("clip.avi", wiped, through_pipe)
    assert (status, kept_and_lost(messages)) == (3, [FRAMES - 7, 7])


@pytest.mark.parametrize("order", ["ab", "ba", "aba"])
def test_recording_on_another_pid_is_named(order, clip_bytes):
    moved = ffmpeg("-i", write_clip(frames=120, width=64, height=48), *X264.split(), "-streamid", "0:300", "b.ts")
    parts = {"a": clip_bytes("h264.ts"), "b": Path(moved).read_bytes()}
    status, messages = track("joined.ts", b"".join(parts[part] for part in order), False)
    assert status == 3
    assert "another recording" in messages


@pytest.mark.parametrize("through_pipe", [False, True])
def test_joined_transport_streams_with_sound_are_whole(through_pipe):
    part = Path(ffmpeg("-i", write_clip(frames=25), "-f", "lavfi", "-i", "sine=d=1", *X264.split(), "a.ts"))
    status, messages = track("joined.ts", part.read_bytes() * 3, through_pipe)
    assert status == 0
    assert "75 frames in" in messages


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
