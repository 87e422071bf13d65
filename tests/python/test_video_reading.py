"""Video and Tracker.track_video, against the program and against FFmpeg's own command."""

import gc
import importlib.util
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
import siftcu
from harness import ffmpeg, run, secret_url, texture, write_clip, write_png

FRAMES, WIDTH, HEIGHT = 14, 150, 112

# The wheel that the install tests build without FFmpeg runs this folder too.
pytestmark = pytest.mark.skipif(not importlib.util.find_spec("siftcu._video_binding"), reason="built without video")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("video")


@pytest.fixture(scope="module")
def movie(folder):
    raw = write_clip(folder / "raw.y4m", FRAMES, WIDTH, HEIGHT)
    return ffmpeg("-i", raw, "-vf", "lutyuv=u=val-30:v=val+20", "-g", 5, folder / "clip.mkv")


@pytest.fixture(scope="module")
def cut_movie(movie):
    cut = movie.with_name("cut.mkv")
    cut.write_bytes(movie.read_bytes()[: movie.stat().st_size * 3 // 4])
    return cut


def decode(path, *options):
    return np.frombuffer(Path(ffmpeg("-i", path, *options, "-f", "rawvideo", f"{path}.raw")).read_bytes(), np.uint8)


@pytest.fixture(scope="module")
def lumas(movie):
    return decode(movie).reshape(FRAMES, -1, WIDTH)[:, :HEIGHT]


def export(frame, copy):
    """Older versions of NumPy cannot say whether they want a copy."""

    class Asking:
        __dlpack_device__ = frame.__dlpack_device__

        def __dlpack__(self, **_):
            return frame.__dlpack__(copy=copy)

    return np.from_dlpack(Asking())


def programs_tracks(context, folder, source, *options, status=0):
    name = folder / "tracks.npy"
    run("track", source, "--tracks", name, "--backend", context.backend, *options, status=status)
    return np.load(name)


def check_rows(rows, tracked_frames):
    assert len(rows) == sum(map(len, tracked_frames)) > 100
    for tracked in tracked_frames:
        own = rows[rows["frame"] == tracked.frame]
        assert set(own["time"]) == {tracked.time}
        assert np.array_equal(own["track"], tracked.track) and np.array_equal(own["error"], tracked.error)
        assert np.array_equal(np.column_stack([own["x"], own["y"], own["scale"]]), tracked.keypoints[:, :3])


def test_frames_are_the_files_and_outlast_the_video(context, movie, lumas):
    with siftcu.Video(movie, context) as video:
        assert (video.width, video.height, video.fps, video.frames) == (WIDTH, HEIGHT, 25, FRAMES)
        assert video.seekable and not video.live and video.duration == pytest.approx(FRAMES / 25)
        frames = list(video)
        assert video.damage is None
    assert np.array_equal(frames, lumas) and frames[0].image.flags.c_contiguous
    assert [(each.frame, each.time) for each in frames] == [(i, pytest.approx(i / 25)) for i in range(FRAMES)]
    assert (frames[0].black, frames[0].white) == (16, 235)
    with pytest.raises(ValueError, match="closed"):
        next(video)


def test_frames_on_the_device_outlast_the_video_and_its_context(context, movie, lumas):
    frames = list(siftcu.Video(movie, siftcu.Context(context.backend), results="device"))
    gc.collect()
    assert isinstance(frames[0].image, siftcu.DeviceArray) and frames[0].shape == (HEIGHT, WIDTH)
    assert frames[0].__dlpack_device__()[0] == (2 if context.backend == "cuda" else 1)
    extract = siftcu.Extractor(context).extract
    for frame, luma in list(zip(frames, lumas, strict=True))[::6]:
        assert np.array_equal(extract(frame).descriptors, extract(luma, black=16, white=235).descriptors)


def test_a_view_keeps_its_frame_while_others_are_used_again(movie, lumas):
    video = siftcu.Video(movie, siftcu.Context("cpu"), results="device")
    views = [export(frame, copy=False) for frame in video if frame.frame % 5 == 0]
    del video
    assert np.array_equal(views, lumas[::5])


@pytest.mark.parametrize("copy", [False, True])
@pytest.mark.parametrize("pixels", [texture(31, 9), texture(31, 9) * np.uint16(200), texture(93, 9).reshape(9, 31, 3)])
def test_a_picture_keeps_its_type(tmp_path, pixels, copy):
    name, cpu = write_png(tmp_path / "picture.png", pixels), siftcu.Context("cpu")
    ((on_host,), (on_device,)) = siftcu.Video(name, cpu), siftcu.Video(name, cpu, results="device")
    for found in on_host.image, export(on_device, copy):
        assert found.dtype == pixels.dtype and np.array_equal(found, pixels)


@pytest.mark.parametrize("options", [{}, {"frames_in_flight": 3}])
def test_tracks_are_the_programs(context, folder, movie, options):
    tracked = list(siftcu.Tracker(context, **options).track_video(movie))
    check_rows(programs_tracks(context, folder, movie), tracked)
    assert tracked[0].size == (WIDTH, HEIGHT) and tracked[0].image is None


def test_options_and_a_mask_are_the_programs(context, folder, movie):
    mask = np.tri(HEIGHT, WIDTH, 60, bool)[::-1]  # whose rows go backwards
    options = {"start": 0.2, "duration": 0.2, "black": 30, "white": 200, "decoder": "software", "decoders": 2}
    flags = [f"--{name}={value}" for name, value in options.items()]
    rows = programs_tracks(
        context, folder, movie, *flags, "--mask", write_png(folder / "mask.png", mask * np.uint8(255))
    )
    tracked = list(siftcu.Tracker(context).track_video(movie, mask, **options))
    assert [each.frame for each in tracked] == [5, 6, 7, 8, 9]
    check_rows(rows, tracked)


@pytest.mark.parametrize("results", ["host", "device"])
def test_a_tracker_given_the_frames_finds_the_same(context, movie, results):
    track = siftcu.Tracker(context).track
    frames = siftcu.Video(movie, context, results=results, duration=0.12)
    for frame, tracked in zip(frames, siftcu.Tracker(context).track_video(movie, duration=0.12), strict=True):
        assert np.array_equal(track(frame).keypoints, tracked.keypoints)


def test_colours_are_ffmpegs(context, movie, lumas):
    wanted = decode(movie, "-sws_flags", "neighbor+accurate_rnd+full_chroma_int", "-pix_fmt", "rgb24")
    found = np.array(list(siftcu.Video(movie, context, colour=True)))
    assert found.shape == (FRAMES, HEIGHT, WIDTH, 3) and np.abs(found.ravel() - wanted.astype(int)).max() <= 1
    tracker = siftcu.Tracker(context, frames_in_flight=3)
    assert np.array_equal([each.image for each in tracker.track_video(movie, colour=True, duration=0.2)], found[:5])
    assert np.array_equal([each.image for each in tracker.track_video(movie, images=True, duration=0.2)], lumas[:5])


def test_a_pictures_own_colours_are_exact(tmp_path):
    pixels = texture(93, 20).reshape(20, 31, 3)
    bitmap = ffmpeg("-i", write_png(tmp_path / "picture.png", pixels), tmp_path / "picture.bmp")
    (stored,), (coloured,) = siftcu.Video(bitmap), siftcu.Video(bitmap, colour=True)
    assert stored.bgr and np.array_equal(stored, pixels[..., ::-1])
    assert not coloured.bgr and np.array_equal(coloured, pixels)


def test_seeking(context, movie, lumas):
    video = siftcu.Video(movie, context)
    assert len(list(video)) == FRAMES and not list(video)
    video.seek(7)
    assert np.array_equal(next(video), lumas[7])
    video.seek(time=0.1)
    assert next(video).frame == 3


def test_a_tracker_is_free_again_after_a_break(context, movie, clip):
    tracker = siftcu.Tracker(context, frames_in_flight=3)
    tracker.add_points([(75, 50)])
    for tracked in tracker.track_video(movie):
        assert tracked.chosen.seen.all()
        for refused in [tracker.receive, lambda: tracker.track(clip[0]), lambda: next(tracker.track_video(movie))]:
            with pytest.raises(ValueError, match="middle of a track_video"):
                refused()
        with pytest.raises(ValueError, match="frames_in_flight=1"):
            tracker.add_points([(30, 30)])
        if tracked.frame == 1:
            break
    assert len(tracker.track(clip[0]).chosen.id) == 1 and tracker.in_flight == 0
    assert next(tracker.track_video(movie)).status == "first"
    assert next(tracker.track_video(movie)).status == "first"


def test_with_one_frame_in_flight_points_may_be_chosen_between_frames(context, movie):
    tracker, counts = siftcu.Tracker(context, frames_in_flight=1), []
    for tracked in tracker.track_video(movie, duration=0.12):
        counts.append(len(tracked.chosen.id))
        tracker.add_points([(75, 50)])
    assert counts == [0, 1, 2]


def test_damage_is_raised_after_the_frames_as_the_program_reports_it(context, folder, cut_movie, capfd):
    tracked = []
    with pytest.raises(siftcu.DamagedVideoError) as raised:
        for each in siftcu.Tracker(context).track_video(cut_movie):
            tracked.append(each)
    check_rows(programs_tracks(context, folder, cut_movie, status=3), tracked)
    assert f"siftcu: {raised.value}\n" in run("track", cut_movie, "--max-features", 5, status=3).stderr
    assert raised.value.lost == FRAMES - len(tracked) > 0

    with pytest.raises(siftcu.DamagedVideoError):
        list(siftcu.Video(cut_movie, context))
    video = siftcu.Video(cut_movie, context, allow_damage=True)
    assert len(list(video)) == len(tracked) and str(video.damage) == str(raised.value)
    assert capfd.readouterr() == ("", "")


def test_frames_tell_of_damage_that_only_ffmpegs_log_shows(tmp_path, capfd):
    for number in range(3):
        ffmpeg("-i", write_png(tmp_path / "picture.png", texture(64, 64)), tmp_path / f"{number}.jpg")
    os.truncate(tmp_path / "1.jpg", (tmp_path / "1.jpg").stat().st_size - 40)
    frames = siftcu.Video(tmp_path / "%d.jpg", fps=10, allow_damage=True)
    assert [(frame.time, frame.after_damage) for frame in frames] == [(0, False), (0.1, True), (0.2, True)]
    assert capfd.readouterr() == ("", "")


def test_a_path_is_always_a_file(tmp_path, monkeypatch, movie):
    monkeypatch.chdir(tmp_path)
    name = os.fsdecode(b"caf\xe9")
    for each in "demo", name:
        Path(each).symlink_to(movie)
    assert {siftcu.Video(each).width for each in [Path("demo"), name, os.fsencode(name)]} == {WIDTH}


def test_refusals(tmp_path, monkeypatch, movie):
    monkeypatch.chdir(tmp_path)
    Path("notes.mp4").write_text("Not a video\n")
    for begin in siftcu.Video, siftcu.Tracker().track_video:
        with pytest.raises(FileNotFoundError, match="absent.mp4"):
            begin("absent.mp4")
        with pytest.raises(OSError, match="^notes.mp4: not a video"):
            begin("notes.mp4")
        with pytest.raises(ValueError, match="start"):
            begin(movie, start=-1)
        with pytest.raises(ValueError, match="decoder must be one of"):
            begin(movie, decoder="gpu")
        with pytest.raises(TypeError, match="begin"):
            begin(movie, begin=1)
        with pytest.raises(TypeError):
            begin(None)
    with pytest.raises(ValueError, match="results='host'"):
        siftcu.Video(movie, results="device", colour=True)
    with pytest.raises(ValueError, match="mask"):
        next(siftcu.Tracker().track_video(movie, np.ones((5, 5), bool)))
    with secret_url("absent.mp4") as (url, _), pytest.raises(OSError, match="404") as raised:
        siftcu.Video(url)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("frames", [0, 5])
def test_ctrl_c_ends_a_wait_which_holds_no_gil(folder, movie, frames):
    """The timer's thread runs only if the GIL is free."""
    reading, writing = os.pipe()
    if frames:
        os.write(writing, Path(write_clip(folder / "piped.y4m", frames, 64, 48)).read_bytes())
    timer = threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT])
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        list(siftcu.Tracker(siftcu.Context("cpu")).track_video(f"/dev/fd/{reading}"))
    signal.signal(signal.SIGINT, handler)
    os.close(reading)
    os.close(writing)


def test_ffmpeg_is_loaded_only_for_a_video_and_python_may_end_in_the_middle_of_one(movie):
    script = f"""import siftcu
assert "libavcodec" not in open("/proc/self/maps").read()
video, tracked = siftcu.Video("{movie}", results="device"), siftcu.Tracker().track_video("{movie}")
kept = next(video), next(tracked)"""
    path = str(Path(siftcu.__file__).parents[1])
    result = subprocess.run([sys.executable, "-c", script], env={**os.environ, "PYTHONPATH": path}, capture_output=True)
    assert (result.returncode, result.stderr) == (0, b"")


@pytest.mark.parametrize("decoders", [1, 2])
def test_what_nvdec_refuses_is_decoded_in_software_with_a_warning(gpu, folder, decoders):
    lossless = ["-c:v", "libx264", "-qp", 0, "-pix_fmt", "yuv444p10"]
    refused = ffmpeg("-f", "lavfi", "-i", "testsrc2=s=1280x720:d=0.12", *lossless, folder / "unknown_length.h264")
    assert siftcu.Video(refused, gpu, decoder="software").reason_for_software is None
    with pytest.warns(RuntimeWarning, match="decoding in software: this GPU's NVDEC cannot decode") as warned:
        video = siftcu.Video(refused, gpu, decoders=decoders)
        assert len(list(video)) == 3
    assert len(warned) == 1 and "1280x720" in video.reason_for_software


@pytest.mark.parametrize("start", [siftcu.Video, lambda path: siftcu.Tracker().track_video(path)])
@pytest.mark.parametrize("quiet_calls", [0, 3])
def test_a_fall_back_is_told_once_at_the_callers_line(movie, monkeypatch, start, quiet_calls):
    """The binding's answer stands in for a GPU that refuses the stream, at its start or later."""
    answers = iter([None] * quiet_calls)
    monkeypatch.setattr("siftcu._video_binding.reason_for_software", lambda _: next(answers, "it refuses"))
    with pytest.warns(RuntimeWarning, match="clip.mkv: decoding in software: it refuses") as warned:
        assert len(list(start(movie))) == FRAMES
    assert [warning.filename for warning in warned] == [__file__]
