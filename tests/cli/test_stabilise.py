"""siftcu stabilise: the picture, and all that must stay as it was."""

import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
import shaky
from every_command import started, wait_for
from harness import ffmpeg, piped, refusal, run, snapshot, write_clip, write_pnm
from shaky import FRAMES, HEIGHT, LIGHT, RATE, WIDTH, chapters, packets, pictures, probe, sound, streams, times
from test_video import set_display_matrix

UNMOVED = ["--keep", 1, "--smoothing", 0]  # so that the result can be held against the original


def stabilise(source, name, *options, **others):
    run("stabilise", source, "-o", name, *LIGHT, *options, **others)
    return name


@pytest.fixture(scope="module")
def film(tmp_path_factory):
    return shaky.write_film(tmp_path_factory.mktemp("film"))


def recode(film, name, options):
    return ffmpeg("-i", film, "-frames:v", 8, "-an", "-sn", "-map_chapters", -1, *options.split(), name)


def test_shake_goes_and_a_pan_stays(decoding):
    source = ffmpeg("-i", shaky.write_shaky("pan.y4m", pan=2), "-pix_fmt", "yuv420p", "-crf", 12, "pan.mp4")
    result = run("stabilise", source, "-o", "steady.mp4", *decoding)
    before, after = pictures(source), pictures("steady.mp4")
    assert len(after) == FRAMES
    assert shaky.shake(before) > 4 and shaky.shake(after) < 0.25
    assert shaky.steps(after).mean(axis=0) == pytest.approx([2 / 0.8**0.5, 0], abs=0.3)
    assert f"{FRAMES} frames in" in result.stderr and "libx264, yuv420p" in result.stderr and "1 shot;" in result.stderr


def test_lock_holds_still(film, backend):
    frames = pictures(stabilise(film, "locked.y4m", "--lock", "--backend", backend))
    assert abs(np.array([shaky.shift_between(frames[0], frame) for frame in frames])).max() < 0.25


def test_a_lock_that_lets_go_says_so(film):
    assert "not still" not in run("stabilise", film, "-o", "held.y4m", "--lock").stderr
    assert "the view is not still in" in run("stabilise", write_clip(frames=30), "-o", "panned.y4m", "--lock").stderr


def test_a_plain_background_outvotes_a_bold_subject(backend):
    frames = pictures(stabilise(shaky.write_passing("road.y4m"), "steady.y4m", "--backend", backend))
    beside = frames[:, : HEIGHT // 4]
    assert abs(np.array([shaky.shift_between(beside[0], frame) for frame in beside])).max() < 0.5


def test_keep_sets_the_crop(film):
    wide, close = (pictures(stabilise(film, f"{keep}.y4m", "--keep", keep, "--frames", 3))[0] for keep in (1, 0.5))
    assert shaky.psnr(wide, pictures(film)[0]) > 60
    assert shaky.psnr(close, wide) < 25


def test_the_default_encoding_is_visually_lossless_and_quality_changes_it(film):
    exact = pictures(stabilise(film, "exact.y4m", "--frames", 12))
    assert shaky.psnr(pictures(stabilise(film, "usual.mp4", "--frames", 12)), exact) > 41
    assert shaky.psnr(pictures(stabilise(film, "rough.mp4", "--frames", 12, "--quality", 40)), exact) < 35


def test_standard_output_gets_y4m(film):
    with open("piped.y4m", "wb") as file:
        run("stabilize", "-", "-o", "-", *LIGHT, "--frames", 9, stdin=piped(film), stdout=file)
    assert Path("piped.y4m").read_bytes() == Path(stabilise(film, "named.y4m", "--frames", 9)).read_bytes()
    assert len(pictures("piped.y4m")) == 9


def test_sound_subtitles_chapters_and_tags_are_copied(film, decoding):
    name = stabilise(film, "steady.mp4", *decoding)
    original, copy = ([(each["pts"], each["data_hash"]) for each in packets(file, "a")] for file in (film, name))
    assert copy == original
    assert times(name) == pytest.approx(times(film))
    assert shaky.subtitles(name) == shaky.subtitles(film) and chapters(name) == chapters(film)
    tags = probe(name, "-show_format")["format"]["tags"]
    assert tags["title"] == "A walk" and tags["creation_time"].startswith("2020-02-03T04:05:06")
    assert streams(name, "a")[0]["tags"]["language"] == "fra"


@pytest.mark.parametrize("through_pipe", [False, True])
@pytest.mark.parametrize("name", ["part.mp4", "part.mkv"])
def test_an_excerpt_stays_in_step(film, name, through_pipe):
    source, stdin = ("-", piped(film)) if through_pipe else (film, None)
    stabilise(source, name, "--start", 0.8, "--frames", 20, stdin=stdin)
    assert times(name) == pytest.approx(np.arange(20) / RATE)
    clicks, end = sound(name)
    assert clicks == pytest.approx([0.4], abs=0.003) and end == pytest.approx(0.8, abs=0.025)
    assert shaky.subtitles(name) == [
        ("00:00:00,000 --> 00:00:00,200", "first"),
        ("00:00:00,600 --> 00:00:00,800", "second"),
    ]
    assert chapters(name) == [(0, 0.2, "part 0"), (0.2, 0.8, "part 1")]


@pytest.mark.parametrize("name", ["steady.mp4", "steady.mkv"])
def test_sound_that_was_trimmed_away_stays_away(film, name):
    trimmed = ffmpeg("-ss", 0.72, "-i", film, "-sn", "-c", "copy", "trimmed.mp4")
    assert float(packets(trimmed, "a")[0]["pts_time"]) < -0.3
    assert times(stabilise(trimmed, name)) == pytest.approx(times(trimmed))
    assert sound(name)[0] == pytest.approx([0.48], abs=0.003)


def test_sound_that_a_pipe_brings_late_is_waited_for(film):
    late = ffmpeg("-i", film, "-sn", "-c:v", "copy", "-c:a", "mp2", "-b:a", "32k", "-muxdelay", 1.5, "late.ts")
    clicks, end = sound(stabilise("-", "part.mkv", "--frames", 12, "--decoders", 1, stdin=piped(late)))
    assert clicks == pytest.approx(sound(late)[0][:1], abs=0.003) and end == pytest.approx(0.48, abs=0.03)


def test_sound_that_starts_first_keeps_its_lead(film):
    inputs = ["-itsoffset", 0.3, "-i", film, "-i", film, "-map", "0:v", "-map", "1:a"]
    source = ffmpeg(*inputs, "-c:v", "copy", "-c:a", "flac", "lead.mkv")
    name = stabilise(source, "steady.mkv")
    assert times(name) == pytest.approx(times(source)) and times(name)[0] > 0.25
    assert sound(name)[0] == pytest.approx(sound(source)[0], abs=0.002)


def test_recordings_end_to_end_keep_their_sound(film):
    Path("twice.ts").write_bytes(2 * Path(ffmpeg("-i", film, "-sn", "-c", "copy", "once.ts")).read_bytes())
    name = stabilise("twice.ts", "steady.mkv")
    assert len(times(name)) == 2 * FRAMES
    heard = np.array([float(packet["pts_time"]) for packet in packets(name, "a")])
    assert heard[-1] == pytest.approx(4, abs=0.05) and np.diff(heard).max() < 0.15


def test_sound_that_the_container_cannot_hold_is_converted(film):
    source = ffmpeg("-i", film, "-sn", "-c:v", "copy", "-c:a", "pcm_mulaw", "-ar", 16000, "camera.mov")
    assert "pcm_mulaw of stream 1, so it becomes aac" in run("stabilise", source, "-o", "steady.mp4", *LIGHT).stderr
    clicks, end = sound("steady.mp4")
    assert clicks == pytest.approx([0.4, 1.2], abs=0.003) and end == pytest.approx(2, abs=0.05)
    assert streams(stabilise(source, "steady.mov", "--frames", 3), "a")[0]["codec_name"] == "pcm_mulaw"


def test_subtitles_that_overlap_keep_their_words_and_times(film):
    cues = [(200, 600, "one"), (400, 900, "two, too"), (400, 800, "three")]
    Path("words.srt").write_text("".join(f"1\n00:00:00,{a} --> 00:00:00,{b}\n{words}\n\n" for a, b, words in cues))
    source = ffmpeg("-i", film, "-i", "words.srt", "-map", "0:v", "-map", "1", "-c", "copy", "talk.mkv")
    shown = [tuple(line.strip() for line in cue) for cue in shaky.subtitles(stabilise(source, "steady.mp4"))]
    assert shown == [
        ("00:00:00,200 --> 00:00:00,400", "one"),
        ("00:00:00,400 --> 00:00:00,600", "one", "two, too", "three"),
        ("00:00:00,600 --> 00:00:00,800", "two, too", "three"),
        ("00:00:00,800 --> 00:00:00,900", "two, too"),
    ]


def test_a_phones_tags_stay_and_a_timecode_moves_on(film):
    tags = "-metadata com.apple.quicktime.model=X -movflags use_metadata_tags -timecode 01:00:00:00"
    name = stabilise(recode(film, "phone.mov", tags), "steady.mov", "--start", 0.12)
    assert probe(name, "-show_format")["format"]["tags"]["com.apple.quicktime.model"] == "X"
    assert streams(name)[0]["tags"]["timecode"] == "01:00:00:03"
    stabilise("phone.mov", name)  # it is still known as siftcu's own


@pytest.mark.parametrize("name", ["steady.mp4", "steady.mkv"])
def test_uneven_times_are_kept(film, name):
    source = recode(
        film, "uneven.mp4", "-vf settb=1/1000,setpts=N*N*7+N*10 -fps_mode passthrough -enc_time_base 1/1000"
    )
    assert np.ptp(np.diff(times(source))) > 0.05
    assert times(stabilise(source, name)) == pytest.approx(times(source), abs=1e-6)


def test_one_wrong_time_does_not_delay_the_rest(film):
    right = ffmpeg("-i", film, "-sn", "-bf", 0, "-c:a", "copy", "right.ts")
    source = ffmpeg("-i", right, "-c", "copy", "-bsf:v", r"setts=dts=DTS:pts=PTS+eq(N\,5)*30*90000", "wrong.ts")
    assert times(source)[-1] > 30
    assert np.diff(times(stabilise(source, "steady.mp4"))) == pytest.approx(np.full(FRAMES - 1, 1 / RATE))


HDR = "master-display=G(13250,34500)B(7500,3000)R(34000,16000)WP(15635,16450)L(10000000,50):max-cll=1000,400"
PQ = "-colorspace bt2020nc -color_primaries bt2020 -color_trc smpte2084 -color_range tv"
KINDS = {
    "full range": "-pix_fmt yuvj420p -colorspace bt470bg -color_primaries bt470bg -color_trc iec61966-2-1",
    "anamorphic": "-vf setsar=4/3 -chroma_sample_location topleft",
    "hdr": f"-pix_fmt yuv420p10le -c:v libx265 -x265-params log-level=none:{HDR} {PQ}",
    "interlaced": "-vf setfield=bff -flags +ildct",
    "4:2:2": "-pix_fmt yuv422p10le -c:v libx265 -x265-params log-level=none",
    "4:4:4": "-pix_fmt yuv444p",
}
KEPT = "width height sample_aspect_ratio pix_fmt color_range color_space color_primaries color_transfer chroma_location"


def description(name):
    frame = probe(name, "-show_frames", "-read_intervals", "%+#1")["frames"][0]
    light = [side for side in frame.get("side_data_list", []) if "max_luminance" in side or "max_content" in side]
    return {key: frame.get(key) for key in [*KEPT.split(), "interlaced_frame", "top_field_first"]}, light


def samples(name):
    deep = "10" in streams(name)[0]["pix_fmt"]
    return np.frombuffer(shaky.decoded(name, "-an", "-f", "rawvideo"), np.uint16 if deep else np.uint8)


@pytest.mark.parametrize("kind", KINDS)
def test_the_kind_of_picture_is_kept(film, kind, decoding):
    if kind in ("4:2:2", "4:4:4") and "nvdec" in decoding:
        decoding = [*decoding[:-1], "auto"]  # not every NVDEC takes these
    coloured = ffmpeg("-i", film, "-frames:v", 4, "-vf", "geq=p(X\\,Y):lum(2*X\\,2*Y):90+Y", "coloured.y4m")
    source = recode(coloured, "source.mp4", KINDS[kind])
    assert description(stabilise(source, "steady.mp4", *decoding)) == description(source)
    assert np.array_equal(samples(stabilise(source, "same.y4m", *UNMOVED, *decoding)), samples(source))


def test_fields_are_not_mixed(film, backend):
    combed = recode(film, "combed.y4m", "-vf geq=p(X\\,Y)/4+160*mod(Y\\,2):128:128,setfield=tff")
    frames = pictures(stabilise(combed, "steady.y4m", "--backend", backend))
    assert (frames[:, 1::2] - frames[:, ::2]).min() > 120


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_turned_video_is_shown_the_same_way_up(film, degrees, decoding):
    turned = recode(film, "turned.mp4", "-c copy")
    set_display_matrix(turned, {90: (0, -1, 1, 0), 180: (-1, 0, 0, -1), 270: (0, 1, -1, 0)}[degrees])
    size = (WIDTH, HEIGHT) if degrees == 180 else (HEIGHT, WIDTH)
    for name in ["tagged.mp4", "upright.mkv"]:
        stabilise(turned, name, *UNMOVED, "--frames", 3, *decoding)
        assert shaky.psnr(pictures(name, *size), pictures(turned, *size)[:3]) > 38
    assert streams("tagged.mp4")[0]["side_data_list"] == streams(turned)[0]["side_data_list"]
    assert (streams("tagged.mp4")[0]["width"], streams("upright.mkv")[0]["width"]) == (WIDTH, size[0])


def test_an_odd_size_is_kept_and_a_change_of_size_is_scaled(film, backend):
    odd = recode(film, "odd.y4m", "-vf scale=161:121")
    assert len(pictures(stabilise(odd, "odd.mp4", "--backend", backend), 161, 121)) == 8
    parts = [recode(film, f"{width}.h264", f"-vf scale={width}:160") for width in (WIDTH, 320)]
    Path("changing.h264").write_bytes(b"".join(Path(part).read_bytes() for part in parts))
    frames = pictures(stabilise("changing.h264", "steady.mp4", *UNMOVED, "--backend", backend))
    assert len(frames) == 16 and shaky.psnr(frames[8:], frames[:8]) > 30


@pytest.mark.parametrize("name", ["steady.mp4", "steady.y4m"])
def test_colour_photographs_become_a_video(film, name, backend):
    Path("photos").mkdir()
    for number, grey in enumerate(pictures(film)[:3]):
        write_pnm(f"photos/{number}.ppm", (grey[..., None] * [1, 0.6, 0.2]).astype(np.uint8))
    stabilise("photos", name, *UNMOVED, "--fps", 10, "--backend", backend)
    colours = np.frombuffer(shaky.decoded(name, "-pix_fmt", "rgb24", "-f", "rawvideo"), np.uint8).reshape(-1, 3)
    assert colours.mean(axis=0) == pytest.approx(pictures(film)[:3].mean() * np.array([1, 0.6, 0.2]), abs=3)
    assert times(name) == pytest.approx([0, 0.1, 0.2])


@pytest.mark.parametrize(
    ("encoder", "name", "codec", "layout"),
    [
        ("prores_ks", "steady.mov", "prores", "yuv422p10le"),
        ("prores", "steady.mov", "prores", "yuv422p10le"),
        ("ffv1", "steady.mkv", "ffv1", "yuv420p"),
        ("mpeg4", "steady.mp4", "mpeg4", "yuv420p"),
        ("libvpx-vp9", "steady.webm", "vp9", "yuv420p"),
    ],
)
def test_other_encoders(film, encoder, name, codec, layout):
    (stream,) = streams(stabilise(film, name, *UNMOVED, "--frames", 4, "--encoder", encoder))
    assert (stream["codec_name"], stream["pix_fmt"]) == (codec, layout)
    assert codec != "prores" or stream["profile"] == "HQ"
    assert shaky.psnr(pictures(name), pictures(film)[:4]) > 38
    assert streams(name, "a")


def test_full_range_is_converted_for_prores():
    source = shaky.write_shaky("full.y4m", frames=2)
    assert shaky.psnr(pictures(stabilise(source, "steady.mov", *UNMOVED, "--encoder", "prores")), pictures(source)) > 40


@pytest.mark.parametrize(
    ("arguments", "status", "told"),
    [
        ("", 2, "siftcu stabilise INPUT -o F.mp4"),
        ("-o steady.gif", 2, "ends in .mp4|.mov|.mkv|.webm|.y4m"),
        ("-o steady.mp4 --encoder aac", 2, "no video encoder named 'aac'"),
        ("-o - --quality 3", 2, "Y4M is not encoded"),
        ("-o steady.mp4 --encoder prores_ks", 1, "cannot hold prores; write .mov"),
        ("-o steady.mp4 --start 60", 1, "no frame at or after 60 s"),
    ],
)
def test_a_refusal_leaves_nothing(film, arguments, status, told):
    assert told in refusal("stabilise", film, *arguments.split(), "--quiet", status=status)
    assert snapshot() == {}


def test_only_its_own_video_is_replaced(film):
    Path("theirs.mp4").write_bytes(film.read_bytes())
    assert "--overwrite" in refusal("stabilise", film, "-o", "theirs.mp4")
    assert "input" in refusal("stabilise", "theirs.mp4", "-o", "theirs.mp4", "--overwrite")
    assert Path("theirs.mp4").read_bytes() == film.read_bytes()
    for name in ["ours.mp4", "ours.mkv", "ours.mov"]:
        assert [len(times(stabilise(film, name, "--frames", count))) for count in (2, 3)] == [2, 3]


def test_an_interrupted_run_leaves_a_whole_video_with_its_sound(film):
    stream = Path(ffmpeg("-stream_loop", 3, "-i", film, "-sn", "-c", "copy", "long.mkv")).read_bytes()
    Path("steady.mp4").write_text("old")
    arguments = [
        "stabilise",
        "-",
        "-o",
        "steady.mp4",
        *LIGHT,
        "--decoders",
        1,
        "--quality",
        1,
    ]  # which soon fills a buffer
    with started(*arguments, stdin=subprocess.PIPE) as process:
        process.stdin.write(stream[: len(stream) * 9 // 10])
        process.stdin.flush()
        wait_for(process, lambda: any(path.stat().st_size for path in Path().glob(".siftcu-*")))
        process.send_signal(signal.SIGINT)
        assert process.wait() == 128 + signal.SIGINT
    assert Path("steady.mp4").read_text() == "old"
    shown = times("steady.partial.mp4")
    assert len(shown) > 10 and sound("steady.partial.mp4")[1] == pytest.approx(shown[-1] - shown[0], abs=0.2)


def test_a_reader_that_leaves_ends_the_run_quietly(film):
    with started("stabilise", film, "-o", "-", *LIGHT, "--quiet", stdout=subprocess.PIPE) as process:
        assert process.stdout.read(9) == b"YUV4MPEG2"
        process.stdout.close()
        assert process.wait() == 128 + signal.SIGPIPE
        assert process.stderr.read() == b""
