"""The Python package on NumPy arrays."""

import gc
import os
import pickle
import signal
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import siftcu
from harness import blob


def same(a, b):
    return len(a) > 30 and np.array_equal(a.keypoints, b.keypoints) and np.array_equal(a.descriptors, b.descriptors)


def unaligned(pixels):
    return np.frombuffer(b"\0" + pixels.tobytes(), pixels.dtype, offset=1).reshape(pixels.shape)


def colour(pixels):
    return np.dstack([pixels, pixels[::-1], pixels[:, ::-1]])


def test_a_blob_is_found_where_it_is(context):
    x, y, scale, _, _ = siftcu.Extractor(context).extract(blob(120, 90, 70.3, 40.6, 4)).keypoints[0]
    assert (x, y) == pytest.approx((70.3, 40.6), abs=0.1)
    assert scale == pytest.approx(4, rel=0.15)


LAYOUTS = {
    "crop": lambda p: p[10:150, 7:201],
    "bottom-up": lambda p: p[::-1],
    "mirrored": lambda p: p[:, ::-1],
    "every other row": lambda p: p[::2],
    "every other column": lambda p: p[:, ::2],
    "transposed": lambda p: p.T,
    "one channel": lambda p: colour(p)[..., 1],
    "channel axis of one": lambda p: p[..., None],
    "reversed channels": lambda p: colour(p)[..., ::-1],
    "planar": lambda p: np.stack([p, p[::-1], p]).transpose(1, 2, 0),
    "broadcast channels": lambda p: np.broadcast_to(p[..., None], (*p.shape, 3)),
    "overlapping rows": lambda p: np.lib.stride_tricks.as_strided(p, (190, 300), (260, 1)),
    "unaligned": lambda p: unaligned(p.astype(np.float32) / 255),
    "big-endian": lambda p: (p.astype(np.uint16) * 250).astype(">u2"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_equals_its_packed_copy(context, scene, layout):
    extractor, pixels = siftcu.Extractor(context), LAYOUTS[layout](scene)
    assert same(extractor.extract(pixels), extractor.extract(np.array(pixels, pixels.dtype.name, order="C")))


def test_a_broadcast_row_is_not_read_as_packed(context, scene):
    assert len(siftcu.Extractor(context).extract(np.broadcast_to(scene[0], scene.shape))) == 0


def test_types_ranges_and_colour_orders(context, scene):
    extract = siftcu.Extractor(context, max_features=50).extract
    wanted = extract(scene).keypoints[:20, :3]
    for pixels, options in [
        (scene / 255, {}),
        (scene.astype(np.uint16) * 257, {}),
        (scene.astype(np.float32) + 10, {"black": 10, "white": 265}),
        (np.dstack([scene] * 4), {}),
    ]:
        assert extract(pixels, **options).keypoints[:20, :3] == pytest.approx(wanted, abs=0.02)
    assert same(extract(colour(scene)), extract(colour(scene)[..., ::-1], bgr=True))
    assert not same(extract(colour(scene)), extract(colour(scene), bgr=True))


def test_a_photo_is_doubled_where_a_frame_of_video_is_not(context, scene):
    large = np.tile(scene, (4, 4))[:600, :900]
    found = {name: siftcu.Extractor(context, upscale=name).extract(large) for name in ["auto", "off", "photo", "on"]}
    assert same(found["auto"], found["off"]) and same(found["photo"], found["on"])
    assert not same(found["auto"], found["photo"])


def test_options_and_masks(context, scene):
    features = siftcu.Extractor(context, max_features=40).extract(scene, np.indices(scene.shape)[1] > 130)
    assert (features.keypoints.shape, features.descriptors.shape) == ((40, 5), (40, 128))
    assert features.keypoints[:, 0].min() > 130
    usual = siftcu.Extractor(context).extract(scene)
    for options in [{"upscale": "off"}, {"contrast": 0.03}, {"edge": 2}, {"max_orientations": 1}]:
        assert 0 < len(siftcu.Extractor(context, **options).extract(scene)) < len(usual)
    assert not same(siftcu.Extractor(context, descriptor="classic").extract(scene), usual)


def test_results_outlive_later_calls_and_their_makers(context, scene):
    extractor = siftcu.Extractor(siftcu.Context(context.backend))
    pictures = [np.roll(scene, 9 * i, 0)[: 200 - 50 * (i // 6)] for i in range(8)]
    kept, snapshots = [], []
    for picture in pictures:
        kept.append(extractor.extract(picture))
        snapshots.append(pickle.loads(pickle.dumps(kept[-1])))
    del extractor
    gc.collect()
    assert all(map(same, kept, snapshots))


def test_kept_results_do_not_keep_their_makers_threads(scene):
    before = len(os.listdir("/proc/self/task"))
    kept = [siftcu.Extractor(siftcu.Context("cpu", threads=8)).extract(scene) for _ in range(8)]
    assert len(kept[0]) > 0 and len(os.listdir("/proc/self/task")) < before + 8


def test_a_forked_worker_reads_results(context, scene):
    extractor = siftcu.Extractor(context)
    found = extractor.extract(scene)
    total = found.descriptors.sum()
    if (child := os.fork()) == 0:
        os._exit(int(found.descriptors.sum() != total))
    assert os.waitpid(child, 0)[1] == 0
    del found
    assert np.array_equal(
        extractor.extract(scene[::-1]).descriptors, siftcu.Extractor(context).extract(scene[::-1]).descriptors
    )


@pytest.mark.parametrize(
    ("kind", "black", "gain"), [(float, 0, 1), (np.uint16, 0, 4), (np.uint16, 29300, 2), (float, 0, 2**-14)]
)
def test_any_range_is_found(context, scene, kind, black, gain):
    extract, pixels = siftcu.Extractor(context, max_features=50).extract, black + scene.astype(kind) * gain
    wanted, white = extract(scene), black + 255 * gain
    for options in [{}, {"black": black}, {"white": white}]:
        best, found = wanted.keypoints[:20, :3], extract(pixels, **options).keypoints[:, :3]
        if context.backend == "cpu":
            assert found[:20] == pytest.approx(best, abs=0.02)
        else:  # Half precision rounds another range differently, which moves a keypoint in proportion to its scale.
            nearest = np.abs(best[:, None] - found).max(axis=2).min(axis=1)
            assert (nearest / best[:, 2]).max() < 0.05
    assert same(extract(pixels, black=black, white=white), wanted)


def test_white_alone_keeps_a_black_of_zero_for_an_ordinary_picture(context, scene):
    extract = siftcu.Extractor(context).extract
    assert same(extract(scene.astype(np.uint16) * 16, white=4080), extract(scene))


@pytest.mark.parametrize("mistake", [None, "photo.png"])
def test_what_is_no_array_is_named(mistake):
    with pytest.raises(TypeError, match=type(mistake).__name__):
        siftcu.Extractor().extract(mistake)


def test_a_forked_child_can_use_and_drop_a_cpu_context(scene):
    extractor = siftcu.Extractor(siftcu.Context("cpu", threads=3))
    wanted = extractor.extract(scene)
    if (child := os.fork()) == 0:
        signal.alarm(60)
        right = same(extractor.extract(scene), wanted)
        del extractor
        os._exit(int(not right))
    assert os.waitpid(child, 0)[1] == 0


def test_an_interrupt_leaves_a_tracker_in_step(context, scene):
    tracker, black = siftcu.Tracker(context), np.zeros_like(scene)
    earlier = signal.signal(signal.SIGALRM, signal.default_int_handler)
    for delay in [0.001, 0.003, 0.007]:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, delay)
            while True:
                tracker.track(scene)
    signal.signal(signal.SIGALRM, earlier)
    tracker.track(scene)
    assert [tracker.track(frame).status for frame in [black, scene, black]] == ["lost", "ok", "lost"]


def test_a_flat_scene_gets_the_simplest_model_from_opencvs_shape_of_points(context):
    first = np.random.default_rng(1).uniform(0, 500, (200, 1, 2))
    assert siftcu.fit(first, first + 3, context, model="fundamental", simplest=True)[0].model == "homography"
    assert siftcu.fit([], [], context)[0] is None


def test_device_results_go_out_through_dlpack(scene):
    cpu = siftcu.Context("cpu")
    found = siftcu.Extractor(cpu, results="device").extract(scene)
    wanted = siftcu.Extractor(cpu).extract(scene)
    assert found.descriptors.shape == (len(wanted), 128)
    matches = siftcu.Matcher(cpu, results="device").match(found.descriptors, wanted.descriptors)
    assert np.array_equal(np.from_dlpack(matches.index), np.arange(len(wanted)))
    with pytest.raises(TypeError, match="DLPack"):
        np.asarray(found.keypoints)
    keypoints = np.from_dlpack(found.keypoints)
    del found
    assert np.array_equal(keypoints, wanted.keypoints)


def test_matching_equals_brute_force(context, clip):
    a, b = (siftcu.Extractor(context, max_features=200).extract(frame).descriptors for frame in clip[:2])
    distances = np.linalg.norm(a[::2, None].astype(float) - b[None, ::-1], axis=2)
    matches = siftcu.Matcher(context, ratio=1, mutual=False).match(a[::2], b[::-1])
    assert np.array_equal(matches.index, distances.argmin(axis=1))
    assert matches.distance == pytest.approx(distances.min(axis=1), rel=1e-5)
    assert len(siftcu.Matcher(context).match(a[:0], b).index) == 0
    assert np.all(siftcu.Matcher(context).match(a, b[:0]).index == -1)


def test_fitting_marks_outliers(context):
    first = np.random.default_rng(0).uniform(0, 500, (60, 2))
    second = first + np.array([5, -7])
    second[:10] = second[:10][::-1]
    model, inliers = siftcu.fit(first, second, context)
    assert model.matrix == pytest.approx(np.array([[1, 0, 5], [0, 1, -7], [0, 0, 1]]), abs=0.01)
    assert inliers.tolist() == [False] * 10 + [True] * 50
    assert (model.pairs, model.inliers) == (60, 50)
    assert siftcu.fit(first[:3], second[:3], context, model="fundamental")[0] is None


@pytest.mark.parametrize("results", ["host", "device"])
def test_a_fitter_takes_matches_where_they_are(context, clip, results):
    extractor, fitter = siftcu.Extractor(context, results=results), siftcu.Fitter(context)
    a, b = extractor.extract(clip[0]), extractor.extract(clip[1])
    matches = siftcu.Matcher(context, results=results).match(a.descriptors, b.descriptors)
    model, inliers = fitter.fit_matches(a.keypoints, b.keypoints, matches.index, threshold=1)
    assert model.matrix[:2, 2] == pytest.approx([-3, -2], abs=0.1)

    a, b = (siftcu.Extractor(context).extract(frame) for frame in clip[:2])
    index = siftcu.Matcher(context).match(a.descriptors, b.descriptors).index
    wanted, flags = fitter.fit(a.keypoints[index >= 0, :2], b.keypoints[index[index >= 0], :2], threshold=1)
    assert np.array_equal(model.matrix, wanted.matrix)
    assert np.array_equal(inliers[index >= 0], flags) and not inliers[index < 0].any()
    assert np.array_equal(fitter.fit_matches(a.keypoints, b.keypoints, index.tolist(), threshold=1)[1], inliers)
    with pytest.raises(ValueError, match="no candidate"):
        fitter.fit_matches(a.keypoints, b.keypoints[:5], index)
    with pytest.raises(ValueError, match="for each"):
        fitter.fit_matches(a.keypoints, b.keypoints, index[1:])


def test_fitting_opens_one_context_at_most(monkeypatch):
    first = np.random.default_rng(0).uniform(0, 500, (60, 2))
    siftcu.fit(first, first + 1)
    monkeypatch.setattr(siftcu._binding, "context", None)
    monkeypatch.setattr(siftcu._binding, "fitter", None)
    assert siftcu.fit(first, first + 2)[0].matrix[:2, 2] == pytest.approx([2, 2], abs=0.01)


def test_tracking_follows_a_pan(context, clip):
    tracker = siftcu.Tracker(context, describe_points=True)
    first, second = tracker.track(clip[0]), tracker.track(clip[1])
    assert (first.status, first.motion, second.status, second.frames_back) == ("first", None, "ok", 1)
    assert second.motion.matrix[:2, 2] == pytest.approx([-3, -2], abs=0.1)
    old = second.previous_index >= 0
    assert old.sum() > 30 and second.background[old].mean() > 0.9
    assert np.array_equal(second.track[old], first.track[second.previous_index[old]])
    assert np.array_equal(second.previous[old], first.keypoints[second.previous_index[old], :2])
    assert np.array_equal(second.age, old)
    assert second.descriptors.shape == (len(second), 128)
    assert (second.error.shape, second.error.dtype) == ((len(second),), np.float32)
    assert np.all(second.error > 0) and np.median(second.error) < 1
    tracker.restart()
    assert tracker.track(clip[2]).status == "first"


def test_frames_in_flight_are_kept_alive_and_come_in_order(context, clip):
    single, tracker = siftcu.Tracker(context), siftcu.Tracker(context, frames_in_flight=len(clip))
    for frame in clip:
        tracker.submit(last := frame.copy())
    last = weakref.ref(last)
    for call in (tracker.submit, tracker.track):
        with pytest.raises(ValueError, match="in flight"):
            call(clip[0])
    assert tracker.in_flight == len(clip) and last() is not None
    for frame in clip:
        assert np.array_equal(tracker.receive().keypoints, single.track(frame).keypoints)
    assert last() is None
    with pytest.raises(ValueError, match="no frame"):
        tracker.receive()


def test_a_target_is_found(context, clip):
    tracker = siftcu.Tracker(context)
    tracker.set_target(clip[0][30:130, 40:160])
    corners = np.array([[40, 30], [160, 30], [160, 130], [40, 130]]) - 0.5
    assert tracker.track(clip[0]).target_corners == pytest.approx(corners, abs=1)
    tracker.set_target(None)
    frame = tracker.track(clip[1])
    assert (frame.target, frame.target_corners, frame.descriptors) == (None, None, None)


GREY = np.zeros((20, 30), np.uint8)


@pytest.mark.parametrize(
    ("call", "kind", "told"),
    [
        (lambda: siftcu.Context("gpu"), ValueError, "'auto', 'cuda', 'cpu'"),
        (lambda: siftcu.Context("cuda", device=200), RuntimeError, "."),
        (lambda: siftcu.Extractor(500), TypeError, "Context"),
        (lambda: siftcu.Extractor(nfeatures=5), TypeError, "nfeatures"),
        (lambda: siftcu.Extractor(max_features=-1), ValueError, "max_features"),
        (lambda: siftcu.Tracker(results="gpu"), ValueError, "results"),
        (lambda: siftcu.Matcher(ratio=2), ValueError, "ratio"),
        (lambda: siftcu.Extractor().extract(np.zeros(5, np.uint8)), ValueError, "rows and columns"),
        (lambda: siftcu.Extractor().extract(GREY[:0]), ValueError, "."),
        (lambda: siftcu.Extractor().extract(GREY.astype(int)), TypeError, "uint8"),
        (lambda: siftcu.Extractor().extract(np.stack([GREY] * 3)), ValueError, "channels"),
        (lambda: siftcu.Extractor().extract(colour(GREY) / 255), TypeError, "colour"),
        (lambda: siftcu.Extractor().extract(np.broadcast_to(GREY[0, 0], (10**6, 10**6))), ValueError, "limit"),
        (lambda: siftcu.Extractor().extract(GREY, GREY.T), ValueError, "mask is 20x30"),
        (lambda: siftcu.Extractor().extract(GREY, GREY / 2), TypeError, "mask"),
        (lambda: siftcu.Matcher().match(GREY, GREY), ValueError, "128"),
        (lambda: siftcu.Matcher().match(np.zeros((2, 128)), GREY), TypeError, "uint8"),
        (lambda: siftcu.Tracker().set_target(GREY), ValueError, "detail"),
        (lambda: siftcu.fit(GREY, GREY), ValueError, "shape"),
    ],
)
def test_mistakes_raise_ordinary_exceptions(call, kind, told):
    with pytest.raises(kind, match=told):
        call()


def test_calls_keep_no_reference_to_their_input(context, scene):
    extractor, pixels = siftcu.Extractor(context), scene.copy()
    before = sys.getrefcount(pixels)
    extractor.extract(pixels, pixels)
    with pytest.raises(TypeError):
        extractor.extract(pixels, pixels / 2)
    with pytest.raises(ValueError):
        siftcu.Matcher(context).match(pixels, pixels)
    assert sys.getrefcount(pixels) == before


def test_threads_may_share_an_extractor(context, clip):
    extractor = siftcu.Extractor(context)
    wanted = [extractor.extract(frame) for frame in clip]
    with ThreadPoolExecutor(4) as pool:
        assert all(map(same, pool.map(extractor.extract, clip * 3), wanted * 3))


def test_another_thread_runs_during_a_call(scene):
    """With so long a switch interval, the thread can run only if a call releases the GIL."""
    extractor, gate, ran = siftcu.Extractor(siftcu.Context("cpu")), threading.Event(), []
    extractor.extract(scene)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        threading.Thread(target=lambda: ran.append(gate.wait())).start()
        gate.set()
        assert any(extractor.extract(scene) and ran for _ in range(200))
    finally:
        sys.setswitchinterval(interval)
