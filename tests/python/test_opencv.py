"""The package's results in OpenCV's hands."""

import numpy as np
import pytest
import siftcu

cv2 = pytest.importorskip("cv2")


def test_features_match_opencvs_own_across_a_turn(context, scene):
    keypoints, descriptors = siftcu.Extractor(context, descriptor="classic").extract(scene).to_cv2()
    theirs, their_descriptors = cv2.SIFT_create().detectAndCompute(np.rot90(scene).copy(), None)
    matches = cv2.BFMatcher(crossCheck=True).match(descriptors, their_descriptors)
    pairs = [(keypoints[match.queryIdx], theirs[match.trainIdx]) for match in matches]
    assert len(pairs) > 0.8 * len(theirs) > 100
    assert np.median([np.hypot(a.pt[1] - b.pt[0], scene.shape[1] - 1 - a.pt[0] - b.pt[1]) for a, b in pairs]) < 0.5
    assert np.median([abs(a.size / b.size - 1) for a, b in pairs]) < 0.05
    assert np.median([abs((a.angle - b.angle) % 360 - 90) for a, b in pairs]) < 3
    assert all(0 <= keypoint.angle < 360 for keypoint in keypoints)


def test_matches_equal_opencvs(context, clip):
    a, b = (siftcu.Extractor(context).extract(frame).descriptors for frame in clip[:2])
    ours = siftcu.Matcher(context, mutual=False).match(a, b).to_cv2()
    nearest = cv2.BFMatcher().knnMatch(a.astype(np.float32), b.astype(np.float32), 2)
    theirs = [best for best, second in nearest if best.distance < 0.8 * second.distance]
    assert 30 < len(ours) < len(a)
    assert [(m.queryIdx, m.trainIdx) for m in ours] == [(m.queryIdx, m.trainIdx) for m in theirs]


def test_a_blank_image_converts_to_nothing(context):
    keypoints, descriptors = siftcu.Extractor(context).extract(np.zeros((40, 40), np.uint8)).to_cv2()
    assert (keypoints, descriptors.shape) == ([], (0, 128))
