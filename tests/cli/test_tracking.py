"""What `track` and `match` measure, on each back end. Nothing here needs the ffmpeg command."""

import re
from pathlib import Path

import numpy as np
import pytest
from harness import PAN, read_csv, run, texture, write_pnm
from scenes import (
    CORNERS,
    HEIGHT,
    MATRIX,
    WIDTH,
    blank,
    column,
    ids_in,
    matrix_of,
    pan,
    read_rows,
    tracks_and_motion,
    transform,
    warp,
    write_frames,
)

VIEW = np.array([[0.95, -0.12, 40], [0.1, 1.02, 10], [2e-4, -1e-4, 1]])


def assert_pans(row, frames):
    assert row["status"] == "ok"
    assert int(row["frame"]) - int(row["from"]) == frames
    assert transform(matrix_of(row), CORNERS) == pytest.approx(CORNERS - np.multiply(PAN, frames), abs=0.1)


def test_motion_of_a_pan(backend):
    points, motion, summary = tracks_and_motion(write_frames(pan(6)), "--backend", backend)
    assert list(motion[0]) == ["frame", "time", "status", "from", "matches", "inliers", "error", *MATRIX]
    assert list(motion[0].values()) == ["0", "0.000000", "first", "", "0", "0"] + [""] * 10
    assert [float(time) for time in column(motion, "time")] == pytest.approx(np.arange(6) / 25)
    for row in motion[1:]:
        assert_pans(row, 1)
        assert 100 < 0.95 * int(row["matches"]) < int(row["inliers"]) <= int(row["matches"])
        assert float(row["error"]) < 0.2
    tracks = len(set(points["track"]))
    assert f"{tracks} tracks of mean length {len(points) / tracks:.1f}; 0 cuts; 0 lost frames" in summary


def test_blank_frames_are_lost_and_tracks_return(backend):
    frames = pan(8)
    frames[3:5] = blank(0), blank(255)
    points, motion, summary = tracks_and_motion(write_frames(frames), "--backend", backend)
    assert column(motion, "status") == ["first", "ok", "ok", "lost", "lost", "ok", "ok", "ok"]
    assert column(motion, "from") == ["", "0", "1", "2", "2", "2", "5", "6"]
    assert not any(row[name] for row in motion[3:5] for name in MATRIX)
    assert_pans(motion[5], 3)
    assert not ids_in(points, 3) | ids_in(points, 4)
    assert len(ids_in(points, 2) & ids_in(points, 5)) > 0.7 * len(ids_in(points, 2))
    assert "0 cuts; 2 lost frames" in summary


def test_blank_frames_keep_their_place_in_every_output(backend):
    frames = pan(4)
    frames[1:3] = blank(0), blank(255)
    outputs = "--corners", "-", "--features", "features", "--video", "out.mp4", "--view", "locked"
    target = write_pnm("target.pgm", frames[0])
    corners = read_rows(run("track", write_frames(frames), "--target", target, *outputs, "--backend", backend).stdout)
    assert column(corners, "found") == ["1", "0", "0", "1"]
    assert [len(np.load(path)) > 0 for path in sorted(Path("features").iterdir())] == [True, False, False, True]
    assert "4 frames" in run("track", "out.mp4").stderr


def test_a_clip_may_begin_and_end_blank(backend):
    _, motion, _ = tracks_and_motion(write_frames([blank(0), blank(0), *pan(3), blank(0)]), "--backend", backend)
    assert column(motion, "frame") == list("012345")
    assert "cut" not in column(motion, "status")
    assert_pans(motion[3], 1)
    assert motion[5]["status"] == "lost"


def test_no_track_crosses_a_cut(backend):
    clip = write_frames(pan(4) + pan(4, seed=1) + pan(4))
    points, motion, summary = tracks_and_motion(clip, "--backend", backend)
    assert column(motion, "status") == ["first", "ok", "ok", "ok"] + ["cut", "ok", "ok", "ok"] * 2
    assert not any(motion[4][name] for name in MATRIX)
    shots = [set(points["track"][points["frame"] // 4 == shot]) for shot in range(3)]
    assert sum(map(len, shots)) == len(set.union(*shots))
    assert "2 cuts; 0 lost frames" in summary


def test_a_moving_object_is_tracked_but_is_not_background(backend):
    frames, card = pan(6), texture(80, 80, seed=1)
    for i, frame in enumerate(frames):
        frame[40:120, 30 + 5 * i :][:, :80] = card
    points, motion, _ = tracks_and_motion(write_frames(frames), "--backend", backend)
    assert_pans(motion[5], 1)
    assert not points["background"][points["frame"] == 0].any()
    last = points[(points["frame"] == 5) & np.isin(points["track"], list(ids_in(points, 4)))]
    from_card = np.maximum(abs(last["x"] - 95), abs(last["y"] - 80))
    assert np.sum(from_card < 30) > 10
    assert not last["background"][from_card < 30].any()
    assert np.mean(last["background"][from_card > 50]) > 0.98


def test_a_target_is_steady_leaves_and_returns(backend):
    target, noise = texture(90, 70, seed=1), np.random.default_rng(0)
    places = [(20, 30)] * 6 + [(26, 34), (32, 38)] + [None] * 3 + [(140, 80)] * 2
    frames = pan(len(places))
    for frame, place in zip(frames, places, strict=True):
        if place:
            frame[place[1] :, place[0] :][:70, :90] = target
        frame[:] = np.clip(frame + noise.normal(0, 2, frame.shape), 0, 255)
    options = ["--target", write_pnm("target.pgm", target), "--corners", "-", "--backend", backend]
    result = run("track", write_frames(frames), *options)
    rows, names = read_rows(result.stdout), [axis + corner for corner in "1234" for axis in "xy"]
    assert list(rows[0]) == ["frame", "time", "found", "inliers", "error", *names, "surface"]
    assert column(rows, "found") == ["1" if place else "0" for place in places]
    assert not any(row[name] for row in rows[8:11] for name in names)

    corners = np.array([[float(row[name]) for name in names] for row in rows if row["found"] == "1"]).reshape(-1, 4, 2)
    outline = np.array([(0, 0), (90, 0), (90, 70), (0, 70)]) - 0.5
    assert corners == pytest.approx(np.array([outline + place for place in places if place]), abs=0.5)
    assert corners[:6].std(axis=0).max() < 0.1
    assert "the target was found in 10 of 13 frames" in result.stderr


def match(first, second, *arguments):
    """The rows, and the printed matrix."""
    text = run("match", write_pnm("a.pgm", first), write_pnm("b.pgm", second), "-o", "m.csv", *arguments).stdout
    rows = read_csv(Path("m.csv").read_text())
    assert re.match(rf"{len(rows)} matches between .+\n{rows['inlier'].sum():.0f} inliers", text)
    return rows, np.loadtxt(text.splitlines()[2:])


def test_match_marks_the_inliers_of_a_homography(backend):
    scene = texture(WIDTH + 80, HEIGHT + 80)
    rows, matrix = match(warp(scene, VIEW), scene, "--ratio", 1, "--backend", backend)
    assert transform(matrix, CORNERS) == pytest.approx(transform(VIEW, CORNERS), abs=0.5)
    starts, ends = np.column_stack([rows["x1"], rows["y1"]]), np.column_stack([rows["x2"], rows["y2"]])
    errors = np.linalg.norm(transform(VIEW, starts) - ends, axis=1)
    assert set(rows["inlier"][errors < 2]) == {1}
    assert set(rows["inlier"][errors > 4]) == {0}


def test_only_a_fundamental_matrix_fits_parallax(backend):
    scene = texture(WIDTH + 40, HEIGHT)
    bands = [band[:, shift:][:, :WIDTH] for band, shift in zip(np.split(scene, 4), (2, 36, 12, 26), strict=True)]
    pictures = scene[:, :WIDTH], np.vstack(bands)
    flat, _ = match(*pictures, "--backend", backend)
    rows, matrix = match(*pictures, "--model", "fundamental", "--backend", backend)
    assert np.mean(flat["inlier"]) < 0.8
    assert np.mean(rows["inlier"]) > 0.95
    assert np.linalg.matrix_rank(matrix, 1e-6) == 2
    inliers = rows[rows["inlier"] == 1]
    a, b, c = matrix @ [inliers["x1"], inliers["y1"], np.ones(len(inliers))]
    assert np.median(abs(a * inliers["x2"] + b * inliers["y2"] + c) / np.hypot(a, b)) < 0.2


def test_a_flat_scene_gets_no_arbitrary_fundamental_matrix(backend):
    scene = texture(WIDTH + 9, HEIGHT)
    _, matrix = match(scene[:, :WIDTH], scene[:, 9:], "--model", "fundamental", "--backend", backend)
    assert matrix == pytest.approx(np.array([[1, 0, -9], [0, 1, 0], [0, 0, 1]]), abs=0.1)


@pytest.mark.parametrize("second", [blank(90), texture(WIDTH, HEIGHT, seed=1)], ids=["blank", "unrelated"])
def test_match_gives_no_model_rather_than_a_wrong_one(backend, photo, second):
    result = run("match", photo, write_pnm("b.pgm", second), "-o", "-", "--ratio", 1, "--backend", backend)
    assert "no homography fits" in result.stderr
    assert result.stdout.startswith("x1,y1,x2,y2,distance,inlier\n")
    assert ",1\n" not in result.stdout
