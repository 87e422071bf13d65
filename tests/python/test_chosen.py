"""Points and surfaces that the caller chooses."""

import pickle

import numpy as np
import pytest
import siftcu
from harness import PAN, texture

SPOTS = np.array([(60.25, 50.5), (120.5, 70.75), (90, 110)])
BOX = np.array([(40, 30), (160, 30), (160, 130), (40, 130)])
STEP = np.array(PAN)


@pytest.mark.parametrize("results", ["host", "device"])
def test_points_keep_their_spots(context, clip, results):
    tracker = siftcu.Tracker(context, results=results)
    assert tracker.add_points(SPOTS).tolist() == [0, 1, 2]
    frames = [tracker.track(frame) for frame in clip]
    del tracker
    for i, frame in enumerate(frames):
        chosen = frame.chosen
        assert (len(chosen), chosen.id.tolist(), chosen.sighting.tolist()) == (3, [0, 1, 2], ["seen"] * 3)
        assert chosen.xy == pytest.approx(SPOTS - i * STEP, abs=0.1)
        assert np.array_equal(chosen.keypoints[:, :2], chosen.xy) and chosen.seen.all()
        assert ((chosen.error > 0) & (chosen.error < 1)).all()
    assert chosen.background.all()
    assert np.array_equal(pickle.loads(pickle.dumps(chosen)).xy, chosen.xy)


def test_what_is_not_seen_has_no_position(context, clip):
    tracker = siftcu.Tracker(context)
    tracker.add_points([SPOTS[0], (-5, 20)])
    frames = [tracker.track(frame).chosen for frame in (clip[0], np.zeros_like(clip[0]), clip[1])]
    tracker.restart()
    frames.append(tracker.track(clip[2]).chosen)
    assert [chosen.sighting[0] for chosen in frames] == ["seen", "hidden", "seen", "ended"]
    assert frames[0].sighting[1] == "plain"
    for chosen in frames:
        for values in chosen.xy[:, 1], chosen.keypoints[:, 4], chosen.error:
            assert np.array_equal(np.isnan(values), ~chosen.seen)


def test_ids_are_the_callers_or_fresh(context, clip):
    tracker = siftcu.Tracker(context)
    frame = tracker.track(clip[0])
    assert (frame.chosen.xy.shape, frame.chosen.sighting.shape, frame.surfaces) == ((0, 2), (0,), [])
    assert tracker.add_points(SPOTS[:2], [2**40, -3]).tolist() == [2**40, -3]
    tracker.remove_points([2**40, 99])
    assert tracker.add_points(SPOTS[2:, None]).tolist() == [2**40 + 1]  # in OpenCV's shape
    assert len(tracker.add_points([])) == 0
    tracker.remove_points([])
    chosen = tracker.track(clip[1]).chosen
    assert chosen.id.tolist() == [-3, 2**40 + 1] and chosen.xy == pytest.approx(SPOTS[1:])


def test_a_choice_holds_from_the_next_frame_submitted(context, clip):
    tracker = siftcu.Tracker(context)
    tracker.submit(clip[0])
    tracker.add_points(SPOTS)
    tracker.add_region(BOX)
    tracker.submit(clip[1])
    frames = tracker.receive(), tracker.receive()
    assert [(len(frame.chosen), len(frame.surfaces)) for frame in frames] == [(0, 0), (3, 1)]


def test_surfaces(context, clip):
    tracker = siftcu.Tracker(context)
    assert tracker.add_region(BOX) == 1
    assert tracker.add_target(clip[0][30:130, 40:160], 7) == 7
    assert tracker.add_target(texture(120, 100, seed=5)) == 8
    for i, frame in enumerate(clip):
        region, target, absent = tracker.track(frame).surfaces
        assert [(s.id, s.sighting) for s in (region, target, absent)] == [(1, "seen"), (7, "seen"), (8, "hidden")]
        assert region.corners == pytest.approx(BOX - i * STEP, abs=0.2)
        assert region.fit.matrix[:2, 2] == pytest.approx(-i * STEP, abs=0.3)
        assert target.corners == pytest.approx(BOX - 0.5 - i * STEP, abs=0.5)
        assert (absent.fit, absent.corners) == (None, None)
    tracker.remove_surface(1)
    assert [surface.id for surface in tracker.track(clip[-1]).surfaces] == [7, 8]


@pytest.mark.parametrize(
    ("method", "arguments", "error"),
    [
        ("add_points", [np.zeros((2, 3))], ValueError),
        ("add_points", [SPOTS, [1, 2]], ValueError),
        ("add_points", [SPOTS, [1, 2, 1]], ValueError),
        ("add_points", [SPOTS, [1.5, 2, 3]], TypeError),
        ("add_points", [SPOTS[:1], [2**63]], ValueError),
        ("add_points", [np.zeros((100_001, 2))], ValueError),
        ("remove_points", [["1"]], TypeError),
        ("add_region", [BOX[:3]], ValueError),
        ("add_region", [BOX[[0, 2, 1, 3]]], ValueError),
        ("add_region", [BOX, 1.5], TypeError),
        ("add_target", [np.zeros((50, 50), np.uint8)], ValueError),
        ("add_target", [None], TypeError),
    ],
)
def test_a_bad_choice_changes_nothing(context, clip, method, arguments, error):
    tracker = siftcu.Tracker(context)
    with pytest.raises(error):
        getattr(tracker, method)(*arguments)
    assert (tracker.add_points(SPOTS[:1]), tracker.add_region(BOX)) == (0, 1)
    frame = tracker.track(clip[0])
    assert (len(frame.chosen), len(frame.surfaces)) == (1, 1)


def test_follow_points_goes_both_ways(context, clip):
    frames = np.array([*clip[:2], np.zeros_like(clip[0]), *clip[3:]])
    starts = np.array([3, 0, 4])
    queries = [*np.column_stack([starts, SPOTS - starts[:, None] * STEP]), (2, 80, 80), (1, 500, 20)]
    xy, visible, followed = siftcu.follow_points(frames, queries, context)
    assert followed.tolist() == [True, True, True, False, False]
    assert np.array_equal(visible, np.outer([1, 1, 0, 1, 1], followed))
    assert np.isnan(xy[~visible]).all()
    for i in 0, 1, 3, 4:
        assert xy[i, :3] == pytest.approx(SPOTS - i * STEP, abs=0.1)


def test_follow_points_with_one_frame_or_no_query(context, clip):
    assert siftcu.follow_points(clip[:1], [(0, *SPOTS[0])], context).followed.tolist() == [True]
    assert siftcu.follow_points(clip, []).xy.shape == (5, 0, 2)


@pytest.mark.parametrize("query", [(5, 9, 9), (-1, 9, 9), (0.5, 9, 9), (0, np.nan, 9)])
def test_follow_points_names_a_bad_query(clip, query):
    with pytest.raises(ValueError, match="query 1, .* 5 frames"):
        siftcu.follow_points(clip, [(0, 9, 9), query])
