"""--points, --region and several --target, forwards and backwards, on each back end."""

import json
import os
import signal
from pathlib import Path

import numpy as np
import pytest
from every_command import LIGHT, PATIENCE, has_open, started, wait_for
from harness import PAN, ffmpeg, piped, read_csv, refusal, run, texture, tracks, write_pnm
from scenes import HEIGHT, WIDTH, pan, read_rows, write_frames

BOX = np.array([(60, 40), (150, 40), (150, 110), (60, 110)])
LONG = 560  # frames: three chunks of the backward pass


def points(*rows):
    """From rows of frame, track, x and y."""
    np.savetxt("p.csv", rows, "%d,%d,%g,%g", header="frame,track,x,y", comments="")
    return "--points", "p.csv"


def region(frame, corners):
    return "--region", f"{frame}:" + ",".join(map(str, np.ravel(corners)))


def frames_of(rows, track):
    return rows["frame"][rows["track"] == track].tolist()


def positions_of(rows, track):
    own = rows[rows["track"] == track]
    return np.column_stack([own["x"], own["y"]])


def panned(position, chosen_in, frames):
    return position - np.outer(np.subtract(frames, chosen_in), PAN)


def corners_of(row):
    return np.array([[float(row[f"{axis}{corner}"]) for axis in "xy"] for corner in "1234"])


def wandering(count):
    """Small frames, and how far each has moved. No two neighbours are alike, so a frame out of place shows."""
    scene, steps = texture(140, 120), np.arange(count)
    shifts = np.column_stack([abs(steps % 40 - 20), abs(steps % 26 - 13)])
    return [scene[y : y + 80, x : x + 96] for x, y in shifts], shifts


def test_points_are_followed_both_ways(backend):
    chosen = {30: (0, 100, 80), 4: (3, 60.25, 50.5), 17: (7, 140, 60)}
    options = points(*[(frame, track, x, y) for track, (frame, x, y) in chosen.items()])
    result = run("track", write_frames(pan(8)), *options, "--tracks", "-", "--backend", backend)
    rows = read_csv(result.stdout)
    assert rows[["frame", "track"]].tolist() == [(frame, track) for frame in range(8) for track in sorted(chosen)]
    for track, (frame, *position) in chosen.items():
        assert positions_of(rows, track) == pytest.approx(panned(position, frame, range(8)), abs=0.2)
    assert "3 chosen points, seen in 8.0 frames on average" in result.stderr


@pytest.mark.parametrize("coded", [False, True], ids=["raw", "long-gop"])
def test_backwards_across_chunks(coded, backend):
    frames, shifts = wandering(LONG)
    clip = write_frames(frames)
    if coded:
        clip = ffmpeg("-i", clip, "-c:v", "mpeg4", "-q:v", 2, "-g", 200, "-bf", 2, "clip.mp4")
    chosen = [(LONG - 1, 0, 48, 40), (270, 1, 44, 42)]
    rows = tracks(clip, *points(*chosen), *LIGHT, "--backend", backend)
    for frame, track, *position in chosen:
        assert frames_of(rows, track) == list(range(LONG))
        assert positions_of(rows, track) == pytest.approx(position + shifts[frame] - shifts, abs=0.5)


def three_shots():
    scenes = [texture(WIDTH + 30, HEIGHT + 20, seed) for seed in (1, 2, 3)]
    return write_frames([scene[PAN[1] * i :, PAN[0] * i :][:HEIGHT, :WIDTH] for scene in scenes for i in range(7)])


def test_an_id_given_again_is_followed_back_within_its_shot(backend):
    rows = tracks(three_shots(), *points((3, 0, 100, 70), (18, 0, 80, 60)), "--backend", backend)
    assert frames_of(rows, 0) == [*range(7), *range(14, 21)]
    wanted = np.vstack([panned((100, 70), 3, range(7)), panned((80, 60), 18, range(14, 21))])
    assert positions_of(rows, 0) == pytest.approx(wanted, abs=0.2)


def test_a_correction_fills_only_the_frames_in_which_the_point_was_lost(backend):
    masks = [np.full((HEIGHT, WIDTH), 255, np.uint8) for _ in range(8)]
    for mask in masks[4:]:
        mask[:, 90:] = 0
    options = "--mask", write_frames(masks, "masks.y4m"), "--backend", backend
    rows = tracks(write_frames(pan(8)), *points((1, 0, 140, 70), (6, 0, 40, 60)), *options)
    wanted = np.vstack([panned((140, 70), 1, range(4)), panned((40, 60), 6, range(4, 8))])
    assert positions_of(rows, 0) == pytest.approx(wanted, abs=0.2)


def test_each_point_stays_in_its_shot(backend):
    rows = tracks(three_shots(), *points((18, 0, 100, 70), (3, 1, 100, 70)), "--backend", backend)
    assert frames_of(rows, 0) == list(range(14, 21))
    assert frames_of(rows, 1) == list(range(7))


def test_backwards_across_a_change_of_size(backend):
    Path("frames").mkdir()
    for number, frame in enumerate([frame[:100, :120] for frame in pan(3)] + pan(4)):
        write_pnm(f"frames/{number}.pgm", frame)
    rows = tracks("frames", *points((5, 0, 150, 110), (2, 1, 60, 50)), "--backend", backend)
    assert frames_of(rows, 0) == [3, 4, 5, 6]
    assert frames_of(rows, 1) == [0, 1, 2]


def test_backwards_stops_at_start(backend):
    rows = tracks(write_frames(pan(8)), *points((5, 0, 100, 70)), "--start", 0.08, "--frames", 5, "--backend", backend)
    assert frames_of(rows, 0) == [2, 3, 4, 5, 6]


def test_masks_apply_backwards(backend):
    masks = [np.full((HEIGHT, WIDTH), 255, np.uint8) for _ in range(8)]
    masks[2][40:110, 70:150] = 0
    options = "--mask", write_frames(masks, "masks.y4m"), "--backend", backend
    rows = tracks(write_frames(pan(8)), *points((6, 0, 100, 70)), *options)
    assert frames_of(rows, 0) == [0, 1, 3, 4, 5, 6, 7]


def test_a_correction_starts_afresh(backend):
    rows = tracks(write_frames(pan(8)), *points((5, 0, 60, 50), (2, 0, 120, 90)), "--backend", backend)
    wanted = np.vstack([panned((120, 90), 2, range(5)), panned((60, 50), 5, range(5, 8))])
    assert positions_of(rows, 0) == pytest.approx(wanted, abs=0.2)


def test_rows_of_a_tracks_file_will_do():
    clip = write_frames(pan(4))
    run("track", clip, "--max-features", 20, "--tracks", "all.csv")
    given = read_csv(Path("all.csv").read_text())[["frame", "track", "x", "y"]].tolist()
    assert len(given) > 40
    assert set(given) <= set(tracks(clip, "--points", "all.csv")[["frame", "track", "x", "y"]].tolist())


@pytest.mark.parametrize("frame", [0, 3])
def test_a_pipe_follows_forwards(frame, backend):
    options = *points((frame, 0, 100, 70)), "--tracks", "-", "--backend", backend
    result = run("track", "-", *options, stdin=piped(write_frames(pan(6))))
    assert frames_of(read_csv(result.stdout), 0) == list(range(frame, 6))
    assert ("cannot seek" in result.stderr) == (frame > 0)


def test_each_round_of_a_loop_follows_again(backend):
    rows = tracks(write_frames(pan(5)), *points((2, 0, 100, 70)), "--loop", "--frames", 12, "--backend", backend)
    frames = (list(range(5)) * 3)[:12]
    assert frames_of(rows, 0) == frames
    assert positions_of(rows, 0) == pytest.approx(panned((100, 70), 2, frames), abs=0.2)


def test_surfaces_are_numbered_in_order(backend):
    frames = pan(6)
    target = write_pnm("target.pgm", frames[0][30:120, 50:170])
    outline = np.array([(50, 30), (170, 30), (170, 120), (50, 120)]) - 0.5
    options = *region(4, BOX), "--target", target, *region(0, BOX + 10), "--corners", "-", "--backend", backend
    result = run("track", write_frames(frames), *options)
    rows = read_rows(result.stdout)
    assert [int(row["frame"]) for row in rows] == np.repeat(range(6), 3).tolist()
    for surface, (corners, chosen_in) in enumerate([(BOX, 4), (outline, 0), (BOX + 10, 0)]):
        for frame, row in enumerate(rows[surface::3]):
            assert corners_of(row) == pytest.approx(panned(corners, chosen_in, [frame]), abs=0.8)
    for name in ["region 0", "target 1, target.pgm,", "region 2"]:
        assert f"{name} was found in 6 of 6 frames" in result.stderr


def test_a_pipe_lists_a_region_before_its_frame():
    result = run("track", "-", *region(2, BOX), "--corners", "-", stdin=piped(write_frames(pan(4))))
    assert [row["found"] for row in read_rows(result.stdout)] == ["0", "0", "1", "1"]


def test_what_cannot_be_followed_is_named(backend):
    frames = [frame.copy() for frame in pan(5)]
    for frame in frames:
        frame[:, :110] = 128
    frames[2][30:90, 20:80] = texture(60, 60, seed=5)
    chosen = points((2, 0, 160, 80), (2, 1, 50, 60), *[(0, track, 20, track) for track in range(10, 60)])
    summary = run("track", write_frames(frames), *chosen, *region(0, BOX // 2), "--backend", backend).stderr
    assert (
        "too little detail to follow: points 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22 and 37 more" in summary
    )
    assert "seen only where chosen: point 1\n" in summary
    assert "too plain or too small to follow: region 0\n" in summary


def test_a_signal_ends_the_backward_pass():
    clip, chosen = write_frames(wandering(LONG)[0]), points((LONG - 1, 0, 48, 40))
    with started("track", clip, *chosen, "--loop") as process:
        wait_for(process, lambda: has_open(process, "/siftcu-"))
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == 128 + signal.SIGINT


def test_an_unusable_temporary_folder_is_named():
    environment = {**os.environ, "TMPDIR": "missing"}
    told = refusal("track", write_frames(pan(3)), *points((2, 0, 100, 70)), "--quiet", env=environment)
    assert "cannot keep a temporary file in missing" in told


def test_bench_takes_choices():
    options = *points((2, 0, 100, 70)), *region(1, BOX), *LIGHT, "--json"
    assert json.loads(run("bench", write_frames(pan(4)), *options).stdout)["end_to_end_fps"] > 0
