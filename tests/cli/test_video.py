"""Ordinary files give the picture, the frame count and the times that ffmpeg and ffprobe give."""

import json
import os
import re
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import (
    features,
    ffmpeg,
    frame_count,
    key_text,
    piped,
    run,
    share_found,
    texture,
    tracks,
    with_exif,
    write_clip,
    write_pnm,
)

H264 = ["-c:v", "libx264", "-bf", 3, "-g", 10]

# By EXIF orientation: what makes the stored picture upright, and the same as a display matrix's a, b, c, d.
ORIENTATIONS = {
    1: (lambda p: p, (1, 0, 0, 1)),
    2: (np.fliplr, (-1, 0, 0, 1)),
    3: (lambda p: np.rot90(p, 2), (-1, 0, 0, -1)),
    4: (np.flipud, (1, 0, 0, -1)),
    5: (lambda p: p.swapaxes(0, 1), (0, 1, 1, 0)),
    6: (lambda p: np.rot90(p, -1), (0, 1, -1, 0)),
    7: (lambda p: np.rot90(p, 2).swapaxes(0, 1), (0, -1, -1, 0)),
    8: (np.rot90, (0, -1, 1, 0)),
}


def probed_times(name):
    command = "ffprobe -v quiet -select_streams v:0 -of json -show_entries"
    entries = "stream=start_time:frame=best_effort_timestamp_time"
    probe = json.loads(subprocess.check_output([*command.split(), entries, name]))
    start = float(probe["streams"][0]["start_time"])
    return [float(frame["best_effort_timestamp_time"]) - start for frame in probe["frames"]]


def tracked_times(name, *options):
    return tracks(name, "--max-features", 1, *options)["time"]


def display_matrix(a, b, c, d):
    return struct.pack(">9i", a << 16, b << 16, 0, c << 16, d << 16, 0, 0, 0, 1 << 30)


def set_display_matrix(name, matrix):
    head, marker, tail = Path(name).read_bytes().rpartition(b"tkhd")
    Path(name).write_bytes(head + marker + tail.replace(display_matrix(1, 0, 0, 1), display_matrix(*matrix), 1))


@pytest.mark.parametrize("frames", [1, 2, 17])
def test_no_frame_is_lost_even_when_looping(frames, decoding):
    clip = ffmpeg("-i", write_clip(frames=frames), *H264, "clip.mp4")
    assert frame_count(tracks(clip, *decoding)) == frames
    looped = tracks(clip, "--loop", "--frames", 3 * frames, "--max-features", 1, *decoding)
    assert list(looped["frame"]) == list(range(frames)) * 3


@pytest.mark.parametrize("name", ["clip.mp4", "clip.mkv", "clip.ts"])
def test_uneven_times_from_a_late_start(name, decoding):
    uneven = ["-vf", "setpts=(N+N*N)/25/TB", "-fps_mode", "vfr", "-output_ts_offset", 1.4]
    times = probed_times(ffmpeg("-i", write_clip(frames=14), *uneven, *H264, name))
    assert tracked_times(name, *decoding) == pytest.approx(times, abs=2e-6)
    assert tracked_times(name, *decoding, "--start", f"{times[11]:.6f}") == pytest.approx(times[11:], abs=2e-6)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("lapse.mkv", "-vf setpts=N*120/TB -c:v libx264"),
        ("deep.mkv", "-c:v libx264 -x264-params bframes=16:b-adapt=0:scenecut=0"),
        ("pause.ts", "-vf setpts=PTS+floor(N/10)*100/TB -c:v mpeg2video"),
        ("pause.ogv", "-vf setpts=PTS+floor(N/10)*100/TB"),
    ],
)
def test_pauses_and_reordering_are_no_joins(name, encoding):
    ffmpeg("-i", write_clip(frames=20, width=64, height=48), "-fps_mode", "vfr", *encoding.split(), name)
    assert tracked_times(name) == pytest.approx(probed_times(name))


@pytest.mark.parametrize("seconds", [2, 5, 60])
@pytest.mark.parametrize("name", ["lapse.mkv", "lapse.mp4"])
def test_time_lapse_starts_at_zero(name, seconds):
    clip = write_clip(frames=30, width=64, height=48)
    ffmpeg("-r", f"1/{seconds}", "-i", clip, "-c:v", "libx264", "-preset", "veryfast", "-g", 20, name)
    assert tracked_times(name) == pytest.approx(seconds * np.arange(30))
    rows = tracks(name, "--max-features", 1, "--start", 25 * seconds)
    assert (rows["frame"][0], rows["time"][0]) == (25, 25 * seconds)


def joined(name, *parts):
    Path(name).write_bytes(b"".join(Path(part).read_bytes() for part in parts))
    return name


@pytest.mark.parametrize(("extension", "second_start"), [("ts", 0), ("ts", 3600), ("mkv", 0)])
def test_times_run_on_where_recordings_are_joined(extension, second_start, decoding):
    first = ffmpeg("-i", write_clip(frames=25), *H264, f"first.{extension}")
    second = ffmpeg("-i", "clip.y4m", *H264, "-output_ts_offset", second_start, f"second.{extension}")
    clip = joined(f"joined.{extension}", first, second)
    assert tracked_times(clip, *decoding, "--decoders", 2) == pytest.approx(np.arange(50) / 25)
    part = tracks(clip, *decoding, "--max-features", 1, "--start", 1.44, "--duration", 0.4)
    assert list(part["frame"]) == list(range(36, 46))
    assert part["time"] == pytest.approx(part["frame"] / 25)


def test_times_run_on_where_streamed_wmv_is_joined():
    part = ffmpeg("-i", write_clip(frames=10), "-c:v", "wmv2", "-seekable", 0, "part.wmv")
    assert tracked_times(joined("joined.wmv", part, part)) == pytest.approx(np.arange(20) / 25)


def test_frames_without_timestamps_count_where_a_leap_is_closed():
    late = ["-vf", "setpts=PTS+floor(N/30)*100/TB", "-fps_mode", "vfr", "-bf", 0]
    clip = ffmpeg("-i", write_clip(frames=60), "-c:v", "libx264", *late, "clip.mpg")
    assert tracked_times(clip) == pytest.approx(np.arange(60) / 25, abs=0.041)


@pytest.mark.parametrize("error", [-5, 5, 500])
def test_one_wrong_timestamp_does_not_shift_the_rest(error):
    data = bytearray(Path(ffmpeg("-i", write_clip(frames=20), *H264, "-bf", 0, "-muxdelay", 5, "clip.ts")).read_bytes())
    field = [match.start() for match in re.finditer(b"\0\0\1\xe0", data)][13] + 10  # bits 29 to 15 of the time
    struct.pack_into(">H", data, field, struct.unpack_from(">H", data, field)[0] + 2 * round(error * 90000 / 2**15))
    Path("clip.ts").write_bytes(data)
    assert tracked_times("clip.ts")[14:] == pytest.approx(np.arange(14, 20) / 25)


def test_stream_without_timestamps_goes_by_its_rate():
    clip = ffmpeg("-i", write_clip(frames=6), *H264, "clip.h264")
    assert tracked_times(clip) == pytest.approx(np.arange(6) / 25)


def test_edit_list():
    whole = ffmpeg("-i", write_clip(frames=20), *H264, "whole.mp4")
    cut = ffmpeg("-ss", 0.2, "-i", whole, "-c", "copy", "cut.mp4")
    assert tracked_times(cut) == pytest.approx(np.arange(15) / 25)


def test_stream_joined_midway_is_not_damaged():
    data = Path(ffmpeg("-i", write_clip(frames=40), *H264, "whole.ts")).read_bytes()
    Path("late.ts").write_bytes(data[len(data) // 188 // 3 * 188 :])
    assert tracked_times("late.ts") == pytest.approx(probed_times("late.ts"), abs=2e-6)


@pytest.mark.parametrize("extension", ["h264", "ts"])
def test_size_changes_in_mid_stream(extension, decoding):
    first = ffmpeg("-i", write_clip(width=320, height=240), *H264, f"first.{extension}")
    second = ffmpeg("-i", write_clip(width=640, height=360), *H264, f"second.{extension}")
    rows = tracks(joined(f"both.{extension}", first, second), "--upscale", "off", *decoding)
    assert frame_count(rows) == 10
    assert rows["x"][rows["frame"] < 5].max() < 320 < rows["x"][rows["frame"] == 5].max()


@pytest.mark.parametrize("first_format", ["yuv422p", "yuv422p10"])
def test_format_changes_in_mid_stream(first_format, backend):
    first = ffmpeg("-i", write_clip(), *H264, "-pix_fmt", first_format, "first.ts")
    clip = joined("both.ts", first, ffmpeg("-i", "clip.y4m", *H264, "second.ts"))
    assert frame_count(tracks(clip, "--backend", backend)) == 10


def test_cover_art_is_not_the_video():
    cover = ffmpeg("-i", write_pnm("cover.pgm", texture(400, 400)), "cover.png")
    streams = ["-map", 0, "-map", 1, "-c:v:0", "libx264", "-c:v:1", "copy", "-disposition:v:1", "attached_pic"]
    assert frame_count(tracks(ffmpeg("-i", write_clip(), "-i", cover, *streams, "clip.mp4"))) == 5


@pytest.mark.parametrize(
    "pixel_format",
    "yuv420p yuv410p yuv444p yuva420p nv12 yuyv422 uyvy422 yuv420p10le yuv422p12be yuv444p16le gray gray10le gray16be "
    "rgb24 bgr24 argb bgr0 gbrp gbrp12le rgb48le".split(),
)
def test_depth_and_range_do_not_change_the_points(pixel_format):
    still = write_pnm("still.pgm", texture(162, 121))
    clip = ffmpeg("-i", still, "-vf", "format=rgb24", "-pix_fmt", pixel_format, "-c:v", "rawvideo", "clip.nut")
    assert share_found(features(still), features(clip), tolerance=0.3) > 0.9
    assert tracks(clip)["response"].max() == pytest.approx(tracks(still)["response"].max(), rel=0.02)


@pytest.mark.parametrize(("pixel_format", "levels"), [("yuv420p", "tv"), ("yuv420p", "pc"), ("yuv420p10", "tv")])
def test_depth_and_range_on_each_decoder(pixel_format, levels, decoding):
    still = write_pnm("still.pgm", texture(192, 160))
    hevc = ["-c:v", "libx265", "-preset", "ultrafast", "-x265-params", "log-level=none:qp=4", "-color_range", levels]
    clip = ffmpeg("-i", still, "-vf", f"scale=out_range={levels}", "-pix_fmt", pixel_format, *hevc, "clip.mp4")
    wanted, found = tracks(still, *decoding[:2]), tracks(clip, *decoding)
    assert share_found(*(np.column_stack([rows["x"], rows["y"]]) for rows in (wanted, found)), tolerance=0.3) > 0.9
    assert found["response"].max() == pytest.approx(wanted["response"].max(), rel=0.02)


def test_full_range_tag(photo):
    full = ["-vf", "scale=out_range=full", "-pix_fmt", "yuv420p", "-color_range", "pc"]
    assert key_text(ffmpeg("-i", photo, *full, "-c:v", "ffv1", "clip.mkv")) == key_text(photo)


def test_low_bits_of_a_deep_still_count():
    faint = write_pnm("faint.pgm", texture(160, 120).astype(np.uint16) * 16 + 30000)
    assert tracks(faint, "--contrast", 0.0001, "--black", 0, "--white", 65535)["response"].max() == pytest.approx(
        tracks(write_pnm("bright.pgm", texture(160, 120)))["response"].max() * 16 / 257, rel=0.01
    )


@pytest.mark.parametrize("orientation", ORIENTATIONS)
@pytest.mark.parametrize("kind", ["grey", "grey16", "rgb"])
def test_display_matrix(orientation, kind):
    grey = texture(139, 75)
    stored = {"grey": grey, "grey16": grey.astype(np.uint16) * 257, "rgb": np.dstack([grey, grey // 2, ~grey])}[kind]
    make_upright, matrix = ORIENTATIONS[orientation]
    clip = ffmpeg("-i", write_pnm("stored.pnm", stored), "-c:v", "png", "clip.mov")
    set_display_matrix(clip, matrix)
    assert key_text(clip) == key_text(write_pnm("upright.pnm", make_upright(stored)))


@pytest.mark.parametrize("orientation", [1, 2, 3, 6, 8])
def test_turned_clip_is_the_picture_that_ffmpeg_shows(orientation, decoding):
    clip = ffmpeg("-i", write_clip(frames=1), *H264, "clip.mp4")
    set_display_matrix(clip, ORIENTATIONS[orientation][1])
    assert key_text(clip, *decoding) == key_text(ffmpeg("-i", clip, "shown.y4m"), *decoding[:2])


@pytest.mark.parametrize("orientation", ORIENTATIONS)
def test_exif_orientation(orientation, photo):
    plain = ffmpeg("-i", photo, "-pix_fmt", "yuvj420p", "plain.jpg")
    luma = np.fromfile(ffmpeg("-i", plain, "-f", "rawvideo", "luma"), np.uint8)[: 160 * 120].reshape(120, 160)
    exif = b"MM" + struct.pack(">HIHHHIHHI", 42, 8, 1, 0x112, 3, 1, orientation, 0, 0)
    Path("tagged.jpg").write_bytes(with_exif(Path(plain).read_bytes(), exif))
    assert key_text("tagged.jpg") == key_text(write_pnm("upright.pgm", ORIENTATIONS[orientation][0](luma)))


@pytest.mark.parametrize(
    "name", ["12:30.png", "x%d.png", "a*{b}?.png", "été 1.PNG", "pipe:0", "a.%d", "really_png.jpg"]
)
def test_any_name_is_a_file(name, photo):
    os.rename(ffmpeg("-i", photo, "still.png"), name)
    write_pnm("x1.png", texture(64, 64))
    assert key_text(name) == key_text(photo)


@pytest.mark.parametrize("codec", ["png", "ppm", "mjpeg"])
def test_images_come_through_a_pipe(codec):
    stream = ffmpeg("-i", write_clip(frames=5), "-f", "image2pipe", "-c:v", codec, "images.bin")
    assert "5 frames" in run("track", "-", stdin=piped(stream)).stderr


def test_a_piped_photograph_gives_the_same_features():
    photograph = write_pnm("large.pgm", texture(900, 600))
    run("extract", "-", "-o", "piped.key", stdin=piped(photograph))
    assert Path("piped.key").read_text() == key_text(photograph)


def test_lost_frames_are_counted_by_the_video_streams_own_length():
    sound = ["-f", "lavfi", "-i", "sine=d=6", "-c:a", "mp2", "-b:a", "32k", "-output_ts_offset", 5]
    whole = Path(ffmpeg("-i", write_clip(frames=40), *sound, "-c:v", "mjpeg", "-q:v", 2, "whole.mkv")).read_bytes()
    Path("cut.mkv").write_bytes(whole[: len(whole) // 2])
    messages = run("track", "cut.mkv", status=3).stderr
    kept, lost = (int(re.search(rf"(\d+) frames {word}", messages)[1]) for word in ("in", "lost"))
    assert kept + lost == pytest.approx(40, abs=1)
