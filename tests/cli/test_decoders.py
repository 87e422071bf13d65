"""However a file is decoded, and wherever the reading starts, its frames are the same."""

import functools
from pathlib import Path

import numpy as np
import pytest
from harness import ffmpeg, read_csv, refusal, run, write_clip
from test_video import ORIENTATIONS, set_display_matrix

FRAMES = 160
QUICK = ["--upscale", "off", "--max-features", 20, "--threads", 1]


def x264(settings, *more):
    return ["-c:v", "libx264", "-preset", "veryfast", "-x264-params", f"scenecut=0:keyint=25:{settings}", *more]


def x265(settings, *more):
    settings = f"log-level=none:scenecut=0:keyint=25:{settings}"
    return ["-c:v", "libx265", "-preset", "ultrafast", "-x265-params", settings, *more]


ENCODINGS = {
    "closed.mp4": x264("bframes=3:b-adapt=0"),
    "open.mp4": x264("bframes=4:b-adapt=0:open-gop=1"),
    "open.ts": x264("bframes=4:b-adapt=0:open-gop=1"),
    "refresh.mkv": x264("bframes=0:intra-refresh=1"),
    "interlaced.ts": x264("bframes=2:interlaced=1"),
    "cropped.mp4": x264("bframes=0:crop-rect=6,4,2,2"),
    "uneven.mkv": x264("bframes=3", "-vf", "setpts=(N+N*N/50)/25/TB", "-fps_mode", "vfr"),
    "timeless.h264": x264("bframes=3"),
    "timeless.avi": x264("bframes=3"),
    "hevc.mkv": x265("bframes=4:b-adapt=0"),
    "hevc10.ts": x265("bframes=3:open-gop=0:radl=2:min-keyint=25", "-pix_fmt", "yuv420p10"),
    "vp9.webm": ["-c:v", "libvpx-vp9", "-g", 25, "-deadline", "realtime", "-cpu-used", 8],
}
SOFTWARE_ENCODINGS = {
    "mpeg2.ts": ["-c:v", "mpeg2video", "-g", 25, "-bf", 2],
    "mjpeg.avi": ["-c:v", "mjpeg"],
    "deep.mp4": x264("bframes=2", "-pix_fmt", "yuv444p10"),
}


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    """Makes each clip once, when it is first asked for."""
    folder = tmp_path_factory.mktemp("clips")
    raw = write_clip(folder / "raw.y4m", FRAMES, 192, 160)

    def make(name):
        if (folder / name).exists():
            return folder / name
        if name == "edited.mp4":
            return ffmpeg("-ss", 1.3, "-i", make("open.mp4"), "-t", 4.8, "-c", "copy", folder / name)
        return ffmpeg("-i", raw, *(ENCODINGS | SOFTWARE_ENCODINGS)[name], folder / name)

    return make


def track(clip, *options, **more):
    return run("track", clip, "--tracks", "-", *QUICK, *options, **more).stdout


@functools.cache
def whole_tracks(clip):
    return track(clip, "--backend", "cpu", "--decoders", 1)


@pytest.mark.parametrize("name", [*ENCODINGS, *SOFTWARE_ENCODINGS, "edited.mp4"])
def test_several_decoders_equal_one(name, clips):
    assert track(clips(name), "--backend", "cpu", "--decoders", 3) == whole_tracks(clips(name))


@pytest.mark.usefixtures("cuda")
@pytest.mark.parametrize("name", [*ENCODINGS, "edited.mp4"])
def test_nvdec_equals_software(name, clips):
    assert track(clips(name), "--decoder", "nvdec", "--decoders", 3) == track(clips(name), "--decoder", "software")


@pytest.mark.usefixtures("cuda")
@pytest.mark.parametrize("orientation", [3, 6, 7])
def test_nvdec_turns_a_clip_upright(orientation, clips):
    clip = ffmpeg("-i", clips("hevc10.ts" if orientation == 6 else "closed.mp4"), "-c", "copy", "turned.mp4")
    set_display_matrix(clip, ORIENTATIONS[orientation][1])
    assert track(clip, "--decoder", "nvdec", "--decoders", 1) == track(clip, "--decoder", "software")


@pytest.mark.usefixtures("cuda")
def test_nvdec_shows_the_same_colours():
    clip = ffmpeg("-f", "lavfi", "-i", "testsrc2=s=322x242:d=0.2", *x264("bframes=0"), "colours.mp4")
    set_display_matrix(clip, ORIENTATIONS[6][1])
    for decoder in ("nvdec", "software"):
        run("match", clip, clip, "--decoder", decoder, "--picture", f"{decoder}.png")
    assert Path("nvdec.png").read_bytes() == Path("software.png").read_bytes()


@pytest.mark.usefixtures("cuda")
def test_nvdec_follows_a_change_of_size(clips):
    larger = ffmpeg("-i", write_clip(width=320, height=180), *x264("bframes=2"), "larger.ts")
    Path("both.ts").write_bytes(clips("open.ts").read_bytes() + Path(larger).read_bytes())
    assert track("both.ts", "--decoder", "nvdec") == track("both.ts", "--decoder", "software")


@pytest.mark.usefixtures("cuda")
def test_what_nvdec_refuses_is_decoded_in_software_unless_it_was_asked_for():
    lossless = x264("qp=0", "-pix_fmt", "yuv444p10")
    clip = ffmpeg("-f", "lavfi", "-i", "testsrc2=s=1280x720:d=0.12", *lossless, "unknown_length.h264")
    assert track(clip) == track(clip, "--decoder", "software")
    assert run("track", clip, *QUICK).stderr.count("decoding in software: this GPU's NVDEC cannot decode") == 1
    assert "NVDEC cannot decode" in refusal("track", clip, "--decoder", "nvdec")


def test_nvdec_needs_cuda(clips):
    assert "CUDA" in refusal("track", clips("closed.mp4"), "--decoder", "nvdec", "--backend", "cpu")


def test_several_decoders_stop_early(clips):
    clip = clips("open.ts")
    options = ["--backend", "cpu", "--frames", 120]
    assert track(clip, *options, "--decoders", 2) == track(clip, *options)


def frames_and_times(text):
    rows = read_csv(text)
    return rows[["frame", "time"]][np.unique(rows["frame"], return_index=True)[1]]


@pytest.mark.parametrize("name", [*ENCODINGS, *SOFTWARE_ENCODINGS, "edited.mp4"])
def test_start_and_duration_are_exact(name, clips):
    whole = frames_and_times(whole_tracks(clips(name)))
    for first, count in [(1, 2), (49, 55)]:
        start, end = whole["time"][[first, first + count]]
        stretch = ["--start", f"{start:.6f}", "--duration", f"{end - start:.6f}"]
        part = frames_and_times(track(clips(name), "--backend", "cpu", *stretch, "--decoders", 2))
        assert list(part) == list(whole[first : first + count])


@pytest.mark.parametrize("name", ["open.mp4", "hevc.mkv", "refresh.mkv", "mpeg2.ts"])
def test_seeking_gives_the_pixels_of_reading_through(name, clips):
    ffmpeg("-i", clips(name), "-fps_mode", "passthrough", "decoded.y4m")
    start = ["--start", 3.95, "--frames", 30, "--backend", "cpu"]
    assert track(clips(name), *start) == track("decoded.y4m", *start)


@pytest.mark.usefixtures("cuda")
@pytest.mark.parametrize("name", ["open.mp4", "hevc.mkv"])
def test_nvdec_seeks_as_software_does(name, clips):
    assert track(clips(name), "--start", 3.95, "--decoder", "nvdec") == track(clips(name), "--start", 3.95)


def test_several_decoders_give_colmap_the_same_pictures(clips, decoding):
    options = ["--frames", 70, "--max-features", 300, "--upscale", "off", *decoding]
    for decoders in (1, 3):
        run("colmap", clips("open.mp4"), "-o", decoders, "--decoders", decoders, *options)
    one, several = ({path.name: path.read_bytes() for path in Path(folder, "images").iterdir()} for folder in "13")
    assert len(one) > 3
    assert one == several


def test_no_frame_is_lost_after_an_open_gop_near_the_end():
    clip = ffmpeg("-i", write_clip(frames=13), *x264("keyint=5:bframes=4:b-adapt=0:open-gop=1"), "clip.mp4")
    assert list(frames_and_times(track(clip, "--backend", "cpu", "--start", 10 / 25))["frame"]) == [10, 11, 12]


def test_loop_repeats_the_stretch(clips):
    rows = read_csv(track(clips("closed.mp4"), "--start", "0:02", "--duration", 0.08, "--loop", "--frames", 5))
    assert list(rows["frame"][np.flatnonzero(np.diff(rows["frame"], prepend=-1))]) == [50, 51, 50, 51, 50]


def test_start_past_the_end(clips):
    assert "no frame at or after 3600 s" in refusal("track", clips("closed.mp4"), "--start", "1:00:00")


@pytest.mark.parametrize("time", ["-1", "1:60", "1.5:00", "1:2:3:4", "nan", "1e3", "", "2s"])
def test_bad_time(time):
    assert "--start takes a time" in refusal("track", "demo", "--start", time, status=2)
