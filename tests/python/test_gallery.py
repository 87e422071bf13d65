"""Lists of pairs of views."""

import numpy as np
import pytest
import siftcu
from harness import texture

SIZE = (200, 160)


@pytest.fixture(scope="module")
def views(context, clip):
    extractor = siftcu.Extractor(context)
    return [extractor.extract(image) for image in [*clip[:3], texture(*SIZE)[::-1, ::-1].T[:160].copy()]]


@pytest.fixture
def gallery(context, views):
    gallery = siftcu.Gallery(context)
    assert [gallery.add(view, SIZE) for view in views] == [0, 1, 2, 3]
    return gallery


def test_pairs_of_one_scene_are_verified(gallery, views):
    pairs = [(0, 1), (2, 0), (0, 3)] * 50
    results = gallery.match(iter(pairs))
    for (first, second), pair in zip(pairs, results, strict=True):
        if second == 3:
            assert pair.fit is None and not pair.inliers.any()
            continue
        moved = views[second].keypoints[pair.candidates, :2] - views[first].keypoints[pair.queries, :2]
        assert pair.fit.inliers == pair.inliers.sum() > 50
        assert np.median(moved[pair.inliers], axis=0) == pytest.approx(np.array([3, 2]) * (first - second), abs=0.1)
    assert gallery.match([]) == []


def test_only_the_best_features_may_be_matched(gallery, views):
    assert len(views[0]) > 200
    (pair,) = gallery.match(np.array([[0, 1]]), max_features=120)
    assert pair.fit and pair.queries.max() < 120 and pair.candidates.max() < 120


def test_a_view_may_be_replaced(gallery, views):
    assert gallery.add(views[1], SIZE, replacing=3) == 3 and len(gallery) == 4
    replaced, original = gallery.match([(0, 3), (0, 1)])
    assert np.array_equal(replaced.fit.matrix, original.fit.matrix)


def test_bad_views_and_pairs_are_refused(gallery, views):
    with pytest.raises(ValueError, match="no view 4"):
        gallery.match([(0, 4)])
    with pytest.raises(TypeError):
        gallery.match([(0, 1.5)])
    with pytest.raises(ValueError, match="3 keypoints but"):
        gallery.add(siftcu.Features(views[0].keypoints[:3], views[0].descriptors), SIZE)
    assert len(gallery) == 4
